# Gives Ollama the host's NVIDIA GPUs: docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  ollama:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
