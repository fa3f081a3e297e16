#!/bin/sh
# Makes the base images from Debian's and conda-forge's packages, under the official images' names.
# It replaces no image that is there. The arguments are added to each `podman build`.
set -eu
context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT
cp "$(dirname "$0")"/* "$context"
cd "$context"

missing=
for image in node-slim=node:22-bookworm-slim node=node:22-bookworm postgres=postgres:17 redis=redis:7.4 caddy=caddy:2.11; do
  podman image exists "docker.io/library/${image#*=}" || missing="$missing $image"
done
[ -n "$missing" ] || exit 0

if ! podman image exists localhost/lazy-debian:bookworm; then
  mmdebstrap --mode=unshare --variant=minbase bookworm - >debian.tar
  podman import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    debian.tar localhost/lazy-debian:bookworm
fi

for wanted in node:nodejs=22 postgres:postgresql=17 redis:redis-server=7.4 caddy:caddy=2.11; do
  micromamba create --yes --quiet --override-channels --channel conda-forge \
    --prefix "$context/${wanted%:*}" --relocate-prefix "/opt/${wanted%:*}" "${wanted#*:}"
done

for image in $missing; do
  podman build "$@" --target="${image%=*}" --tag="docker.io/library/${image#*=}" .
done
