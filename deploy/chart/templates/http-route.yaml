{{- if .Values.httpRoute.enabled }}
{{- if not .Values.dashboard.enabled }}
{{- fail "The HTTPRoute leads to the dashboard. Set dashboard.enabled=true, or httpRoute.enabled=false." }}
{{- end }}
{{- if not .Values.httpRoute.parentRefs }}
{{- fail "The HTTPRoute needs a Gateway. Name one that ends TLS in httpRoute.parentRefs." }}
{{- end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{- include "agent-eval.metadata" (list . "agent-eval-dashboard") | nindent 2 }}
spec:
  parentRefs: {{- toYaml .Values.httpRoute.parentRefs | nindent 4 }}
  {{- with .Values.httpRoute.hostnames }}
  hostnames: {{- toYaml . | nindent 4 }}
  {{- end }}
  rules:
    - backendRefs:
        - { name: agent-eval-dashboard, port: {{ .Values.dashboard.service.port }} }
{{- end }}
