# Merge this into Nav2's parameter file. If a costmap already has `filters`, add `side` to that list.
# The topic is absolute, so put the robot's namespace, if it has one, before /sidewise.
global_costmap:
  global_costmap:
    ros__parameters:
      filters: [side]
      side:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /sidewise/filter_info
        # Lets the robot leave a wall that it has driven into since the last mask. Humble ignores this.
        override_lethal_cost: true
bt_navigator:
  ros__parameters:
    # In milliseconds; Nav2's own is 20. While the models keep the cores busy, a server can take longer to reply. Nav2 then
    # aborts the goal, and its controller may drive on with nothing left to cancel.
    default_server_timeout: 1000
