{{/* Takes the root, the Secret's name and its key. `lookup` finds the earlier token, so an upgrade keeps it. */}}
{{- define "agent-eval.token" }}
{{- $name := index . 1 }}
{{- $key := index . 2 }}
{{- $earlier := lookup "v1" "Secret" (first .).Release.Namespace $name | dig "data" $key "" }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "agent-eval.metadata" . | nindent 2 }}
data:
  {{ quote $key }}: {{ $earlier | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}

{{- if not .Values.gateway.adminToken.existingSecret }}
{{- include "agent-eval.token" (list . (include "agent-eval.adminSecret" .) .Values.gateway.adminToken.key) }}
{{- end }}
{{- if and .Values.dashboard.enabled (not .Values.dashboard.token.existingSecret) }}
{{- include "agent-eval.token" (list . (include "agent-eval.dashboardSecret" .) .Values.dashboard.token.key) }}
{{- end }}
