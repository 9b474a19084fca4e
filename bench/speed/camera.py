"""Plays rendered frames and odometry on schedule, for one robot or several. A line on stdin is a task for one."""

import array
import json
import math
import struct
import sys
import threading
import time
from pathlib import Path
from typing import Any

import rclpy
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2, PointField
from sidewise_msgs.msg import Task
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

SETUP = json.loads(sys.argv[1])
SIZE = {'width': SETUP['width'], 'height': SETUP['height']}
LIDAR = SETUP.get('lidar')
SECOND_NS = 10**9


def transform(parent: str, child: str, translation: list[float], rotation: list[float], stamp_ns: int) -> Any:
    message = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp_ns, SECOND_NS)
    move, turn = message.transform.translation, message.transform.rotation
    move.x, move.y, move.z = map(float, translation)
    turn.x, turn.y, turn.z, turn.w = map(float, rotation)
    return TFMessage(transforms=[message])


def messages_of(path: str) -> list[bytearray]:
    """Serialised once, so that the camera takes little of the CPU that is being measured."""
    header = Header(frame_id='optical')
    messages = [CameraInfo(header=header, k=[float(value) for value in SETUP['k']], **SIZE)]
    for ending, encoding in (('color', 'rgb8'), ('depth', '16UC1')):
        data = array.array('B', Path(f'{path}.{ending}').read_bytes())
        messages.append(Image(header=header, encoding=encoding, step=len(data) // SIZE['height'], data=data, **SIZE))
    return [bytearray(serialize_message(message)) for message in messages]


def lidar_message() -> Any:
    header, data = Header(frame_id='laser'), Path(LIDAR['path']).read_bytes()
    if LIDAR['source'] == 'scan':
        ranges = array.array('f', data)
        return LaserScan(
            header=header, angle_max=math.tau, angle_increment=math.tau / len(ranges), range_max=12.0, ranges=ranges
        )
    names = ('x', 'y', 'z', 'intensity')
    return PointCloud2(
        header=header,
        height=1,
        width=len(data) // 16,
        fields=[PointField(name=name, offset=4 * i, datatype=7, count=1) for i, name in enumerate(names)],
        point_step=16,
        row_step=len(data),
        data=array.array('B', data),
    )


def publish(publisher: Any, message: bytearray, stamp_ns: int) -> None:
    struct.pack_into('<iI', message, 4, *divmod(stamp_ns, SECOND_NS))
    publisher.publish(bytes(message))


class Robot:
    def __init__(self, node: Any, namespace: str, paths: list[str]) -> None:
        self.frames = [messages_of(path) for path in paths]
        self.streams = [
            node.create_publisher(kind, f'{namespace}/{topic}', qos_profile_sensor_data)
            for kind, topic in ((CameraInfo, 'camera_info'), (Image, 'image'), (Image, 'depth'))
        ]
        self.tf = node.create_publisher(TFMessage, f'{namespace}/tf', 100)
        self.tasks = node.create_publisher(Task, f'{namespace}/sidewise/task', 10)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        mount = transform('base_link', 'optical', stamp_ns=0, **SETUP['mount'])
        if LIDAR:
            mount.transforms += transform('base_link', 'laser', [0, 0, LIDAR['heightM']], [0, 0, 0, 1], 0).transforms
            message = lidar_message()
            self.lidar = node.create_publisher(type(message), f'{namespace}/{LIDAR["source"]}', qos_profile_sensor_data)
            self.sweep = bytearray(serialize_message(message))
            if not LIDAR.get('isBeside'):
                self.streams.pop()
        node.create_publisher(TFMessage, f'{namespace}/tf_static', latched).publish(mount)

    def shoot(self, index: int, stamp_ns: int) -> None:
        for publisher, message in zip(self.streams, self.frames[index % len(self.frames)], strict=False):
            publish(publisher, message, stamp_ns)


def play(robots: list[Robot]) -> None:
    start_ns, sent = time.time_ns(), dict.fromkeys(SETUP['hz'], 0)
    while True:
        seconds, kind = min((count / SETUP['hz'][kind], kind) for kind, count in sent.items())
        stamp_ns = start_ns + round(seconds * SECOND_NS)
        time.sleep(max(0, stamp_ns - time.time_ns()) / SECOND_NS)
        x = SETUP['driveM'] / 2 * (1 - math.cos(2 * math.pi * seconds / SETUP['periodS']))
        for robot in robots:
            if kind == 'images':
                robot.shoot(sent[kind], stamp_ns)
            elif kind == 'lidar':
                publish(robot.lidar, robot.sweep, stamp_ns)
            else:
                robot.tf.publish(transform('odom', 'base_link', [x, 0, 0], [0, 0, 0, 1], stamp_ns))
        sent[kind] += 1


def main() -> None:
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node('bench_camera')
    robots = {namespace: Robot(node, namespace, paths) for namespace, paths in SETUP['frames'].items()}
    threading.Thread(target=play, args=[list(robots.values())], daemon=True).start()
    for line in sys.stdin:
        namespace, fields = json.loads(line)
        robots[namespace].tasks.publish(Task(**fields))


main()
