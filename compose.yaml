services:
  sidewise:
    build: .
    command:
      [
        'ros2',
        'launch',
        'sidewise',
        'sidewise.launch.py',
        'camera:=${CAMERA:-realsense}',
        'model_url:=http://127.0.0.1:${OLLAMA_PORT:-11435}',
      ]
    # DDS finds the camera on the host's network, and takes its images from shared memory.
    network_mode: host
    ipc: host
    init: true
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
      RMW_IMPLEMENTATION: ${RMW_IMPLEMENTATION:-rmw_fastrtps_cpp}
      ROS_AUTOMATIC_DISCOVERY_RANGE: ${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
      # Each is passed on only if the host has set it. A file that one names needs a volume too.
      ROS_STATIC_PEERS:
      ROS_DISCOVERY_SERVER:
      CYCLONEDDS_URI:
      ZENOH_CONFIG_OVERRIDE:
    # The encoder is downloaded into this on first use.
    volumes: ['cache:/home/ubuntu/.cache']
    depends_on: [ollama]
    restart: unless-stopped

  ollama:
    image: ollama/ollama:0.24.0
    # Beside the usual port, which an Ollama on the host may have.
    ports: ['127.0.0.1:${OLLAMA_PORT:-11435}:11434']
    # Frames and goals come first.
    cpu_shares: 128
    environment:
      OLLAMA_NO_CLOUD: '1'
    volumes: ['models:/root/.ollama']
    restart: unless-stopped

volumes:
  cache:
  models:
