FROM node:24.16.0-bookworm-slim AS node

FROM ros:jazzy AS build
COPY --from=node /usr/local /usr/local
WORKDIR /workspace
COPY . src/sidewise
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# ros:jazzy has every dependency but Node, which `rosdep check` confirms.
RUN source /opt/ros/jazzy/setup.bash \
  && rosdep check --from-paths src --ignore-src --skip-keys nodejs \
  && colcon build --merge-install --install-base /opt/sidewise --cmake-args -DBUILD_TESTING=OFF

FROM ros:jazzy
# The base image has Fast DDS alone, and the node must speak the robot's middleware.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends ros-jazzy-rmw-cyclonedds-cpp ros-jazzy-rmw-zenoh-cpp \
  && rm -rf /var/lib/apt/lists/*
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=build /opt/sidewise /opt/sidewise
COPY scripts/entrypoint.sh /entrypoint.sh
# The image's own user, `ubuntu`. Shared memory works only between processes of one user.
USER 1000:1000
WORKDIR /home/ubuntu
# A volume takes its owner from the folder that it covers.
RUN mkdir .cache
# `ros2 launch` stops its nodes cleanly only on this one.
STOPSIGNAL SIGINT
ENTRYPOINT ["/entrypoint.sh"]
CMD ["sidewise", "node"]
