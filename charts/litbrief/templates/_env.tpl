{{/* A component's variables. Of the chart's own secrets, each gets only those that it uses. */}}
{{- define "litbrief.env" -}}
{{- $ := first . }}
{{- $component := last . }}
{{- $v := $.Values }}
{{- $secret := include "litbrief.secret" $ }}
{{- $plain := dict }}
{{- $hidden := dict }}

{{- if has $component (list "gateway" "retriever" "feedback" "migrate") }}
  {{- if $v.postgresql.bundled }}
- name: PGPASSWORD
  valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: database-password}}
    {{- $_ := set $plain "database_url" (printf "postgresql://litbrief@%s/litbrief" (include "litbrief.host" (list $ "postgresql"))) }}
  {{- else }}
    {{- $name := required "set postgresql.existingSecret, or postgresql.bundled for a trial" $v.postgresql.existingSecret }}
    {{- $_ := set $hidden "database_url" (dict "name" $name "key" $v.postgresql.key) }}
  {{- end }}
{{- end }}

{{- if eq $component "gateway" }}
  {{- range list "intake" "retriever" "writer" "feedback" }}
    {{- $_ := set $plain (print . "_address") (printf "dns:///%s:50051" (include "litbrief.host" (list $ .))) }}
  {{- end }}
  {{- $_ := set $plain "http_port" 8080 }}
  {{- with $v.expose.host }}{{ $_ := set $plain "public_url" (print "https://" .) }}{{ end }}
  {{- $_ := set $hidden "admin_key" (dict "name" $secret "key" "admin-key") }}

{{- else if eq $component "retriever" }}
  {{- $bundled := printf "http://%s:9200" (include "litbrief.host" (list $ "opensearch")) }}
  {{- $url := ternary $bundled $v.opensearch.url $v.opensearch.bundled }}
  {{- $_ := set $plain "opensearch_url" (required "set opensearch.url, or opensearch.bundled for a trial" $url) }}

{{- else if eq $component "writer" }}
  {{- range $setting, $model := dict "model_url" $v.models.fast "thinking_url" $v.models.thinking }}
    {{- if and $model.release $model.url }}{{ fail "a model takes a release or a url, not both" }}{{ end }}
    {{- with $model.url }}{{ $_ := set $plain $setting . }}{{ end }}
    {{- with $model.release }}{{ $_ := set $plain $setting (printf "http://%s-predictor.%s.svc" . $.Release.Namespace) }}{{ end }}
  {{- end }}
  {{- if $v.models.thinking.release }}{{ $_ := set $plain "thinking_internal" true }}{{ end }}

{{- else if has $component (list "examples" "test") }}
  {{- $_ := set $plain "server" (printf "http%s://%s:50051" (empty $v.tlsSecret | ternary "" "s") (include "litbrief.host" (list $ "gateway"))) }}
  {{- $_ := set $hidden "token" (dict "name" $secret "key" "admin-key") }}
  {{- if $v.tlsSecret }}
    {{- $plain = merge $plain (dict "client_cert" "/etc/litbrief/tls/tls.crt" "client_key" "/etc/litbrief/tls/tls.key" "client_ca" "/etc/litbrief/tls/ca.crt") }}
  {{- end }}
{{- end }}

{{- with get $v.services $component }}
  {{- $plain = merge $plain (dict "port" 50051 "metrics_port" 9090 "shutdown_seconds" $v.drain.finishSeconds) }}
  {{- if $v.tlsSecret }}
    {{- $plain = merge $plain (dict "tls_cert" "/etc/litbrief/tls/tls.crt" "tls_key" "/etc/litbrief/tls/tls.key" "tls_ca" "/etc/litbrief/tls/ca.crt" "tls_mutual" (ne $component "gateway")) }}
  {{- end }}
  {{- $_ := set $hidden "service_secret" (dict "name" $secret "key" "service-secret") }}
  {{- $plain = mergeOverwrite $plain $v.settings .settings }}
  {{- $hidden = mergeOverwrite $hidden $v.secretSettings }}
  {{- with $v.monitoring.otlpEndpoint }}
- {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote . }}}
  {{- end }}
{{- end }}

{{- range $name, $value := $plain }}
  {{- if not (hasKey $hidden $name) }}
    {{- /* As JSON, a large number keeps its digits. */}}
- {name: LITBRIEF_{{ upper $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
  {{- end }}
{{- end }}
{{- range $name, $source := $hidden }}
- {name: LITBRIEF_{{ upper $name }}, valueFrom: {secretKeyRef: {{ toJson $source }}}}
{{- end }}
{{- range $v.pods.env }}
- {{ toJson . }}
{{- end }}
{{- end }}
