"""A minimal planner: turn towards the next pose, and drive to it. It subscribes only to ~/goal."""

import math
import signal
import threading
import time

import rclpy
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

SPEED = 0.4
TURN_RATE = 1.2
GOAL_LIFETIME_S = 0.5
FLUSH_S = 0.2


class Follower(Node):
    def __init__(self) -> None:
        super().__init__('follower')
        self.received_at = -math.inf
        self.base_frame = ''
        self.commands = None
        self.create_subscription(PoseStamped, 'sidewise/goal', self.steer, 1)
        self.create_timer(0.1, self.stop_if_silent)

    def steer(self, goal: PoseStamped) -> None:
        self.received_at = time.monotonic()
        self.base_frame = goal.header.frame_id
        x, y = goal.pose.position.x, goal.pose.position.y
        bearing, distance = math.atan2(y, x), math.hypot(x, y)
        command = Twist()
        if distance > 0.05:
            command.angular.z = max(-TURN_RATE, min(TURN_RATE, 2.0 * bearing))
            command.linear.x = min(SPEED, distance) if abs(bearing) < 0.3 else 0.0
        self.send(command)

    def stop_if_silent(self) -> None:
        """Silence on ~/goal means that there is no goal."""
        if time.monotonic() - self.received_at > GOAL_LIFETIME_S:
            self.send(Twist())

    def send(self, command: Twist) -> None:
        """From Jazzy on, many robots take TwistStamped, so the type is that of the robot's subscription."""
        if self.commands is None:
            readers = self.get_subscriptions_info_by_topic(self.resolve_topic_name('cmd_vel'))
            if not readers:
                return
            is_stamped = any(reader.topic_type == 'geometry_msgs/msg/TwistStamped' for reader in readers)
            self.commands = self.create_publisher(TwistStamped if is_stamped else Twist, 'cmd_vel', 1)
        stamped = TwistStamped(twist=command)
        stamped.header.stamp = self.get_clock().now().to_msg()
        stamped.header.frame_id = self.base_frame
        self.commands.publish(stamped if self.commands.msg_type is TwistStamped else command)


def main() -> None:
    # A base may keep its last speed, so ROS must still be up for a last stop.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    ended = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda *_: ended.set())
    follower = Follower()
    try:
        while not ended.is_set():
            rclpy.spin_once(follower, timeout_sec=0.1)
    finally:
        follower.send(Twist())
        time.sleep(FLUSH_S)
        rclpy.shutdown()


if __name__ == '__main__':
    main()
