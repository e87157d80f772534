# From the repository's root:
#   docker build --file docker/Dockerfile --tag medspan .
#   docker build --file docker/Dockerfile --target gpu --tag medspan:gpu .

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --create-home medspan \
    && install --directory --owner medspan --group medspan /var/lib/medspan /var/cache/medspan /opt/hub
ENV PATH=/opt/medspan/bin:$PATH \
    MEDSPAN_DATA_DIR=/var/lib/medspan \
    MEDSPAN_CACHE_DIR=/var/cache/medspan \
    HF_HOME=/opt/hub
WORKDIR /var/lib/medspan
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=180s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["medspan"]
# medspan refuses this address unless MEDSPAN_API_KEY is set.
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS installed
COPY . /source
RUN python -m venv /opt/medspan \
    && /opt/medspan/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgres,opensearch]"

FROM installed AS installed-for-gpu
RUN /opt/medspan/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[gpu]"

FROM installed AS models
USER 10001
RUN medspan models pull

FROM base AS gpu
COPY --from=installed-for-gpu /opt/medspan /opt/medspan
# A build sees no GPU, so the first start builds its models from these weights, with no network.
COPY --from=models /opt/hub /opt/hub
ENV MEDSPAN_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001

FROM base AS cpu
COPY --from=installed /opt/medspan /opt/medspan
# The weights stay, because a processor of another kind builds its models again.
COPY --from=models /opt/hub /opt/hub
COPY --from=models --chown=10001 /var/cache/medspan /var/cache/medspan
USER 10001
