FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The image holds what the npm package does, and the locked dependencies that it needs to run.
RUN npm pack && tar -xzf octroi-*.tgz && cp package-lock.json package/
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund && mv node_modules package/
RUN mkdir data

FROM node:24-bookworm-slim
WORKDIR /opt/octroi
COPY --from=build /source/package .
COPY --from=build --chown=1000:1000 /source/data /var/lib/octroi
ENV NODE_ENV=production OCTROI_HTTP=0.0.0.0:8750 OCTROI_GRPC=0.0.0.0:8751 OCTROI_DATA_DIR=/var/lib/octroi
# The base image's user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
# Without a database, the record is kept here and must outlive the container.
VOLUME /var/lib/octroi
EXPOSE 8750 8751
HEALTHCHECK --interval=10s --start-period=30s CMD ["node", "-e", "fetch(`http://127.0.0.1:${(process.env.OCTROI_PROBES || process.env.OCTROI_HTTP).split(':').pop()}/healthz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/octroi/dist/server/cli/main.js"]
CMD ["serve"]
