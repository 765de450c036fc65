# From the repository's root:
#   docker build -f infra/docker/triton.Dockerfile [--build-arg DEVICE=gpu] .
FROM nvcr.io/nvidia/tritonserver:26.07-py3

ARG DEVICE=cpu
# numpy stays at the image's version: with another, the backend can report ready and fail every inference.
RUN case "$DEVICE" in \
      cpu) runtime="onnxruntime==1.32.0" ;; \
      gpu) runtime="onnxruntime-gpu==1.32.0 onnx==1.24.0" ;; \
      *) echo "DEVICE must be cpu or gpu" >&2; exit 1 ;; \
    esac \
 && python3 -m pip install --no-cache-dir $runtime msgspec==0.23.0 tokenizers==0.23.3 \
      "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"

# The model needs none of the package's other dependencies, and its onnxruntime would overwrite the GPU's.
COPY pyproject.toml README.md LICENSE /tmp/source/
COPY goodword /tmp/source/goodword
RUN python3 -m pip install --no-cache-dir --no-deps /tmp/source && rm -r /tmp/source
COPY triton_models /models
# On a GPU, each instance is limited by the one CPU core that tokenises and decodes for it.
ARG INSTANCES
RUN default=$([ "$DEVICE" = gpu ] && echo 4 || echo 1) \
 && sed -i "s/count: 1 }/count: ${INSTANCES:-$default} }/" /models/goodword/config.pbtxt
COPY infra/docker/triton_health.py /opt/

ENV ORT_DISABLE_TELEMETRY=1 HF_HUB_OFFLINE=1
USER 1000:1000
# HTTP, gRPC, Prometheus metrics
EXPOSE 8000 8001 8002
HEALTHCHECK --interval=10s --timeout=30s --start-period=60s CMD ["python3", "/opt/triton_health.py", "8000"]
# The default wait for connected clients is 30 s, and Docker kills after 10.
CMD ["tritonserver", "--model-repository=/models", "--exit-timeout-secs=5"]
