#!/bin/bash
set -e
source /opt/ros/jazzy/setup.bash
source /opt/sidewise/local_setup.bash
# In place of this shell, so that signals reach the command.
exec "$@"
