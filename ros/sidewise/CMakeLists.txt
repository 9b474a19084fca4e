cmake_minimum_required(VERSION 3.16)
project(sidewise NONE)

option(SIDEWISE_CHECKOUT "Run the checkout, which ./run has prepared, instead of installing a copy" OFF)

find_package(ament_cmake REQUIRED)
find_program(NODE node)
execute_process(COMMAND "${NODE}" -e "process.exit(process.features.typescript ? 0 : 1)" RESULT_VARIABLE too_old)
if(too_old)
  unset(NODE CACHE)
  message(FATAL_ERROR "sidewise needs Node 22.18 or later, with npm, on PATH; get it from https://nodejs.org.")
endif()

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
get_filename_component(node_folder "${NODE}" DIRECTORY)
if(SIDEWISE_CHECKOUT)
  set(app "${root}")
else()
  set(app "${CMAKE_INSTALL_PREFIX}/share/${PROJECT_NAME}/app")
  get_filename_component(ros_prefix "${ament_cmake_DIR}/../../.." ABSOLUTE)
  install(CODE "
    set(ENV{PATH} \"${node_folder}:\$ENV{PATH}\")
    execute_process(
      COMMAND \"${root}/scripts/install.sh\" \"\$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}\" \"${CMAKE_CURRENT_BINARY_DIR}\" \"${ros_prefix}\"
      RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR \"sidewise was not installed; see above.\")
    endif()")
endif()

# The command line in bin, and the node where `ros2 run` and launch files look for it.
set(command "")
configure_file(sidewise.in bin/sidewise @ONLY)
set(command "node")
configure_file(sidewise.in lib/sidewise @ONLY)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/bin/sidewise" DESTINATION bin)
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/lib/sidewise" DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY "${root}/launch" "${root}/config" DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

ament_package()
