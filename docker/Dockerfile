# From the repository's root: docker build -f docker/Dockerfile --target cpu (or gpu) .
FROM python:3.11.18-slim-trixie AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg postgresql-client \
    && rm -rf /var/lib/apt/lists/*
RUN groupadd --gid 10001 vto \
    && useradd --uid 10001 --gid vto --create-home vto \
    && install -d -o vto -g vto -m 700 /data /models /backups
RUN python -m venv /opt/vto
# PyTorch's index of CPU wheels, given here, leaves CUDA's libraries out.
ARG PIP_EXTRA_INDEX_URL
RUN --mount=type=bind,target=/src --mount=type=cache,target=/root/.cache/pip \
    /opt/vto/bin/pip install '/src[tested]'
ENV PATH=/opt/vto/bin:$PATH VTO_HOME=/data HF_HOME=/models
WORKDIR /home/vto
EXPOSE 8000
# The first start downloads and converts the models.
HEALTHCHECK --interval=30s --timeout=20s --start-period=30m CMD ["vto", "health"]
CMD ["vto", "serve", "--host", "0.0.0.0", "--echo-logs"]

# torch brings CUDA's libraries and the container runtime the driver. Triton compiles its launchers with gcc.
FROM base AS gpu
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
ENV VTO_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
USER 10001:10001

FROM base AS cpu
ENV VTO_DEVICE=cpu
USER 10001:10001
