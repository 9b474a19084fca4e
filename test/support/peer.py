"""An rclpy node that a test steers: one JSON command a line in, one JSON event a line out."""

import array
import json
import math
import queue
import sys
import threading
import time
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TransformStamped, Twist, TwistStamped
from lifecycle_msgs.srv import ChangeState, GetAvailableStates, GetAvailableTransitions, GetState
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as Route
from rcl_interfaces.msg import Log, ParameterValue
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import (
    DescribeParameters,
    GetParameters,
    GetParameterTypes,
    ListParameters,
    SetParameters,
    SetParametersAtomically,
)
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan
from sidewise_msgs.action import Follow
from sidewise_msgs.msg import Decision, Task, TrackedObjects
from sidewise_msgs.srv import Ask
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OUTPUTS = {
    'goal': PoseStamped,
    'fixed_goal': PoseStamped,
    'route': Route,
    'decision': Decision,
    'objects': TrackedObjects,
    'prompt': String,
    'markers': MarkerArray,
    'debug_image': Image,
    'grid': OccupancyGrid,
}
SERVICES = {
    'ask': Ask,
    'describe_parameters': DescribeParameters,
    'get_parameters': GetParameters,
    'get_parameter_types': GetParameterTypes,
    'list_parameters': ListParameters,
    'set_parameters': SetParameters,
    'set_parameters_atomically': SetParametersAtomically,
    'get_available_states': GetAvailableStates,
    'get_available_transitions': GetAvailableTransitions,
    'get_transition_graph': GetAvailableTransitions,
}


def plain(value):
    if isinstance(value, OccupancyGrid):
        return {'header': plain(value.header), 'info': plain(value.info), 'data': value.data.tolist()}
    if hasattr(value, 'get_fields_and_field_types'):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, bytes):
        return value[0]
    if isinstance(value, (str, bool, int)):
        return value
    if isinstance(value, float):
        return value if value == value else None
    return len(value) if len(value) > 10_000 else [plain(item) for item in value]


def emit(topic, value):
    print(json.dumps({'topic': topic, 'message': plain(value)}), flush=True)


def transform(parent, child, pose):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    move, turn = message.transform.translation, message.transform.rotation
    move.x, move.y, move.z = map(float, pose['translation'])
    turn.x, turn.y, turn.z, turn.w = map(float, pose['rotation'])
    return message


