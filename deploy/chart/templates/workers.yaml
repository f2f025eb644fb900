{{- if .Values.queue.url }}
{{- if not .Values.dashboard.enabled }}
{{- fail "The workers serve the dashboard's runs. Set dashboard.enabled=true, or leave out queue.url." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-worker") | nindent 2 }}
spec:
  replicas: {{ .Values.queue.replicas }}
  # Two versions never write to the volume at once.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: agent-eval-worker }
  template:
    metadata:
      labels:
        app: agent-eval-worker
        agent-eval/host: "true"
        {{- include "agent-eval.labels" . | nindent 8 }}
    spec:
      {{- include "agent-eval.hostPod" (list . "agent-eval-worker") | nindent 6 }}
      containers:
        - name: worker
          {{- include "agent-eval.hostContainer" . | nindent 10 }}
          args:
            - agents
            - worker
            - --data=/data/.trust-boundary
            - {{ printf "--queue=%s" .Values.queue.url | quote }}
          env:
            {{- include "agent-eval.adminTokenEnv" . | nindent 12 }}
            {{- include "agent-eval.hostEnv" . | trim | nindent 12 }}
          volumeMounts: {{- include "agent-eval.hostMounts" . | nindent 12 }}
          resources: {{- toYaml .Values.queue.resources | nindent 12 }}
      volumes: {{- include "agent-eval.hostVolumes" . | nindent 8 }}
{{- end }}
