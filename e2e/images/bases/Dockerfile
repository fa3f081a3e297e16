# Stand-ins for the official images, for a machine that reaches no registry. They copy what Lazy relies on.
# `make.sh` supplies the first image, and conda-forge's builds as folders of the context.

FROM localhost/lazy-debian:bookworm AS node-slim
RUN groupadd --gid 1000 node && useradd --uid 1000 --gid node --shell /bin/bash --create-home node
COPY node /opt/node
RUN ln -s /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx /usr/local/bin/
CMD ["node"]

FROM node-slim AS node
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl g++ git make openssh-client procps python3 xz-utils \
  && rm -rf /var/lib/apt/lists/*

FROM localhost/lazy-debian:bookworm AS postgres
RUN useradd --uid 999 --user-group postgres && install -d -o postgres -g postgres /var/lib/postgresql/data
COPY postgres /opt/postgres
COPY postgres-entrypoint.sh /usr/local/bin/
ENV PATH=/opt/postgres/bin:$PATH PGDATA=/var/lib/postgresql/data LANG=C.UTF-8
STOPSIGNAL SIGINT
USER postgres
ENTRYPOINT ["sh", "/usr/local/bin/postgres-entrypoint.sh"]

FROM localhost/lazy-debian:bookworm AS redis
RUN useradd --uid 999 --user-group redis
COPY redis /opt/redis
ENV PATH=/opt/redis/bin:$PATH
USER redis
# The official build has protected mode off.
ENTRYPOINT ["sh", "-c", "exec \"$@\" --protected-mode no", "sh"]

FROM localhost/lazy-debian:bookworm AS caddy
COPY caddy/bin/caddy /usr/local/bin/
ENV XDG_CONFIG_HOME=/config XDG_DATA_HOME=/data
CMD ["caddy", "run", "--config", "/etc/caddy/Caddyfile", "--adapter", "caddyfile"]
