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
