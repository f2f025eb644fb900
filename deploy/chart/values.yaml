# The image of deploy/Dockerfile. None is published, so build it and push it to a registry of your own.
image:
  repository: trust-boundary-eval
  tag: local
  # A digest, such as sha256:0123..., is used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# The names of Secrets in the release's namespace.
imagePullSecrets: []

# Variables for the dashboard and the workers that are not secret, such as LANGFUSE_BASE_URL.
config: {}
secrets:
  # A Secret whose keys, such as OPENAI_API_KEY and LANGFUSE_SECRET_KEY, become variables of the dashboard alone.
  existingSecret: ""

policy:
  # The policy and cases, by file name. One must be trust-boundary.yaml. With none, the chart's example/ is used.
  files: {}
  # The files are copied to the volume once, and are then the dashboard's to edit. With this, each start copies them again.
  overwrite: false

dashboard:
  # Without it there is no volume and no service account, and runs are made by `trust-boundary agents run`.
  enabled: true
  token:
    # By default the chart makes a token, in the Secret agent-eval-dashboard, and keeps it through upgrades.
    existingSecret: ""
    key: token
  service:
    type: ClusterIP
    port: 80
  # NetworkPolicy peers that may reach the dashboard. With none, every pod may but an agent's. A load balancer needs an ipBlock.
  allowFrom: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { cpu: "1", memory: 1Gi }

persistence:
  existingClaim: ""
  # With none, the cluster's default class is used.
  storageClass: ""
  size: 5Gi
  # With ReadWriteOnce, the dashboard and the workers are kept on one node. Set this for an existing claim too.
  accessMode: ReadWriteOnce

gateway:
  # With none of these set, the gateway runs the image above.
  image:
    repository: ""
    tag: ""
    digest: ""
  adminToken:
    # By default the chart makes a token, in the Secret gateway-admin, and keeps it through upgrades.
    existingSecret: ""
    key: token
  # Refuses a call to a high tool that the guard has not allowed.
  requireGrant: false
  maxCalls: 20
  maxRequestBytes: 65536
  resources:
    requests: { cpu: 50m, memory: 128Mi }
    limits: { cpu: 500m, memory: 512Mi }

queue:
  # A Redis of your own, such as redis://redis.example.svc:6379. Without one, the dashboard makes the runs itself.
  url: ""
  password:
    existingSecret: ""
    key: password
  # The number of workers.
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { cpu: "1", memory: 1Gi }

runs:
  # Where the agents' pods run. Whoever can make a pod in a namespace can read its Secrets, so keep it apart.
  namespace: agent-eval-runs
  # If you make it yourself, label it pod-security.kubernetes.io/enforce=restricted.
  createNamespace: true
  # A trusted image with Node, for the proof of isolation. By default, the image above.
  helperImage: ""
  # The names of Secrets in that namespace, for the agents' images and the helper image.
  imagePullSecrets: []
  # A runtime that keeps agents off the node's kernel. Port-forwarding must work with it, since that is how a run reaches its agent.
  runtimeClassName: ""
  # To keep the agents on nodes of their own.
  nodeSelector: {}
  tolerations: []
  # A run takes up to 3 pods, 2.75 cores and 2336Mi: the agent with its monitor, and briefly the two small pods of the proof.
  quota:
    pods: 10
    limits.cpu: "4"
    limits.memory: 6Gi

httpRoute:
  enabled: false
  hostnames: []
  parentRefs: []

# Where the dashboard, the gateway and the workers run.
nodeSelector: {}
tolerations: []
