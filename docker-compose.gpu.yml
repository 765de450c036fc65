# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
services:
  triton:
    build:
      args:
        DEVICE: gpu
        INSTANCES: ${GOODWORD_GPU_INSTANCES:-}
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
