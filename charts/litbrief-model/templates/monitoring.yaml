{{- if .Values.monitoring.prometheus }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}-predictor
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  selector: {matchLabels: {{ include "model.labels" . }}}
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: http
      interval: 15s
      relabelings: [{action: replace, targetLabel: release, replacement: {{ quote .Release.Name }}}]
{{- end }}
