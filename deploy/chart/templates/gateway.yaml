apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-gateway") | nindent 2 }}
spec:
  # Its runs are in memory, so there may never be two.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: agent-eval-gateway }
  template:
    metadata:
      labels:
        app: agent-eval-gateway
        {{- include "agent-eval.labels" . | nindent 8 }}
    spec:
      {{- include "agent-eval.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: gateway
          image: {{ include "agent-eval.gatewayImage" . | quote }}
          {{- include "agent-eval.container" . | nindent 10 }}
          args:
            - gateway
            - --host=0.0.0.0
            - --port=9000
            - --max-calls={{ int64 .Values.gateway.maxCalls }}
            - --max-request-bytes={{ int64 .Values.gateway.maxRequestBytes }}
            {{- if .Values.gateway.requireGrant }}
            - --require-grant
            {{- end }}
          env: {{- include "agent-eval.adminTokenEnv" . | nindent 12 }}
          ports:
            - { name: http, containerPort: 9000 }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 60 }
          readinessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          resources: {{- toYaml .Values.gateway.resources | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-gateway") | nindent 2 }}
spec:
  selector: { app: agent-eval-gateway }
  ports:
    - { name: http, port: 9000, targetPort: 9000 }
