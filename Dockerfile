FROM python:3.11-slim AS base
ENV PATH=/opt/crosspoll/bin:$PATH

FROM base AS build
# The index of PyTorch's CPU builds. Once a dependency needs torch, pip takes it from there,
# because 2.x+cpu meets the pin and ranks above 2.x.
ARG TORCH_CPU_INDEX=""
# "[train]" adds what training and serving a twin need.
ARG EXTRAS=""
WORKDIR /src
COPY . .
RUN python -m venv /opt/crosspoll
RUN PIP_EXTRA_INDEX_URL="$TORCH_CPU_INDEX" pip install --no-cache-dir --constraint requirements.lock ".$EXTRAS"
RUN if pip freeze | grep -iE '^(nvidia|cuda)[-_]'; then \
        echo "These are gigabytes of CUDA. Set the build argument TORCH_CPU_INDEX." >&2; exit 1; \
    fi

FROM base
RUN useradd --uid 10001 --user-group --create-home crosspoll
# A new volume takes its owner from the folder that it covers.
RUN install -d -o crosspoll /models
COPY --from=build /opt/crosspoll /opt/crosspoll
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8640
ENTRYPOINT ["crosspoll"]
CMD ["--help"]
