<?xml version="1.0"?>
<package format="3">
  <name>sidewise_msgs</name>
  <version>0.2.0</version>
  <description>Tasks, decisions and tracked objects of the sidewise node.</description>
  <maintainer email="maintainers@sidewise.invalid">The sidewise maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
