cmake_minimum_required(VERSION 3.16)
project(sidewise_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(std_msgs REQUIRED)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
rosidl_generate_interfaces(${PROJECT_NAME}
  "${root}:msg/Task.msg"
  "${root}:msg/TrackedObject.msg"
  "${root}:msg/TrackedObjects.msg"
  "${root}:msg/Decision.msg"
  "${root}:srv/Ask.srv"
  "${root}:action/Follow.action"
  DEPENDENCIES builtin_interfaces geometry_msgs nav_msgs std_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
