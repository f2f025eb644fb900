{{- if and .Values.runs.createNamespace (ne .Values.runs.namespace .Release.Namespace) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .Values.runs.namespace }}
  labels:
    pod-security.kubernetes.io/enforce: restricted
    {{- include "agent-eval.labels" . | nindent 4 }}
---
{{- end }}
apiVersion: v1
kind: ResourceQuota
metadata: {{- include "agent-eval.runsMetadata" (list . "agent-eval-runs") | nindent 2 }}
spec:
  hard: {{- toYaml .Values.runs.quota | nindent 4 }}
---
# The runner reads this, both in the cluster and on a developer's machine.
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agent-eval.runsMetadata" (list . "agent-eval-runner") | nindent 2 }}
data:
  placement: {{ pick .Values.runs "nodeSelector" "tolerations" | toJson | quote }}
  gatewayNamespace: {{ quote .Release.Namespace }}
  gatewayService: agent-eval-gateway
  adminSecret: {{ include "agent-eval.adminSecret" . | quote }}
  adminSecretKey: {{ quote .Values.gateway.adminToken.key }}
  helperImage: {{ .Values.runs.helperImage | default (include "agent-eval.image" .Values.image) | quote }}
  {{- with .Values.runs.imagePullSecrets }}
  imagePullSecrets: {{ join "," . | quote }}
  {{- end }}
  {{- with .Values.runs.runtimeClassName }}
  runtimeClassName: {{ quote . }}
  {{- end }}
