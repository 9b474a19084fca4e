services:
  sidewise:
    build:
      context: .
      args:
        # No default: two distributions in one ROS domain can crash each other's nodes.
        ROS_DISTRO: ${ROS_DISTRO:?set it to the distribution of the robot, such as humble or jazzy}
    # Named so that another distribution gets another image.
    image: sidewise:${ROS_DISTRO:-}
    pull_policy: never
    command: ['ros2', 'launch', 'sidewise', 'sidewise.launch.py', 'camera:=${CAMERA:-realsense}']
    # DDS finds the camera on the host's network, and takes its images from shared memory.
    network_mode: host
    ipc: host
    init: true
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      # Each is passed on only if the host has set it. A file that one names needs a volume too.
      ROS_LOCALHOST_ONLY:
      ROS_STATIC_PEERS:
      ROS_DISCOVERY_SERVER:
      CYCLONEDDS_URI:
      ZENOH_CONFIG_OVERRIDE:
    # The models are downloaded into this on first use.
    volumes: ['cache:/home/ubuntu/.cache']
    restart: unless-stopped

volumes:
  cache:
