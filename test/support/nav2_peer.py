"""The peer, standing in for Nav2: a keepout filter, a costmap, a planner's topic and a navigator."""

import time

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid, Path
from peer import LATCHED, Peer, emit, main
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future


class Nav2Peer(Peer):
    def __init__(self):
        super().__init__()
        # halt_s: how long a cancel takes. localised: if not, a goal is accepted and then aborted.
        self.state.update(accepts=True, localised=True, feedback=True, halt_s=0)
        self.halted_at = None
        self.filter_subscriptions = []
        self.goals = []
        self.plans = self.node.create_publisher(Path, 'plan', 1)
        self.costmaps = self.node.create_publisher(OccupancyGrid, 'global_costmap/costmap', LATCHED)
        self.missions = self.node.create_publisher(GoalStatusArray, 'navigate_through_poses/_action/status', LATCHED)
        self.searches = self.node.create_publisher(GoalStatusArray, 'compute_path_to_pose/_action/status', LATCHED)
        self.spins = self.node.create_publisher(GoalStatusArray, 'spin/_action/status', LATCHED)
        self.node.create_timer(0.02, self.end_cancelled)
        self.node.create_timer(0.1, self.give_feedback)

    def filter(self):
        def subscribe(kind, topic, callback):
            self.filter_subscriptions.append(self.node.create_subscription(kind, topic, callback, LATCHED))

        def on_info(info):
            emit('filter_info', info)
            subscribe(OccupancyGrid, info.filter_mask_topic, lambda mask: emit('keepout', mask))

        subscribe(CostmapFilterInfo, 'sidewise/filter_info', on_info)

    def drop_filter(self):
        while self.filter_subscriptions:
            self.node.destroy_subscription(self.filter_subscriptions.pop())

    def reset_filter(self):
        self.drop_filter()
        time.sleep(0.3)
        self.filter()

    def costmap(self, frame, width, height, x, y, closed_share=0):
        diagonals = [(row + column) % 10 for row in range(height) for column in range(width)]
        grid = OccupancyGrid(data=[100 if diagonal < 10 * closed_share else 0 for diagonal in diagonals])
        grid.header.frame_id = frame
        grid.info.resolution, grid.info.width, grid.info.height = 0.125, width, height
        grid.info.origin.position.x, grid.info.origin.position.y = float(x), float(y)
        self.costmaps.publish(grid)

    def plan(self, points):
        path = Path(poses=[PoseStamped() for _ in points])
        path.header.frame_id = 'odom'
        for each, point in zip(path.poses, points, strict=True):
            each.pose.position.x, each.pose.position.y = map(float, point)
        while self.plans.get_subscription_count() == 0:
            time.sleep(0.05)
        self.plans.publish(path)

    def mission(self, status):
        self.missions.publish(GoalStatusArray(status_list=[GoalStatus(status=status)]))

    def search(self, status):
        self.searches.publish(GoalStatusArray(status_list=[GoalStatus(status=status)]))

    def recovery(self, status):
        self.spins.publish(GoalStatusArray(status_list=[GoalStatus(status=status)]))

    def own_goal(self):
        """Sends a goal as the robot's mission would."""
        client = ActionClient(self.node, NavigateToPose, 'navigate_to_pose')
        client.wait_for_server()
        self.wait(client.send_goal_async(NavigateToPose.Goal(behavior_tree='mission')))

    def navigator(self):
        def halt(request, response):
            emit('controller_cancel', request.goal_info.stamp)
            return response

        self.node.create_service(CancelGoal, 'follow_path/_action/cancel_goal', halt)
        ActionServer(
            self.node,
            NavigateToPose,
            'navigate_to_pose',
            self.navigate,
            goal_callback=lambda _: GoalResponse.ACCEPT if self.state['accepts'] else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    async def navigate(self, handle):
        # Nav2 also ends a goal that comes while it halts for a cancel.
        if not self.state['localised'] or self.halted_at:
            handle.abort()
            emit('turned_down', handle.request)
            return NavigateToPose.Result()
        # Nav2 aborts the goal that a new one replaces.
        self.end('abort')
        ended = Future(executor=self.node.executor)
        self.goals.append((handle, ended))
        emit('navigate', handle.request)
        return await ended

    def end(self, how, **result):
        while self.goals:
            handle, ended = self.goals.pop()
            getattr(handle, how)()
            ended.set_result(NavigateToPose.Result(**result))
            emit('ended', how)

    def end_cancelled(self):
        if not any(handle.is_cancel_requested for handle, _ in self.goals):
            return
        self.halted_at = self.halted_at or time.monotonic() + self.state['halt_s']
        if time.monotonic() >= self.halted_at:
            self.halted_at = None
            self.end('canceled')

    def give_feedback(self):
        for handle, _ in self.goals if self.state['feedback'] else []:
            handle.publish_feedback(NavigateToPose.Feedback())


main(Nav2Peer)
