# Two images, built from the repository's root: `--target web` and `--target worker`.

FROM docker.io/library/node:22-bookworm AS build
ENV TURBO_TELEMETRY_DISABLED=1 NODE_EXTRA_CA_CERTS=/authorities.pem
WORKDIR /app
COPY . .
# npm must trust a proxy that opens TLS. The images do not hold its certificates: Compose mounts them.
RUN find infra/deploy/authorities -type f -exec awk 1 {} + >/authorities.pem && rm -r infra/deploy/authorities
# The checkout may be unreadable to other users, and the images run as another user.
RUN chmod -R go+rX . && npm ci --no-audit --no-fund --workspace=apps --workspace=infra \
  && node_modules/.bin/turbo run build --filter=@lazy/web --filter=@lazy/worker --cache=local:,remote: \
  && rm -rf apps/web/.next/cache

FROM build AS web-files
RUN rm -rf node_modules \
  && npm ci --no-audit --no-fund --omit=dev --workspace=apps/web --workspace=infra

FROM build AS worker-files
RUN rm -rf node_modules apps/web/.next \
  && npm ci --no-audit --no-fund --omit=dev --workspace=apps/worker --workspace=infra

FROM docker.io/library/node:22-bookworm-slim AS web
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/* && install -d -o node -g node -m 700 /data
COPY --from=web-files /app /app
ENV LAZY_DATA_DIR=/data LAZY_HOST=0.0.0.0
USER node
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m CMD ["/app/infra/deploy/entrypoint.sh", "check", "web"]
ENTRYPOINT ["/app/infra/deploy/entrypoint.sh"]
CMD ["web"]

# Agents see this image's /usr. The full base gives them git, Python and a C compiler, and the browser takes their screenshots.
FROM docker.io/library/node:22-bookworm AS worker
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap git-lfs openssh-client \
  chromium-headless-shell fonts-liberation \
  && rm -rf /var/lib/apt/lists/* && install -d -o node -g node -m 700 /data
COPY --from=worker-files /app /app
ENV LAZY_DATA_DIR=/data LAZY_HOST=0.0.0.0
USER node
HEALTHCHECK --interval=30s --timeout=30s --start-period=5m CMD ["/app/infra/deploy/entrypoint.sh", "check", "worker"]
ENTRYPOINT ["/app/infra/deploy/entrypoint.sh"]
CMD ["turns"]
