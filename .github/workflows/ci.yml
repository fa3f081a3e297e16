name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # The tests install Gitea, Caddy and actionlint with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      # In Debian, whose packages the tests install. docs/self-hosting.md explains the three options.
      - name: Run every check
        run: |
          docker run --rm --init --env CI --shm-size 1g \
            --security-opt seccomp=unconfined \
            --security-opt apparmor=unconfined \
            --security-opt systempaths=unconfined \
            --volume "$(command -v micromamba):/usr/local/bin/micromamba:ro" \
            --volume "$PWD:/checkout:ro" \
            node:20-bookworm \
            bash -c 'npm install --global npm@11 && cp -r /checkout /src && /src/.ci/run'
