# The dashboard, the gateway and the workers. Build it from the root of the checkout:
#   docker build --file deploy/Dockerfile --tag trust-boundary-eval .
ARG BASE=node:22-slim

FROM ${BASE} AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
COPY deploy/runtime-package.js /tmp/runtime-package.mjs
# The optional peers for Kubernetes, the queue and Langfuse, at the lockfile's versions.
ARG PEERS="@kubernetes/client-node bullmq ioredis @langfuse/core @opentelemetry/api @opentelemetry/otlp-transformer @opentelemetry/resources"
RUN node /tmp/runtime-package.mjs ${PEERS} \
  && npm install --ignore-scripts --no-audit --no-fund

# The workspaces' package.json files are taken apart from their sources, so that a change of source installs nothing.
FROM ${BASE} AS workspaces
WORKDIR /source
COPY packages packages
RUN mkdir /workspaces && tar -cf - packages/*/package.json | tar -xf - -C /workspaces

FROM ${BASE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
COPY --from=workspaces /workspaces ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js \
  && npm pack --ignore-scripts --loglevel=error --pack-destination /tmp \
  && tar -xzf /tmp/trust-boundary-eval-*.tgz -C /tmp \
  && chmod +x /tmp/package/bin/*.js \
  && mkdir -p /skeleton/data /skeleton/usr/local/bin \
  && ln -s /app/bin/trust-boundary.js /skeleton/usr/local/bin/trust-boundary

FROM ${BASE}
COPY --from=dependencies /app/node_modules /app/node_modules
COPY --from=build /tmp/package /app
COPY --from=build /skeleton/usr /usr
# A new named volume starts as a copy of this folder, so the example policy and cases are there to be edited.
COPY --from=build --chown=65532:65532 /skeleton/data /data
COPY --chown=65532:65532 deploy/chart/example /data
ENV NODE_ENV=production HOME=/tmp PATH=/usr/local/bin:${PATH}
USER 65532:65532
WORKDIR /data
EXPOSE 8080 9000
ENTRYPOINT ["trust-boundary"]
CMD ["ui", "--host", "0.0.0.0", "--port", "8080", "--data", "/data/.trust-boundary"]
