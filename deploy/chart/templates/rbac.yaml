{{- define "agent-eval.binding" -}}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ index . 1 }} }
subjects:
  - { kind: ServiceAccount, name: agent-eval-runner, namespace: {{ (first .).Release.Namespace | quote }} }
{{- end }}

{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-runner") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "agent-eval.runsMetadata" (list . "agent-eval-runner") | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [""], resources: [pods/portforward], verbs: [create, get] }
  - { apiGroups: [""], resources: [configmaps], resourceNames: [agent-eval-runner], verbs: [get] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "agent-eval.runsMetadata" (list . "agent-eval-runner") | nindent 2 }}
{{ include "agent-eval.binding" (list . "agent-eval-runner") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-find-gateway") | nindent 2 }}
rules:
  - { apiGroups: [""], resources: [services], resourceNames: [agent-eval-gateway], verbs: [get] }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-find-gateway") | nindent 2 }}
{{ include "agent-eval.binding" (list . "agent-eval-find-gateway") }}
{{- end }}
