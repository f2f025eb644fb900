#!/usr/bin/env bash
# The entry of `npm run test:cluster`. ../README.md gives its options.
set -euo pipefail
HARNESS=$(dirname "$(readlink -f "$0")")
ROOT=$(readlink -f "$HARNESS/../../..")
export TEST_CLUSTER_CACHE=${TEST_CLUSTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trust-boundary-eval/cluster}
export TEST_CLUSTER_STATE=$TEST_CLUSTER_CACHE/checkouts/$(basename "$ROOT")-$(sha256sum <<<"$ROOT" | cut -c1-8)
# shellcheck source=common.sh
. "$HARNESS/common.sh"

[ "$(id -u)" = 0 ] || fail "The cluster tests make namespaces and cgroups. Run them as root, on Debian 12."
[ -d /sys/fs/cgroup/memory ] && [ -d /sys/fs/cgroup/unified ] ||
  fail "The cluster tests need cgroup v1. Boot with systemd.unified_cgroup_hierarchy=0."
mkdir -p "$TEST_CLUSTER_STATE"

# The lock is held for as long as the namespaces exist, so a stale pid is never believed.
is_up() { ! flock --nonblock --shared "$TEST_CLUSTER_STATE/lock" true; }
init_pid() { pgrep --parent "$(cat "$TEST_CLUSTER_STATE/pid")"; }

enter() {
  local pid controller path
  pid=$(init_pid)
  while IFS=: read -r _ controller path; do
    controller=${controller#name=}
    if [[ $path == */test-cluster-* ]]; then echo $$ >"/sys/fs/cgroup/${controller:-unified}$path/cgroup.procs"; fi
  done <"/proc/$pid/cgroup"
  exec nsenter --target "$pid" --net --mount --pid --uts --ipc --cgroup --wdns="$PWD" "${CLEAN_ENV[@]}" "$@"
}

run_inside() {
  if is_up; then enter "$@"; fi
  "$HARNESS/setup.sh"
  exec "$HARNESS/namespaces.sh" "$@"
}

case ${1:-} in
  --up)
    is_up && exit
    "$HARNESS/setup.sh"
    rm -f "$TEST_CLUSTER_STATE/ready"
    # shellcheck disable=SC2016
    setsid "$HARNESS/namespaces.sh" sh -c 'touch "$TEST_CLUSTER_STATE/ready"; exec sleep infinity' \
      </dev/null >"$TEST_CLUSTER_STATE/up.log" 2>&1 &
    wait_for test -e "$TEST_CLUSTER_STATE/ready" || fail "$(cat "$TEST_CLUSTER_STATE/up.log")"
    ;;
  --down | --clean)
    if is_up; then kill "$(init_pid)"; fi
    flock "$TEST_CLUSTER_STATE/lock" true
    if [ "$1" = --clean ]; then rm -rf "$TEST_CLUSTER_STATE"; fi
    ;;
  --exec) run_inside "${@:2}" ;;
  *)
    cd "$ROOT"
    run_inside node node_modules/vitest/vitest.mjs run --project cluster "$@"
    ;;
esac
