# Runs the VLM in Ollama, on the host's NVIDIA GPUs: docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  sidewise:
    command:
      [
        'ros2',
        'launch',
        'sidewise',
        'sidewise.launch.py',
        'camera:=${CAMERA:-realsense}',
        'model_url:=http://127.0.0.1:${OLLAMA_PORT:-11435}',
      ]
    depends_on: [ollama]

  ollama:
    image: ollama/ollama:0.24.0
    # Beside the usual port, which an Ollama on the host may have.
    ports: ['127.0.0.1:${OLLAMA_PORT:-11435}:11434']
    # Frames and goals come first.
    cpu_shares: 128
    environment:
      OLLAMA_NO_CLOUD: '1'
      # Ollama cannot tell JetPack's version from inside a container, and then uses the CPU.
      JETSON_JETPACK:
    volumes: ['models:/root/.ollama']
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

volumes:
  models:
