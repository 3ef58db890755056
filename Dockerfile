# Two targets, `cpu` and `gpu`. docs/deploying.md explains the arguments.
# Debian's archive keeps only the current version of a package, so none is pinned.
# hadolint global ignore=DL3008

# Debian 12, or an image made from it.
ARG BUILD_IMAGE=docker.io/library/debian:bookworm-slim
ARG RUNTIME_IMAGE=docker.io/library/debian:bookworm-slim


FROM ${BUILD_IMAGE} AS build
# Java's package cannot be installed without that folder, which slim images lack.
RUN mkdir -p /usr/share/man/man1 \
 && apt-get update \
 && apt-get install --yes --no-install-recommends maven openjdk-17-jdk-headless unzip \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
# libtorch leaves its jar here, or every start would unpack its 450 MB.
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dquick -Dmaven.test.skip --projects dist --also-make package \
 && mkdir /opt/infergate \
 && tar --extract --strip-components=1 --directory /opt/infergate --file dist/target/infergate-*.tar \
 && unzip -qj /opt/infergate/lib/*pytorch-native-cpu*.jar 'pytorch/*' -d /opt/libtorch \
 && rm /opt/infergate/lib/*pytorch-native-cpu*.jar

ARG MODELS=
RUN --mount=type=secret,id=hf_token \
    mkdir /opt/models \
 && if [ -n "$MODELS" ]; then \
      HF_TOKEN=$(cat /run/secrets/hf_token 2>/dev/null) HF_HUB_CACHE=/opt/models \
        /opt/infergate/infergate pull --config "$MODELS"; \
    fi \
 && chmod -R a+rX /opt/models /opt/infergate


# Maven Central has no libtorch for CUDA, so it comes from PyTorch's wheel, without the Python.
FROM ${BUILD_IMAGE} AS cuda
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates python3-pip \
 && rm -rf /var/lib/apt/lists/*
# The libraries find each other by relative paths. The dist-info folders hold their licences.
RUN pip install --quiet --no-cache-dir --no-compile --target /wheels torch==2.7.1 \
 && mkdir -p /opt/cuda/torch \
 && mv /wheels/torch/lib /opt/cuda/torch \
 && mv /wheels/nvidia* /wheels/cusparselt /wheels/torch-*.dist-info /opt/cuda \
 && rm -r /wheels /opt/cuda/nvidia/*/include /opt/cuda/torch/lib/libtorch_python.so


FROM ${RUNTIME_IMAGE} AS runtime
RUN mkdir -p /usr/share/man/man1 \
 && apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl ffmpeg openjdk-17-jre-headless \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /tmp --no-create-home --shell /usr/sbin/nologin infergate \
 && ln -s /opt/infergate/infergate /usr/local/bin/infergate
# Everything that the gateway writes goes under /tmp, whichever user runs it.
ENV HOME=/tmp XDG_CACHE_HOME=/tmp/cache XDG_STATE_HOME=/tmp/state INFERGATE_HOST=0.0.0.0
WORKDIR /opt/infergate
EXPOSE 8815
# The port may speak TLS, with a certificate for another name.
# hadolint ignore=DL3025
HEALTHCHECK --interval=10s --timeout=10s --start-period=10m CMD \
    for scheme in http https; do \
      curl --fail --silent --insecure --noproxy '*' "$scheme://127.0.0.1:${INFERGATE_PORT:-8815}/health/ready" && exit; \
    done; exit 1
ENTRYPOINT ["infergate"]
# No default command: under Numaflow, no arguments mean `numaflow`.
CMD []

ARG MODELS=
ENV HF_HUB_CACHE=${MODELS:+/opt/models} HF_HUB_OFFLINE=${MODELS:+1}
COPY --from=build /opt/models /opt/models
COPY --from=build /opt/infergate /opt/infergate
# The launcher's first run saves the classes that it loads, which nearly halves every later start.
RUN infergate --version && find /tmp -mindepth 1 -delete
VOLUME /tmp
USER 10001:10001


FROM runtime AS gpu
COPY --from=cuda /opt/cuda /opt/cuda
# Some clusters mount the driver under /usr/local/nvidia.
ENV PYTORCH_LIBRARY_PATH=/opt/cuda/torch/lib INFERGATE_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64


FROM runtime AS cpu
COPY --from=build /opt/libtorch /opt/libtorch
ENV PYTORCH_LIBRARY_PATH=/opt/libtorch
