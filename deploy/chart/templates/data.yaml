{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-policy") | nindent 2 }}
data: {{- include "agent-eval.policyFiles" . | nindent 2 }}
{{- if not .Values.persistence.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "agent-eval.metadata" (list . "agent-eval-data") | nindent 2 }}
  # The registered agents and their runs outlast `helm uninstall`.
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [{{ .Values.persistence.accessMode }}]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .Values.persistence.size }} }
{{- end }}
{{- end }}
