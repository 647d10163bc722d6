ARG NODE_IMAGE=node:26.15.1-trixie-slim
ARG PYTHON_IMAGE=python:3.14.8-slim-trixie

FROM ${NODE_IMAGE} AS web
WORKDIR /src/web
COPY web/package.json web/package-lock.json web/.npmrc ./
RUN npm ci
COPY web .
RUN npm run build

# A stage and a layer of their own, so that a change to the source neither installs nor stores them again.
FROM ${PYTHON_IMAGE} AS dependencies
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/hearth
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv && /opt/uv/bin/uv venv --python python3 /opt/hearth
WORKDIR /src
COPY pyproject.toml requirements.lock ./
RUN /opt/uv/bin/uv pip install --constraint requirements.lock --all-extras --requirement pyproject.toml

FROM dependencies AS build
COPY . .
COPY --from=web /src/services/gateway/hearth_gateway/static services/gateway/hearth_gateway/static
RUN HATCH_BUILD_NO_HOOKS=true /opt/uv/bin/uv pip install --no-deps --prefix /installed .

FROM ${PYTHON_IMAGE}
COPY --from=dependencies /opt/hearth /opt/hearth
COPY --from=build /installed /opt/hearth
ENV PATH=/opt/hearth/bin:$PATH PYTHONUNBUFFERED=1 HOME=/tmp HEARTH_IN_CONTAINER=true
USER 1000:1000
CMD ["hearth", "--help"]
