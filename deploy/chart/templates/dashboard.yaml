{{- if .Values.dashboard.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-dashboard") | nindent 2 }}
spec:
  # A dashboard locks its data folder, so the old one has to end before the new one starts.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: agent-eval-dashboard }
  template:
    metadata:
      labels:
        app: agent-eval-dashboard
        agent-eval/host: "true"
        {{- include "agent-eval.labels" . | nindent 8 }}
      {{- if .Values.policy.overwrite }}
      annotations:
        checksum/policy: {{ include "agent-eval.policyFiles" . | sha256sum | quote }}
      {{- end }}
    spec:
      {{- include "agent-eval.hostPod" (list . "agent-eval-dashboard") | nindent 6 }}
      initContainers:
        - name: copy-policy
          {{- include "agent-eval.hostContainer" . | nindent 10 }}
          command:
            - sh
            - -ec
            # The config is put in place last, so a copy that is cut short is made again.
            - |
              {{- if not .Values.policy.overwrite }}
              if [ -e trust-boundary.yaml ]; then exit 0; fi
              {{- end }}
              for file in /policy/*; do
                name=${file##*/}
                if [ "$name" != trust-boundary.yaml ]; then cat "$file" >"$name"; fi
              done
              cat /policy/trust-boundary.yaml >trust-boundary.partial
              mv trust-boundary.partial trust-boundary.yaml
          volumeMounts:
            {{- include "agent-eval.hostMounts" . | nindent 12 }}
            - { name: policy, mountPath: /policy, readOnly: true }
          resources: {{- toYaml .Values.dashboard.resources | nindent 12 }}
      containers:
        - name: dashboard
          {{- include "agent-eval.hostContainer" . | nindent 10 }}
          args:
            - ui
            - --host=0.0.0.0
            - --port=8080
            - --data=/data/.trust-boundary
            - --runner=kubernetes
            - --namespace={{ .Values.runs.namespace }}
            {{- with .Values.queue.url }}
            - {{ printf "--queue=%s" . | quote }}
            {{- end }}
          env:
            - name: TRUST_BOUNDARY_UI_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ include "agent-eval.dashboardSecret" . | quote }}, key: {{ quote .Values.dashboard.token.key }} }
            {{- if not .Values.queue.url }}
            {{- include "agent-eval.adminTokenEnv" . | nindent 12 }}
            {{- end }}
            {{- include "agent-eval.hostEnv" . | trim | nindent 12 }}
          {{- with .Values.secrets.existingSecret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
          # Every route needs the token, so the probes only connect.
          startupProbe: { tcpSocket: { port: http }, periodSeconds: 2, failureThreshold: 90 }
          readinessProbe: { tcpSocket: { port: http } }
          volumeMounts: {{- include "agent-eval.hostMounts" . | nindent 12 }}
          resources: {{- toYaml .Values.dashboard.resources | nindent 12 }}
      volumes:
        {{- include "agent-eval.hostVolumes" . | nindent 8 }}
        - name: policy
          configMap: { name: agent-eval-policy }
---
apiVersion: v1
kind: Service
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-dashboard") | nindent 2 }}
spec:
  type: {{ .Values.dashboard.service.type }}
  selector: { app: agent-eval-dashboard }
  ports:
    - { name: http, port: {{ .Values.dashboard.service.port }}, targetPort: http }
{{- end }}
