#!/bin/bash
set -e
source "/opt/ros/$ROS_DISTRO/setup.bash"
source /opt/sidewise/local_setup.bash
# In place of this shell, so that signals reach the command.
exec "$@"
