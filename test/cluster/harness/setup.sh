#!/usr/bin/env bash
# Unpacks the programs into the cache, and installs nothing on the machine. It is the only step that uses the network.
set -euo pipefail
HARNESS=$(dirname "$(readlink -f "$0")")
ROOT=$(readlink -f "$HARNESS/../../..")
. "$HARNESS/common.sh"
cd "$TEST_CLUSTER_CACHE"
exec 9>setup.lock
flock 9

if [ ! -x k8s/bin/kubelet ]; then
  command -v micromamba >/dev/null || fail "Install micromamba, which fetches Kubernetes, helm and compose."
  echo "Fetching Kubernetes, helm and compose into $PWD" >&2
  micromamba create --yes --quiet --prefix "$PWD/k8s" --channel conda-forge \
    kubernetes-helm kubernetes-{server,node,client}=1.34 etcd docker-compose >&2
fi

if [ ! -d deb ]; then
  echo "Fetching podman, containerd and a registry into $PWD" >&2
  rm -rf debs deb.partial
  mkdir -p debs/partial deb.partial/usr
  apt-get update -qq
  apt-get install --yes -qq --download-only --reinstall --no-install-recommends -o Dir::Cache::archives="$PWD/debs" \
    podman buildah skopeo docker-registry containerd runc crun containernetworking-plugins iptables nftables conntrack \
    busybox-static catatonit iproute2 redis-server redis-tools >&2
  for package in debs/*.deb; do
    case $package in */login_* | */passwd_*) ;; *) dpkg --extract "$package" deb.partial ;; esac
  done
  # Only /usr and /etc are laid over the machine's own.
  for folder in bin sbin lib; do
    if [ -d deb.partial/$folder ]; then cp -a --remove-destination deb.partial/$folder deb.partial/usr/; fi
  done
  for name in ip{,6}tables{,-save,-restore}; do ln -sf xtables-nft-multi "deb.partial/usr/sbin/$name"; done
  mv deb.partial deb
  rm -rf debs
fi

# An image is built with no network, so `npm ci` in the Dockerfile needs a cache that an `npm ci` has filled.
filled=npm/filled-$(sha256sum <"$ROOT/package-lock.json" | cut -c1-16)
if [ ! -e "$filled" ]; then
  echo "Filling npm's cache for the image's build" >&2
  rm -rf npm.partial
  mkdir npm.partial
  (cd "$ROOT" && cp --parents package.json package-lock.json packages/*/package.json "$TEST_CLUSTER_CACHE/npm.partial")
  (cd npm.partial && npm ci --cache "$TEST_CLUSTER_CACHE/npm" --prefer-offline --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  rm -rf npm.partial
  npm config get registry >npm/registry
  touch "$filled"
fi
