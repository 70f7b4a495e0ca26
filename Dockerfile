ARG PYTHON_IMAGE=python:3.11-slim

FROM ${PYTHON_IMAGE} AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY crds crds
COPY slo_operator slo_operator
RUN python -m venv --without-pip /opt/slo-operator
RUN python -m pip --python /opt/slo-operator/bin/python install --no-cache-dir ".[aws,azure,google]"

FROM ${PYTHON_IMAGE}
COPY --from=build /opt/slo-operator /opt/slo-operator
# kopf asks for the user's name, which a bare uid does not have.
ENV USER=slo-operator PYTHONUNBUFFERED=1 SLO_OPERATOR_LISTEN=:8080
ENV PATH=/opt/slo-operator/bin:$PATH
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/opt/slo-operator/bin/slo-operator"]
CMD ["run"]
