# From the repository root:
#   docker build -f infra/Dockerfile --target cpu -t solarscale:cpu .
#   docker build -f infra/Dockerfile --target cuda -t solarscale:cuda .

FROM python:3.14-slim-bookworm AS base
# GDAL's wheel needs expat, KubeRay's probes need wget, and `ray up` needs ssh and rsync.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 solarscale
# Must match rayVersion in the RayJobs.
ARG RAY_VERSION=2.61.0
# Must match TORCH in the Makefile.
ENV TORCH="torch==2.16.0 torchvision==0.29.2"
ENV HOME=/home/solarscale PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 RAY_USAGE_STATS_ENABLED=0
# The launcher's autoscaler, on the head, needs boto3.
RUN pip install "ray[default,data,train]==${RAY_VERSION}" boto3
COPY jobs /opt/solarscale/jobs
WORKDIR /home/solarscale
CMD ["solarscale", "--help"]

FROM base AS cuda
# PyPI's torch includes CUDA 13, for Turing GPUs and later. The host needs driver 580 or later.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install $TORCH
RUN --mount=target=/source pip install /source
USER 1000

FROM base AS cpu
RUN pip install --index-url https://download.pytorch.org/whl/cpu $TORCH
RUN --mount=target=/source pip install /source
USER 1000
