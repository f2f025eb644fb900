{{/* Names are fixed, because the runner finds objects by name. So a namespace holds one release. */}}

{{- define "agent-eval.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Each takes the root and a name. */}}
{{- define "agent-eval.metadata" -}}
name: {{ index . 1 }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "agent-eval.labels" (first .) | nindent 2 }}
{{- end }}

{{- define "agent-eval.runsMetadata" -}}
name: {{ index . 1 }}
namespace: {{ (first .).Values.runs.namespace | quote }}
labels: {{- include "agent-eval.labels" (first .) | nindent 2 }}
{{- end }}

{{- define "agent-eval.image" -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ required "Set image.tag or image.digest." .tag }}{{ end }}
{{- end }}

{{/* The main image's digest says nothing of another repository or tag, so the gateway's own never takes it. */}}
{{- define "agent-eval.gatewayImage" -}}
{{- $own := .Values.gateway.image }}
{{- $image := .Values.image }}
{{- if or $own.repository $own.tag $own.digest }}
{{- $image = dict "repository" ($own.repository | default $image.repository) "tag" ($own.tag | default $image.tag) "digest" $own.digest }}
{{- end }}
{{- include "agent-eval.image" $image }}
{{- end }}

{{- define "agent-eval.adminSecret" -}}
{{ .Values.gateway.adminToken.existingSecret | default "gateway-admin" }}
{{- end }}

{{- define "agent-eval.dashboardSecret" -}}
{{ .Values.dashboard.token.existingSecret | default "agent-eval-dashboard" }}
{{- end }}

{{/* The `app` label of the pods that make runs. */}}
{{- define "agent-eval.runnerApp" -}}
agent-eval-{{ if .Values.queue.url }}worker{{ else }}dashboard{{ end }}
{{- end }}

{{- define "agent-eval.policyFiles" -}}
{{- if .Values.policy.files }}
{{- if not (hasKey .Values.policy.files "trust-boundary.yaml") }}
{{- fail "policy.files needs trust-boundary.yaml. Add: --set-file 'policy.files.trust-boundary\\.yaml=PATH'" }}
{{- end }}
{{- toYaml .Values.policy.files }}
{{- else }}
{{- (.Files.Glob "example/*").AsConfig }}
{{- end }}
{{- end }}
