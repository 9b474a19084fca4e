"""A minimal planner: turn towards the next pose, and drive to it. It subscribes only to ~/goal."""

import math
import time
from contextlib import suppress

import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

SPEED = 0.4
TURN_RATE = 1.2
GOAL_LIFETIME_S = 0.5


class Follower(Node):
    def __init__(self) -> None:
        super().__init__('follower')
        self.received_at = -math.inf
        self.commands = self.create_publisher(Twist, 'cmd_vel', 1)
        self.create_subscription(PoseStamped, 'sidewise/goal', self.steer, 1)
        self.create_timer(0.1, self.stop_if_silent)

    def steer(self, goal: PoseStamped) -> None:
        self.received_at = time.monotonic()
        x, y = goal.pose.position.x, goal.pose.position.y
        bearing, distance = math.atan2(y, x), math.hypot(x, y)
        command = Twist()
        if distance > 0.05:
            command.angular.z = max(-TURN_RATE, min(TURN_RATE, 2.0 * bearing))
            command.linear.x = min(SPEED, distance) if abs(bearing) < 0.3 else 0.0
        self.commands.publish(command)

    def stop_if_silent(self) -> None:
        """Silence on ~/goal means that there is no goal."""
        if time.monotonic() - self.received_at > GOAL_LIFETIME_S:
            self.commands.publish(Twist())


if __name__ == '__main__':
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Follower())
