# It must be the robot's: two distributions in one ROS domain can crash each other's nodes.
ARG ROS_DISTRO=jazzy

FROM node:24.16.0-bookworm-slim AS node

FROM ros:${ROS_DISTRO} AS dependencies
COPY ros /tmp/manifests
# The base image has Fast DDS alone, and the node must speak the robot's middleware.
# hadolint ignore=DL3008
RUN apt-get update \
  && rosdep update --include-eol-distros --rosdistro "$ROS_DISTRO" \
  && rosdep install -y --from-paths /tmp/manifests --ignore-src --skip-keys nodejs \
  && apt-get install -y --no-install-recommends "ros-$ROS_DISTRO-rmw-cyclonedds-cpp" "ros-$ROS_DISTRO-rmw-zenoh-cpp" \
  && rm -rf /var/lib/apt/lists/* /tmp/manifests

FROM dependencies AS build
COPY --from=node /usr/local /usr/local
WORKDIR /workspace
COPY . src/sidewise
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
RUN source "/opt/ros/$ROS_DISTRO/setup.bash" \
  && colcon build --merge-install --install-base /opt/sidewise --cmake-args -DBUILD_TESTING=OFF

FROM dependencies
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=build /opt/sidewise /opt/sidewise
COPY scripts/entrypoint.sh /entrypoint.sh
# Humble's image lacks this user, which the later ones have.
RUN id ubuntu || useradd --create-home --uid 1000 ubuntu
# Shared memory works only between processes of one user.
USER 1000:1000
WORKDIR /home/ubuntu
# A volume takes its owner from the folder that it covers.
RUN mkdir .cache
# `ros2 launch` stops its nodes cleanly only on this one.
STOPSIGNAL SIGINT
ENTRYPOINT ["/entrypoint.sh"]
CMD ["sidewise", "node"]
