# From the repository's root:
#   docker build -f docker/Dockerfile --target cpu -t coppice:cpu .
#   docker build -f docker/Dockerfile --target cuda -t coppice:cuda .
# One image is the service, a standalone master or worker, and the executor that Spark starts on Kubernetes.

FROM eclipse-temurin:25-jdk-noble AS source
RUN apt-get update && apt-get install -y --no-install-recommends curl libgomp1 unzip
WORKDIR /source
COPY . .

FROM source AS build-cpu
RUN mkdir /out && tar -C /out --strip-components=1 -xf "$(COPPICE_FLAVOR=cpu ./coppice package)"

FROM source AS build-gpu
RUN mkdir /out && tar -C /out --strip-components=1 -xf "$(COPPICE_FLAVOR=gpu ./coppice package)"

FROM eclipse-temurin:25-jre-noble AS java

FROM nvidia/cuda:13.0.1-base-ubuntu24.04 AS cuda
RUN apt-get update && apt-get install -y --no-install-recommends cuda-nvrtc-13-0 libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data coppice
COPY --from=java /opt/java/openjdk /opt/java/openjdk
COPY --from=build-gpu /out /opt/coppice
ENV JAVA_HOME=/opt/java/openjdk LC_ALL=C.UTF-8 COPPICE_DATA_DIR=/data QUARKUS_HTTP_HOST=0.0.0.0
# GKE mounts the driver and nvidia-smi there, and not every base image looks.
ENV PATH=/usr/local/nvidia/bin:$PATH LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/usr/local/cuda/lib64
USER 10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["/opt/coppice/bin/coppice"]
CMD ["serve"]

FROM java AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data coppice
COPY --from=build-cpu /out /opt/coppice
ENV LC_ALL=C.UTF-8 COPPICE_DATA_DIR=/data QUARKUS_HTTP_HOST=0.0.0.0
USER 10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["/opt/coppice/bin/coppice"]
CMD ["serve"]
