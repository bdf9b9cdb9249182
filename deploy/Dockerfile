# From the repository's root: docker build --file deploy/Dockerfile --tag styletwins .
# The full image has the C compiler that the `fast` extra needs.
FROM python:3.11 AS build
RUN pip install --no-cache-dir "uv>=0.14,<0.15"
ENV UV_PROJECT_ENVIRONMENT=/opt/styletwins UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --locked --no-dev --extra fast --no-install-project
COPY service service
COPY workers workers
RUN uv sync --locked --no-dev --extra fast --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/styletwins styletwins
COPY --from=build /opt/styletwins /opt/styletwins
# The kernels are compiled for the host's processor on the first start, and kept in the volume.
ENV PATH=/opt/styletwins/bin:$PATH \
    STYLETWINS_DATA=/var/lib/styletwins \
    NUMBA_CACHE_DIR=/var/lib/styletwins/numba
USER 10001
WORKDIR /var/lib/styletwins
EXPOSE 8000
CMD ["styletwins", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-worker"]
