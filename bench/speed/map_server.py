"""Publishes one serialised map again and again, as SLAM does, and the transform that localises the robot in it."""

import sys
import time
from pathlib import Path

import rclpy
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

namespace, path, period_s = sys.argv[1:]
rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
node = rclpy.create_node('bench_map_server')
latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
localised = TransformStamped(header=Header(frame_id='map'), child_frame_id='odom')
node.create_publisher(TFMessage, f'{namespace}/tf_static', latched).publish(TFMessage(transforms=[localised]))
maps, grid = node.create_publisher(OccupancyGrid, f'{namespace}/map', latched), Path(path).read_bytes()
while True:
    maps.publish(grid)
    time.sleep(float(period_s))
