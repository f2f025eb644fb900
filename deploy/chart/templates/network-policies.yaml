# An agent is given the gateway's IP address, so it needs no DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agent-eval.runsMetadata" (list . "sandbox-isolation") | nindent 2 }}
spec:
  podSelector:
    matchLabels: { agent-eval/sandbox: "true" }
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ quote .Release.Namespace }} }
          podSelector:
            matchLabels: { app: agent-eval-gateway }
      ports:
        - { protocol: TCP, port: 9000 }
---
# The listener of the proof admits anyone, so that only the policy above stands between it and a sandbox. The control
# can reach it even where the namespace denies all by default.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agent-eval.runsMetadata" (list . "isolation-proof") | nindent 2 }}
spec:
  podSelector:
    matchExpressions:
      - { key: agent-eval/role, operator: In, values: [listener, control] }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - { protocol: TCP, port: 7707 }
        - { protocol: UDP, port: 7707 }
  egress:
    - to:
        - podSelector:
            matchLabels: { agent-eval/role: listener }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels: { app: agent-eval-gateway }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ quote .Values.runs.namespace }} }
          podSelector:
            matchLabels: { agent-eval/sandbox: "true" }
        - podSelector:
            matchLabels: { app: {{ include "agent-eval.runnerApp" . }} }
      ports:
        - { protocol: TCP, port: 9000 }
{{- if .Values.dashboard.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-dashboard") | nindent 2 }}
spec:
  podSelector:
    matchLabels: { app: agent-eval-dashboard }
  policyTypes: [Ingress]
  ingress:
    - from:
        {{- with .Values.dashboard.allowFrom }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - namespaceSelector: {}
          podSelector:
            matchExpressions:
              - { key: agent-eval/sandbox, operator: DoesNotExist }
        {{- end }}
      ports:
        - { protocol: TCP, port: 8080 }
{{- end }}
{{- if .Values.queue.url }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-worker") | nindent 2 }}
spec:
  podSelector:
    matchLabels: { app: agent-eval-worker }
  policyTypes: [Ingress]
{{- end }}
