# A small Nav2 for the tests. What is not set here has Nav2's default; config/nav2-keepout.yaml is loaded on top.
lifecycle_manager:
  ros__parameters:
    autostart: true
    node_names: [controller_server, planner_server, behavior_server, bt_navigator]
    # The tests may share a slow machine.
    bond_timeout: 0.0
bt_navigator:
  ros__parameters:
    default_server_timeout: 1000
    wait_for_service_timeout: 5000
controller_server:
  ros__parameters:
    controller_frequency: 10.0
    costmap_update_timeout: 1.0
    failure_tolerance: 0.3
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      transform_tolerance: 0.5
behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    spin: { plugin: 'nav2_behaviors::Spin' }
    backup: { plugin: 'nav2_behaviors::BackUp' }
    wait: { plugin: 'nav2_behaviors::Wait' }
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.05
      robot_radius: 0.22
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: { topic: /scan, data_type: LaserScan, max_obstacle_height: 2.0, clearing: true }
      inflation_layer: { plugin: 'nav2_costmap_2d::InflationLayer', inflation_radius: 0.7, cost_scaling_factor: 3.0 }
global_costmap:
  global_costmap:
    ros__parameters:
      update_frequency: 1.0
      publish_frequency: 1.0
      always_send_full_costmap: true
      resolution: 0.05
      robot_radius: 0.22
      track_unknown_space: true
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer: { plugin: 'nav2_costmap_2d::StaticLayer' }
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: { topic: /scan, data_type: LaserScan, max_obstacle_height: 2.0, clearing: true }
      inflation_layer: { plugin: 'nav2_costmap_2d::InflationLayer', inflation_radius: 0.7, cost_scaling_factor: 3.0 }
