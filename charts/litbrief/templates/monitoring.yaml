{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.prometheus }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "litbrief.metadata" (list . "metrics") | nindent 2 }}
    {{- range $name, $value := $monitoring.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "litbrief.release" . | nindent 6 }}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints: [{port: metrics, interval: 15s}]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "litbrief.metadata" (list . "alerts") | nindent 2 }}
    {{- range $name, $value := $monitoring.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
spec:
  groups:
    - name: litbrief
      rules:
        {{- include "litbrief.alerts" . | trim | nindent 8 }}
{{- end }}
{{- if $monitoring.grafana }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "litbrief.metadata" (list . "dashboards") | nindent 2 }}
    grafana_dashboard: "1"
data:
  {{- (.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
