FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/sta && /opt/sta/bin/pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY assets assets
COPY components components
COPY data data
COPY sta_explorer sta_explorer
COPY sta_core sta_core
RUN /opt/sta/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/sta /opt/sta
RUN useradd --create-home --uid 1000 sta && install -d -o sta -m 700 /state
USER 1000
ENV PATH=/opt/sta/bin:$PATH STA_HOST=0.0.0.0 STA_PORT=8050 STA_STATE_DIR=/state HF_HOME=/state/models
VOLUME /state
EXPOSE 8050
# With no proxy, though Docker passes on the host's http_proxy.
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ['STA_PORT']}/healthz\")"]
CMD ["sta", "serve"]
