# Makes the rclnodejs in $RCLNODEJS ready for the ROS 2 that is sourced. Sourced by ./run and by the colcon build.

# build_addon PREFIX
build_addon() {
  local node_prefix
  node_prefix=$(dirname "$(dirname "$(node -p process.execPath)")")
  # The addon's build finds ROS through `which ros2` alone, and the wheels have no such command.
  if [[ ! -e $1/bin/ros2 ]]; then
    install -m 755 /dev/null "$1/bin/ros2"
    trap "rm -f '$1/bin/ros2'" EXIT
  fi
  cd "$RCLNODEJS"
  if [[ -f $node_prefix/include/node/node.h ]]; then export npm_config_nodedir=$node_prefix; fi
  # conda-forge's Node keeps uv.h beside include/node, not in it.
  CXXFLAGS="-idirafter $node_prefix/include" ../.bin/node-gyp rebuild -j "$(nproc)"
  # Importing rclnodejs would hide the reason for a failed load and delete the addon.
  node -e 'require(process.argv[1])' "$RCLNODEJS/build/Release/rclnodejs.node"
}

# Changes when a package of interfaces on AMENT_PREFIX_PATH is added, removed or changed, but not when a prefix is listed twice.
digest_of_interfaces() (
  local prefixes prefix
  shopt -s nullglob
  IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
  for prefix in "${prefixes[@]}"; do cksum "$prefix"/share/*/*/*.{msg,srv,action} </dev/null; done | sort -u | cksum
)

generate_messages() {
  rm -rf "$RCLNODEJS/generated"
  node "$RCLNODEJS/scripts/generate_messages.cjs"
  # The generator exits 0 on errors.
  test -f "$RCLNODEJS/generated/sidewise_msgs/sidewise_msgs__msg__Decision.js"
}

# rclnodejs makes no classes on demand for a package in ROS's own prefix, so one installed later needs them made again.
use_messages() {
  step "$RCLNODEJS/.messages" "$(digest_of_interfaces)" "generating the message classes" generate_messages
}
