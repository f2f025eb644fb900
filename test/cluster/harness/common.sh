# shellcheck shell=bash
REGISTRY=127.0.0.1:5001

# No proxy, kubeconfig or engine of the developer's may be used by a test, so the environment is made anew.
CLEAN_ENV=(
  env -i
  "PATH=$TEST_CLUSTER_CACHE/k8s/bin:$(dirname "$(readlink -f "$(command -v node)")"):/usr/sbin:/usr/bin"
  "HOME=$TEST_CLUSTER_STATE/run/home"
  KUBECONFIG=/var/lib/cluster/kubeconfig
  "TEST_CLUSTER_CACHE=$TEST_CLUSTER_CACHE"
  "TEST_CLUSTER_STATE=$TEST_CLUSTER_STATE"
  ${TERM:+"TERM=$TERM"} ${CI:+"CI=$CI"} ${NO_COLOR:+"NO_COLOR=$NO_COLOR"}
)

fail() {
  echo "$*" >&2
  exit 1
}

wait_for() {
  local end=$((SECONDS + 240))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > end)); then
      echo "Gave up waiting for: $*. The logs are in $TEST_CLUSTER_STATE/logs." >&2
      return 1
    fi
    sleep 0.5
  done
}

require_namespaces() {
  [ -e /run/test-cluster ] || fail "This changes the network and the mounts. Run it by: npm run test:cluster -- --exec $0"
}
