#!/usr/bin/env bash
# Starts one-node Kubernetes, unless it is up. It ends with the namespaces. It has no DNS, and ignores NetworkPolicy.
# The kubelet takes anonymous requests, which is safe only because these namespaces have no way in.
set -euo pipefail
HARNESS=$(dirname "$(readlink -f "$0")")
. "$HARNESS/common.sh"
require_namespaces
DIR=/var/lib/cluster
NODE_IP=10.200.0.1
SERVICES=10.96.0.0/24
PODS=10.244.0.0/24

exec 9>/run/cluster.lock
flock 9
[ -e $DIR/ready ] && exit
[ ! -e $DIR ] || fail "The cluster failed to start earlier. The logs are in $TEST_CLUSTER_STATE/logs."
mkdir -p $DIR/net.d
cd $DIR

start() { setsid "$@" </dev/null >"/var/log/$1.log" 2>&1 9>&- & }

ip link add node0 type bridge
ip addr add $NODE_IP/24 dev node0
ip link set node0 up
ip route add $SERVICES dev node0
sysctl -qw net.ipv4.ip_forward=1
: >resolv.conf

openssl genrsa -out accounts.key 2048 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens.csv
cat >"$KUBECONFIG" <<E
apiVersion: v1
kind: Config
clusters: [{ name: test, cluster: { server: "https://$NODE_IP:6443", certificate-authority: $DIR/certs/apiserver.crt } }]
users: [{ name: admin, user: { token: "$token" } }]
contexts: [{ name: test, context: { cluster: test, user: admin } }]
current-context: test
E
chmod 600 "$KUBECONFIG"

start etcd --data-dir /run/etcd --listen-client-urls http://127.0.0.1:2379 \
  --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380
start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=$DIR/certs --advertise-address=$NODE_IP \
  --secure-port=6443 --service-cluster-ip-range=$SERVICES --token-auth-file=tokens.csv --authorization-mode=RBAC \
  --kubelet-preferred-address-types=InternalIP --service-account-key-file=accounts.key \
  --service-account-signing-key-file=accounts.key --service-account-issuer=https://kubernetes.default.svc

cat >net.d/10-pods.conflist <<E
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/ipam",
  "subnet": "$PODS", "routes": [{"dst": "$SERVICES"}, {"dst": "10.200.0.0/24"}]}}]}
E
cat >containerd.toml <<E
version = 2
root = "$DIR/containerd"
[plugins."io.containerd.internal.v1.opt"]
  path = "$DIR/opt"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$REGISTRY/pause:test"
  restrict_oom_score_adj = true
  disable_apparmor = true
  [plugins."io.containerd.grpc.v1.cri".cni]
    bin_dir = "/usr/lib/cni"
    conf_dir = "$DIR/net.d"
E
start containerd --config containerd.toml
"$HARNESS/image.sh" pause >/var/log/pause.log 2>&1 9>&-

wait_for kubectl get --raw /readyz
start kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
  --service-account-private-key-file=accounts.key --root-ca-file=certs/apiserver.crt
start kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0

cat >kubelet.yaml <<E
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupDriver: cgroupfs
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: 20000
resolvConf: $DIR/resolv.conf
evictionHard: { memory.available: 100Mi }
imageGCHighThresholdPercent: 100
E
# The kubelet would change these three for the whole machine, so it is shown private files with the values it wants.
for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
  file=$(mktemp -p /run)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done
wait_for test -S /run/containerd/containerd.sock
start kubelet --config=kubelet.yaml --kubeconfig="$KUBECONFIG" --root-dir=$DIR/kubelet --cert-dir=$DIR/kubelet-pki --node-ip=$NODE_IP
start kube-proxy --kubeconfig="$KUBECONFIG" --proxy-mode=nftables --cluster-cidr=$PODS --conntrack-max-per-core=0 --oom-score-adj=0

wait_for kubectl wait --for=condition=Ready node/node1 --timeout=1s
wait_for kubectl get serviceaccount default
touch ready
