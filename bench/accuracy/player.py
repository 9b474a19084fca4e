"""Plays a file of serialised messages as `ros2 bag play --clock` does, and prints where the node has its target."""

import base64
import json
import sys
import time
from importlib import import_module
from pathlib import Path

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sidewise_msgs.msg import Decision
from vision_msgs.msg import Detection3DArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

slower, plays = int(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
rclpy.init()
node = rclpy.create_node('player')
state = {'play': 0, 'decision': Decision()}


def report(tracks):
    decision = state['decision']
    ids = [str(one.id) for one in decision.objects if one.role == 'target']
    centres = [one.bbox.center.position for one in tracks.detections if one.id in ids]
    seconds = Time.from_msg(tracks.header.stamp).nanoseconds / 1e9
    target = [centres[0].x, centres[0].y, centres[0].z] if centres else None
    print(json.dumps({'play': state['play'], 'seconds': seconds, 'status': decision.status, 'target': target}))


def class_of(kind):
    package, _, name = kind.split('/')
    return getattr(import_module(f'{package}.msg'), name)


def spin_until(end):
    while (left := end - time.monotonic()) > 0:
        rclpy.spin_once(node, timeout_sec=left)


node.create_subscription(Decision, 'sidewise/decision', lambda decision: state.update(decision=decision), 10)
node.create_subscription(Detection3DArray, 'sidewise/detections', report, 10)
clock = node.create_publisher(Clock, '/clock', qos_profile_sensor_data)
qos = {'/tf_static': LATCHED, '/detections': qos_profile_sensor_data}
types = {record['topic']: class_of(record['type']) for record in plays[0]}
publishers = {topic: node.create_publisher(kind, topic, qos.get(topic, 100)) for topic, kind in types.items()}
while not state['decision'].status or not all(one.get_subscription_count() for one in publishers.values()):
    spin_until(time.monotonic() + 0.5)

for state['play'], records in enumerate(plays):
    began, first_ns = time.monotonic(), int(records[0]['ns'])
    for record in records:
        spin_until(began + (int(record['ns']) - first_ns) / 1e9 * slower)
        clock.publish(Clock(clock=Time(nanoseconds=int(record['ns'])).to_msg()))
        publishers[record['topic']].publish(base64.b64decode(record['data']))
