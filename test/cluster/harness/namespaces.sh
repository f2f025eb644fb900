#!/usr/bin/env bash
# Runs a command, and a registry, in network, mount, pid, uts, ipc and cgroup namespaces of their own.
# There is no route in or out, and every process in them ends with the command.
set -euo pipefail
HARNESS=$(dirname "$(readlink -f "$0")")
. "$HARNESS/common.sh"
STATE=$TEST_CLUSTER_STATE
CONTROLLERS=(cpu cpuacct cpuset memory devices freezer blkio pids systemd unified)

clean_up() {
  local group
  for group in "${groups[@]}"; do wait_for find "$group" -depth -type d -delete; done
  rm -rf "$STATE"/{run,pid,ready}
}

make_namespaces() {
  exec 9>"$STATE/lock"
  flock --wait 5 9 || fail "The cluster tests of this checkout are already running."
  rm -rf "$STATE"/{run,logs}
  mkdir -p "$STATE"/run/{etc,etc-work,lib/{containers,registry},tmp,home} "$STATE"/{logs,images,registry}

  groups=()
  trap clean_up EXIT
  local controller key own group
  for controller in "${CONTROLLERS[@]}"; do
    case $controller in systemd) key=name=systemd ;; unified) key= ;; *) key=$controller ;; esac
    own=$(awk -F: -v key="$key" '$2 == key { print $3 }' /proc/self/cgroup)
    group=/sys/fs/cgroup/$controller${own%/}/test-cluster-$$
    mkdir "$group"
    groups+=("$group")
    if [ "$controller" = cpuset ]; then
      for file in cpus mems; do cat "$group/../cpuset.$file" >"$group/cpuset.$file"; done
    fi
  done

  (
    for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
    echo $BASHPID >"$STATE/pid"
    exec setpriv --pdeathsig KILL \
      unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc "$0" --inside "$@"
  ) <&0 &
  local child=$!
  trap 'kill -KILL $child' INT TERM HUP
  wait $child
}

mount_cgroups() {
  mount -t sysfs -o ro sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  local controller
  for controller in "${CONTROLLERS[@]}"; do
    mkdir "/sys/fs/cgroup/$controller"
    case $controller in
      systemd) mount -t cgroup -o none,name=systemd cgroup /sys/fs/cgroup/systemd ;;
      unified) mount -t cgroup2 cgroup2 /sys/fs/cgroup/unified ;;
      *) mount -t cgroup -o "$controller" cgroup "/sys/fs/cgroup/$controller" ;;
    esac
  done
}

mount_folders() {
  # These settings belong to the whole machine, so nothing in here may change them.
  for folder in vm kernel fs; do mount --bind -o ro /proc/sys/$folder /proc/sys/$folder; done
  mount -t overlay overlay -o "lowerdir=$TEST_CLUSTER_CACHE/deb/usr:/usr" /usr
  mount -t overlay overlay -o "lowerdir=$TEST_CLUSTER_CACHE/deb/etc:/etc,upperdir=$STATE/run/etc,workdir=$STATE/run/etc-work" /etc
  mount -t tmpfs tmpfs /dev/shm
  mount -t tmpfs tmpfs /run
  mount --bind "$STATE/run/lib" /var/lib
  mount --bind "$STATE/run/tmp" /var/tmp
  mount --bind "$STATE/logs" /var/log
  # Built layers outlast a run, because building the product's image from nothing takes minutes.
  mount --bind "$STATE/images" /var/lib/containers
  mount --bind "$STATE/registry" /var/lib/registry
  mount --make-rshared /
}

if [ "${1:-}" != --inside ]; then
  make_namespaces "$@"
  exit
fi

shift
[ $$ = 1 ] || fail "--inside is only for this script's own use."
exec 9>&-
mount_cgroups
mount_folders
ip link set lo up
hostname node1
touch /run/test-cluster

mkdir -p /etc/containers/registries.conf.d
printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' $REGISTRY >/etc/containers/registries.conf.d/test.conf
"${CLEAN_ENV[@]}" docker-registry serve "$HARNESS/registry.yml" >/var/log/registry.log 2>&1 &
wait_for "${CLEAN_ENV[@]}" curl --silent --fail $REGISTRY/v2/
# A run that was killed leaves its containers and volumes in the store that is kept.
"${CLEAN_ENV[@]}" sh -c 'podman rm --all --force; podman volume prune --force; podman image prune --force --filter until=24h' \
  >/var/log/prune.log 2>&1 || true
exec "${CLEAN_ENV[@]}" catatonit -- "$@"
