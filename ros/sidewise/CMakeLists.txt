cmake_minimum_required(VERSION 3.16)
project(sidewise NONE)

find_package(ament_cmake REQUIRED)

# The launcher runs the checkout, whose npm packages and addon ./run has prepared.
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
configure_file(sidewise.in sidewise @ONLY)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/sidewise" DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY "${root}/launch" "${root}/config" DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

ament_package()
