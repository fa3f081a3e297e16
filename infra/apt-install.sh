#!/bin/sh
# Installs Debian packages for their programs alone: no service is started, and no default cluster is made.
set -u
export DEBIAN_FRONTEND=noninteractive
policy=/usr/sbin/policy-rc.d
clusters=/etc/postgresql-common/createcluster.d
temporary=
trap 'rm -f $temporary' EXIT
trap 'exit 1' INT TERM HUP

if [ ! -e $policy ]; then
  temporary=$policy
  printf '#!/bin/sh\nexit 101\n' >$policy && chmod 755 $policy
fi
case "$*" in *postgresql*)
  temporary="$temporary $clusters/lazy.conf"
  mkdir -p $clusters && echo 'create_main_cluster = false' >$clusters/lazy.conf
esac

# One unreachable source must not stop the others from being used.
apt-get update -qq
status=0
for package; do
  apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$package" >/dev/null || status=1
  if [ "$package" = redis-server ]; then systemctl disable redis-server >/dev/null 2>&1; fi
done
exit $status
