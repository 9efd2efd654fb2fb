# The gateway, intake and feedback services, and the command line.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

# The same in all three Dockerfiles, so that they share it. It needs no network after
# scripts/offline-bundle.
FROM ${BASE} AS build
ARG EXTRAS=""
WORKDIR /source
COPY LICENSE README.md constraints.txt pyproject.toml ./
COPY services services
RUN --mount=type=bind,target=/context \
    if [ -d /context/dist/offline ]; then \
        export PIP_NO_INDEX=1 PIP_FIND_LINKS=/context/dist/offline/wheels; \
    fi \
    && python -m venv /opt/litbrief \
    && /opt/litbrief/bin/pip install --quiet --no-cache-dir -c constraints.txt ".${EXTRAS:+[$EXTRAS]}" \
    && chmod -R a+rX /opt/litbrief

FROM ${BASE}
COPY --from=build /opt/litbrief /opt/litbrief
COPY --chmod=755 examples/library /opt/examples
ENV PATH=/opt/litbrief/bin:$PATH HOME=/tmp LITBRIEF_HOME=/tmp/litbrief LITBRIEF_HOST=0.0.0.0
USER 10001:10001
ENTRYPOINT ["litbrief"]
CMD ["serve", "gateway"]
