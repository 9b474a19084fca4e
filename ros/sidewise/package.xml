<?xml version="1.0"?>
<package format="3">
  <name>sidewise</name>
  <version>0.2.0</version>
  <description>Turns a vision-language model's "left" or "right" into base-frame goals.</description>
  <maintainer email="maintainers@sidewise.invalid">The sidewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <!-- Ubuntu 24.04's own Node is too old: see docs/install.md. -->
  <depend version_gte="22.18">nodejs</depend>
  <!-- rclnodejs is compiled, and its message classes are generated, during the build. -->
  <build_depend>ros2cli</build_depend>
  <build_depend>rosidl_parser</build_depend>
  <depend>action_msgs</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>rcl_interfaces</depend>
  <depend>rcl_lifecycle</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>sidewise_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>
  <!-- The node starts without these, and refuses only the settings that need them. -->
  <depend>moveit_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>vision_msgs</depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
