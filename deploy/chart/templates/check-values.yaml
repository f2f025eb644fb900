{{- /* These are not in values.schema.json, whose errors repeat the value, which here is a secret. */}}
{{- if regexMatch "^rediss?://[^/]*:[^/]*@|[?&]password=" .Values.queue.url }}
{{- fail "queue.url holds a password, which every pod's arguments would show. Put it in queue.password.existingSecret." }}
{{- end }}
{{- range $name, $value := dict "EVAL_GATEWAY_ADMIN_TOKEN" "gateway.adminToken" "TRUST_BOUNDARY_UI_TOKEN" "dashboard.token" "TRUST_BOUNDARY_QUEUE_PASSWORD" "queue.password" }}
{{- if hasKey $.Values.config $name }}
{{- fail (printf "config.%s is a secret. Put it in a Secret, and name that in %s.existingSecret." $name $value) }}
{{- end }}
{{- end }}
