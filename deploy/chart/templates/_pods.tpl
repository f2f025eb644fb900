{{/* What every pod has. It meets Pod Security's `restricted`. */}}
{{- define "agent-eval.pod" -}}
enableServiceLinks: false
# The pod's own first process then reaps orphans, which Node does not do.
shareProcessNamespace: true
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with .Values.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "agent-eval.container" -}}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
{{- end }}

{{/* A host is a pod that has the volume: the dashboard or a worker. This takes the root and the pod's `app` label. */}}
{{- define "agent-eval.hostPod" -}}
{{- $root := first . }}
{{- include "agent-eval.pod" $root }}
{{- if eq (index . 1) (include "agent-eval.runnerApp" $root) }}
serviceAccountName: agent-eval-runner
automountServiceAccountToken: true
{{- else }}
automountServiceAccountToken: false
{{- end }}
# A host that is stopped first removes the pods of its run.
terminationGracePeriodSeconds: 60
{{- if and $root.Values.queue.url (eq $root.Values.persistence.accessMode "ReadWriteOnce") }}
# The volume can be on one node only. Each host seeks the others, so one that restarts comes back to that node.
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: { agent-eval/host: "true" }
{{- end }}
{{- end }}

{{- define "agent-eval.hostContainer" -}}
image: {{ include "agent-eval.image" .Values.image | quote }}
{{ include "agent-eval.container" . }}
workingDir: /data
{{- end }}

{{- define "agent-eval.hostMounts" -}}
- { name: data, mountPath: /data }
- { name: tmp, mountPath: /tmp }
{{- end }}

{{- define "agent-eval.hostVolumes" -}}
- name: data
  persistentVolumeClaim: { claimName: {{ .Values.persistence.existingClaim | default "agent-eval-data" | quote }} }
- name: tmp
  emptyDir: { sizeLimit: 1Gi }
{{- end }}

{{- define "agent-eval.adminTokenEnv" -}}
- name: EVAL_GATEWAY_ADMIN_TOKEN
  valueFrom:
    secretKeyRef: { name: {{ include "agent-eval.adminSecret" . | quote }}, key: {{ quote .Values.gateway.adminToken.key }} }
{{- end }}

{{- define "agent-eval.hostEnv" -}}
{{- with .Values.queue.password.existingSecret }}
- name: TRUST_BOUNDARY_QUEUE_PASSWORD
  valueFrom:
    secretKeyRef: { name: {{ quote . }}, key: {{ quote $.Values.queue.password.key }} }
{{- end }}
{{- range $name, $value := .Values.config }}
- name: {{ quote $name }}
  {{- /* As JSON, a large number is not written with an exponent. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}