class Peer:
    def __init__(self):
        self.node = rclpy.create_node('peer')
        self.state = {'camera': True, 'tf': True, 'every': 1, 'x': 0, 'simulated': False}
        self.started = time.monotonic()
        self.ticks = 0
        self.streams = []
        self.tf = self.node.create_publisher(TFMessage, '/tf', 100)
        self.clock = self.node.create_publisher(Clock, '/clock', qos_profile_sensor_data)
        self.tasks = self.node.create_publisher(Task, 'sidewise/task', 10)
        self.instructions = self.node.create_publisher(String, 'sidewise/instruction', 10)
        self.action = ActionClient(self.node, Follow, 'sidewise/follow')
        self.node.create_timer(0.025, self.tick)

    def tick(self):
        self.ticks += 1
        now = (
            Time(seconds=100 + time.monotonic() - self.started)
            if self.state['simulated']
            else self.node.get_clock().now()
        )
        if self.state['simulated']:
            self.clock.publish(Clock(clock=now.to_msg()))
        if self.state['tf']:
            odometry = transform(
                'odom', 'base_link', {'translation': [self.state['x'], 0, 0], 'rotation': [0, 0, 0, 1]}
            )
            odometry.header.stamp = now.to_msg()
            self.tf.publish(TFMessage(transforms=[odometry]))
        if self.state['camera'] and self.ticks % (4 * self.state['every']) == 0:
            for publisher, message in self.streams:
                message.header.stamp = now.to_msg()
                publisher.publish(message)

    def set(self, **state):
        self.state.update(state)

    def listen(self, topics):
        for topic in topics:
            kind = {**OUTPUTS, '/diagnostics': DiagnosticArray, '/rosout': Log}[topic]
            name = topic if topic.startswith('/') else f'sidewise/{topic}'
            self.node.create_subscription(kind, name, lambda message, topic=topic: emit(topic, message), 50)

    def static(self, parent, child, pose, volatile=False):
        publisher = self.node.create_publisher(TFMessage, '/tf_static', 1 if volatile else LATCHED)
        publisher.publish(TFMessage(transforms=[transform(parent, child, pose)]))

    def map(self, resolution, x, y, rows):
        grid = OccupancyGrid(data=[cell for row in rows for cell in row])
        grid.header.frame_id = 'map'
        grid.info.resolution = resolution
        grid.info.width = len(rows[0])
        grid.info.height = len(rows)
        grid.info.origin.position.x = x
        grid.info.origin.position.y = y
        self.node.create_publisher(OccupancyGrid, 'map', LATCHED).publish(grid)

    def camera(self, width, height, k, images, info='camera_info', frame='optical', reliable=False):
        messages = {info: CameraInfo(width=width, height=height, k=[float(value) for value in k])}
        for topic, (path, form) in images.items():
            data = array.array('B', Path(path).read_bytes())
            if 'compressed' in topic or topic.endswith('zstd'):
                messages[topic] = CompressedImage(format=form, data=data)
            else:
                messages[topic] = Image(width=width, height=height, encoding=form, step=len(data) // height, data=data)
        for topic, message in messages.items():
            message.header.frame_id = frame
            publisher = self.node.create_publisher(type(message), topic, 5 if reliable else qos_profile_sensor_data)
            self.streams.append((publisher, message))

    def scan(self, ranges):
        step = math.tau / len(ranges)
        message = LaserScan(angle_max=math.tau, angle_increment=step, range_max=12.0, ranges=list(map(float, ranges)))
        message.header.frame_id = 'laser'
        self.streams.append((self.node.create_publisher(LaserScan, 'scan', qos_profile_sensor_data), message))

    def subscribers(self, topic):
        found = [each.qos_profile for each in self.node.get_subscriptions_info_by_topic(topic)]
        return [[qos.reliability.name, qos.durability.name] for qos in found]

    def task(self, **fields):
        while self.tasks.get_subscription_count() == 0:
            rclpy.spin_once(self.node, timeout_sec=0.05)
        self.tasks.publish(Task(**fields))

    def base(self, stamped):
        """Listens to a follower as a robot's base does, and gives it a goal."""
        kind = TwistStamped if stamped else Twist
        self.node.create_subscription(
            kind, 'cmd_vel', lambda sent: emit('speed', getattr(sent, 'twist', sent).linear), 10
        )
        goals, goal = self.node.create_publisher(PoseStamped, 'sidewise/goal', 1), PoseStamped()
        goal.pose.position.x = 2.0
        self.node.create_timer(0.05, lambda: goals.publish(goal))

    def instruction(self, data):
        while self.instructions.get_subscription_count() == 0:
            time.sleep(0.05)
        self.instructions.publish(String(data=data))

    def follow(self, task, timeout=0, stop_at_decision=False):
        self.action.wait_for_server()
        goal = Follow.Goal(task=Task(**task), timeout=float(timeout), stop_at_decision=stop_at_decision)
        self.handle = self.wait(
            self.action.send_goal_async(goal, lambda sent: emit('feedback', sent.feedback.decision))
        )
        if self.handle.accepted:
            self.handle.get_result_async().add_done_callback(lambda done: emit('result', done.result()))
        return self.handle.accepted

    def endpoints(self):
        node, space = self.node, self.node.get_namespace()
        kinds = {
            'publishes': node.get_publisher_names_and_types_by_node,
            'subscribes': node.get_subscriber_names_and_types_by_node,
            'serves': node.get_service_names_and_types_by_node,
        }
        return [
            f'topic {kind} {name.removeprefix(space)} {types[0]}'
            for kind, names_of in kinds.items()
            for name, types in names_of('sidewise', space)
        ]

    def cancel(self):
        self.wait(self.handle.cancel_goal_async())

    def parameter(self, name, value=None):
        if value is None:
            return self.call(GetParameters, 'get_parameters', GetParameters.Request(names=[name])).values[0]
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.call(SetParameters, 'set_parameters', request).results[0]

    def service(self, name, **fields):
        """Each of `parameters` is a name and a value, or a name and the fields of a ParameterValue."""
        if 'parameters' in fields:
            fields['parameters'] = [
                ParameterMessage(name=key, value=ParameterValue(**value))
                if isinstance(value, dict)
                else Parameter(key, value=value).to_parameter_msg()
                for key, value in fields['parameters']
            ]
        return self.call(SERVICES[name], name, SERVICES[name].Request(**fields))

    def transition(self, number):
        request = ChangeState.Request()
        request.transition.id = number
        success = self.call(ChangeState, 'change_state', request).success
        return [success, self.call(GetState, 'get_state', GetState.Request()).current_state.label]

    def call(self, kind, name, request):
        client = self.node.create_client(kind, f'sidewise/{name}')
        client.wait_for_service()
        # A reply can be lost while the two ends are still being matched.
        time.sleep(0.3)
        return self.wait(client.call_async(request))

    def wait(self, future):
        while not future.done():
            rclpy.spin_once(self.node, timeout_sec=0.05)
        return future.result()


def main(kind):
    rclpy.init()
    peer, commands = kind(), queue.Queue()
    reader = threading.Thread(target=lambda: [commands.put(json.loads(line)) for line in sys.stdin], daemon=True)
    reader.start()
    while reader.is_alive():
        rclpy.spin_once(peer.node, timeout_sec=0.02)
        if not commands.empty():
            name, arguments = commands.get()
            emit('reply', getattr(peer, name)(**arguments) or False)


if __name__ == '__main__':
    main(Peer)
