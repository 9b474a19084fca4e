#!/usr/bin/env bash
# install.sh PREFIX BUILD_FOLDER ROS_PREFIX
# The colcon build's last step: puts a copy of sidewise into the install space that needs no checkout.
set -euo pipefail

ROOT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
APP=$1/share/sidewise/app DEPS=$2
RCLNODEJS=$APP/node_modules/rclnodejs
source "$ROOT/scripts/tools.sh"
source "$ROOT/scripts/rclnodejs.sh"
# colcon reports whatever a build writes to stderr as a problem.
say() { echo "sidewise: $*"; }

install_packages() {
  cd "$APP"
  npm ci --ignore-scripts --omit=dev --include=optional
  rm -rf "$RCLNODEJS/prebuilds"
}

mkdir -p "$APP"
rm -rf "${APP:?}"/{bin,msg,src,weights}
cp -r "$ROOT"/{bin,msg,src,weights,package.json,package-lock.json,LICENSE} "$APP"
step "$APP/node_modules/.done" "$(digest "$APP/package-lock.json")" "installing the npm packages" install_packages
step "$RCLNODEJS/.addon" "$3" "compiling the rclnodejs addon (a minute)" build_addon "$3"
use_messages
