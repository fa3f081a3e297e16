# The default image of a container sandbox. Its base has Node, git, Python and a C compiler.
FROM docker.io/library/node:22-bookworm

# Agents take screenshots with the browser.
RUN apt-get update \
  && apt-get install -y --no-install-recommends git-lfs chromium-headless-shell fonts-liberation \
  && rm -rf /var/lib/apt/lists/*

# A ca.pem beside this file holds the certificates of a proxy that opens TLS. The pattern makes it optional.
# It is no build secret, because Docker's older builder has none.
COPY Dockerfile ca.pe[m] /usr/local/share/lazy-build/
ARG NODE_EXTRA_CA_CERTS=/usr/local/share/lazy-build/ca.pem

# A Linux worker mounts its own agent CLIs. A worker on another system names their npm packages here.
ARG AGENTS=""
RUN set -e; [ -n "$AGENTS" ] || exit 0; \
  npm install --prefix /lazy/agents --ignore-scripts --no-audit --no-fund $AGENTS; \
  mkdir /lazy/bin; cd /lazy/agents/node_modules; \
  ln -s "$PWD"/@anthropic-ai/claude-code-linux-*64/claude /lazy/bin/claude; \
  ln -s "$PWD"/@openai/codex-linux-*/vendor/*-linux-musl /lazy/codex; \
  /lazy/bin/claude --version; /lazy/codex/bin/codex --version; \
  rm -rf /root/.npm

# The same for mise, without which tasks still run.
ARG MISE=""
RUN [ -n "$MISE" ] || exit 0; \
  npm install --prefix /lazy/mise --ignore-scripts --no-audit --no-fund $MISE \
  && ln -s /lazy/mise/node_modules/@jdxcode/mise-linux-*/bin/mise /lazy/bin/mise; \
  rm -rf /root/.npm
