"""The least that an rclpy node can do with a robot's messages: count them."""

import sys
from collections import Counter

import rclpy
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
node = rclpy.create_node('bench_counter', namespace=sys.argv[1])
counts: Counter[str] = Counter()
for kind, topic in ((Image, 'image'), (Image, 'depth'), (CameraInfo, 'camera_info'), (TFMessage, 'tf')):
    qos = 100 if topic == 'tf' else qos_profile_sensor_data
    node.create_subscription(kind, topic, lambda _, topic=topic: counts.update([topic]), qos)
rclpy.spin(node)
