FROM python:3.14-slim AS build
RUN python -m venv /opt/reproscope
COPY requirements.txt /source/
RUN /opt/reproscope/bin/pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN /opt/reproscope/bin/pip install --no-cache-dir "/source[cluster]"

FROM python:3.14-slim
COPY --from=build /opt/reproscope /opt/reproscope
RUN useradd --uid 10001 --create-home reproscope && install -d -o reproscope -m 700 /data
# Kernels are compiled for the processor that runs them, so on first start, and kept in the volume.
ENV PATH=/opt/reproscope/bin:$PATH REPROSCOPE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/kernels
USER 10001
VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8050/health')"]
ENTRYPOINT ["reproscope", "serve", "--host", "0.0.0.0", "--no-browser"]
