{{/* docs/operations.md has an entry for each alert, and tests/kubernetes/test_alerts.py tests them. */}}
{{- define "litbrief.alerts" -}}
{{- $ours := printf "namespace=%q" .Release.Namespace }}
{{- $runbook := .Values.monitoring.runbook }}

{{- /* Each objective allows its `budget` of `all` events to be other than `good`. */}}
{{- $objectives := list
  (dict "alert" "LitbriefReportsFailing" "budget" 0.01
    "summary" "Reports are failing."
    "all" `litbrief_reports_total{%s,state!="cancelled"}`
    "good" `litbrief_reports_total{%s,state="succeeded"}`)
  (dict "alert" "LitbriefFirstTextSlow" "budget" 0.05
    "summary" "Fast reports take over 5 s to start."
    "all" `litbrief_report_first_text_seconds_count{%s,mode="fast"}`
    "good" `litbrief_report_first_text_seconds_bucket{%s,mode="fast",le="5.0"}`)
  (dict "alert" "LitbriefCallsFailing" "budget" 0.005
    "summary" "The gateway answers calls with errors of its own."
    "all" `litbrief_rpc_calls_total{%s,service="gateway"}`
    "good" `litbrief_rpc_calls_total{%s,service="gateway",code!~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED|DATA_LOSS"}`) }}
{{- /* These rates spend 2% of 30 days' budget in an hour, 5% in six hours, and 10% in three days. */}}
{{- $burns := list
  (dict "rate" 14.4 "long" "1h" "short" "5m" "severity" "critical")
  (dict "rate" 6 "long" "6h" "short" "30m" "severity" "critical")
  (dict "rate" 1 "long" "3d" "short" "6h" "severity" "warning") }}

{{- range $objective := $objectives }}
{{- range $burn := $burns }}
- alert: {{ $objective.alert }}
  # At night one failure can be every event, so it takes three.
  expr: |
    {{- range $window := list $burn.long $burn.short }}
    {{- $all := printf "sum(increase(%s[%s]))" (printf $objective.all $ours) $window }}
    {{- $good := printf "(sum(increase(%s[%s])) or vector(0))" (printf $objective.good $ours) $window }}
    {{- if eq $window $burn.long }}
    {{ $all }} - {{ $good }} >= 3
    {{- end }}
    and 1 - {{ $good }} / {{ $all }} > {{ $burn.rate }} * {{ $objective.budget }}
    {{- end }}
  for: 2m
  labels: {severity: {{ $burn.severity }}, window: {{ $burn.long }}, namespace: {{ quote $.Release.Namespace }}}
  annotations: {summary: {{ quote $objective.summary }}, runbook_url: {{ printf "%s#%s" $runbook (lower $objective.alert) | quote }}}
{{- end }}
{{- end }}

{{- $down := list }}
{{- range keys .Values.services | sortAlpha }}
{{- $down = append $down (printf `label_replace(absent(up{%s,job="litbrief",container=%q} == 1), "container", %q, "", "")` $ours . .) }}
{{- end }}
{{- range list
  (dict "alert" "LitbriefServiceDown" "for" "3m" "severity" "critical"
    "summary" "No pod of this service answers."
    "expr" (join " or " $down))
  (dict "alert" "LitbriefModelDown" "for" "5m" "severity" "critical"
    "summary" "A model server is down, or fails every call."
    "expr" (printf `sum by (release) (up{%[1]s,job="litbrief-model"}) == 0 or (sum(increase(litbrief_model_failures_total{%[1]s}[10m])) >= 3 unless sum(increase(litbrief_model_duration_seconds_count{%[1]s}[10m])) > 0)` $ours))
  (dict "alert" "LitbriefQueueLong" "for" "15m" "severity" "warning"
    "summary" "Over 20 reports have been waiting."
    "expr" (printf `max(litbrief_reports_queued{%s}) > 20` $ours))
  (dict "alert" "LitbriefSupportFalling" "for" "30m" "severity" "warning"
    "summary" "A fifth fewer sentences are supported by their sources than in the past week."
    "expr" (printf `sum by (mode) (increase(%[1]s_sum{%[2]s}[6h])) / (sum by (mode) (increase(%[1]s_count{%[2]s}[6h])) >= 20) < 0.8 * sum by (mode) (increase(%[1]s_sum{%[2]s}[7d])) / sum by (mode) (increase(%[1]s_count{%[2]s}[7d]))` "litbrief_report_supported_share" $ours)) }}
- alert: {{ .alert }}
  expr: {{ quote .expr }}
  for: {{ .for }}
  labels: {severity: {{ .severity }}, namespace: {{ quote $.Release.Namespace }}}
  annotations: {summary: {{ quote .summary }}, runbook_url: {{ printf "%s#%s" $runbook (lower .alert) | quote }}}
{{- end }}
{{- end }}
