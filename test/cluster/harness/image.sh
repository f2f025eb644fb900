#!/usr/bin/env bash
# Builds an image, pushes it, and prints its reference by digest.
# Usage: image.sh node | python | pause | redis | product | reference-agent | folder DIR
# No published image can be pulled in here, so the bases are made of this machine's own programs.
set -euo pipefail
HARNESS=$(dirname "$(readlink -f "$0")")
ROOT=$(readlink -f "$HARNESS/../../..")
. "$HARNESS/common.sh"
require_namespaces
work=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$work"' EXIT
files=$work/files

add_libraries() { { ldd "$@" || true; } | awk '/^\t/' | grep -o '/[^ ]*' | sort -u | xargs cp -L --parents -t "$files"; }

add_program() {
  cp -L "$1" "$files/usr/bin/"
  add_libraries "$1"
}

add_node() {
  add_program "$(command -v node)"
  cp -a "$(dirname "$(readlink -f "$(command -v npm)")")/.." "$files/usr/lib/npm"
  ln -s ../lib/npm/bin/npm-cli.js "$files/usr/bin/npm"
  # The bundler's native modules link to these.
  cp -L --parents -t "$files" /lib/"$(uname -m)"-linux-gnu/lib{dl.so.2,rt.so.1,pthread.so.0,util.so.1}
}

add_python() {
  add_program /usr/bin/python3
  local library
  library=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
  tar -c --exclude='config-*' --exclude=test -C / "${library#/}" | tar -x -C "$files"
  add_libraries "$library"/lib-dynload/*.so
}

add_redis() { add_program /usr/bin/redis-server; }

# Makes localhost/NAME-base from busybox and what add_NAME adds, unless it is there.
make_base() {
  podman image exists "localhost/$1-base" && return
  mkdir -p "$files"/{usr/{bin,lib},etc,tmp}
  chmod 1777 "$files/tmp"
  ln -s usr/bin "$files/bin"
  cp /usr/bin/busybox "$files/usr/bin/"
  for name in $(busybox --list); do [ -e "$files/usr/bin/$name" ] || ln -s busybox "$files/usr/bin/$name"; done
  "add_$1"
  local settings=(--change 'ENV PATH=/usr/bin')
  if [ "$1" = node ]; then
    settings+=(--change 'ENV npm_config_offline=true' --change 'ENV npm_config_cache=/npm-cache')
    settings+=(--change "ENV npm_config_registry=$(cat "$TEST_CLUSTER_CACHE/npm/registry")")
  fi
  tar -c -C "$files" . | podman import --quiet "${settings[@]}" - "localhost/$1-base" >&2
}

build() { podman build --pull=never --network none --format docker --layers --tag "$image" "$@" >&2; }

image=$REGISTRY/$1:test
case $1 in
  node | python | redis)
    make_base "$1"
    podman tag "localhost/$1-base" "$image"
    ;;
  pause)
    cp /usr/bin/catatonit "$work/pause"
    printf 'FROM scratch\nCOPY pause /pause\nUSER 65535\nENTRYPOINT ["/pause", "-P"]\n' >"$work/Dockerfile"
    build "$work"
    ;;
  product)
    make_base node
    build --build-arg BASE=localhost/node-base --volume "$TEST_CLUSTER_CACHE/npm:/npm-cache" --file "$ROOT/deploy/Dockerfile" "$ROOT"
    ;;
  reference-agent)
    make_base python
    build --build-arg BASE=localhost/python-base --file "$ROOT/deploy/reference-agent/Dockerfile" "$ROOT"
    ;;
  folder)
    make_base node
    image=$REGISTRY/test-agent:${work##*.}
    build --build-arg BASE=localhost/node-base "$2"
    ;;
  *) fail "There is no image named $1." ;;
esac

podman push --quiet --digestfile "$work/digest" "$image" >&2
# With its tag gone, a test's own image is pruned by a later run.
if [ "$1" = folder ]; then podman untag "$image" "$image"; fi
echo "${image%:*}@$(cat "$work/digest")"
