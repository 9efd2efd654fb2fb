{{- if not .Values.kserve }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "model.metadata" . | nindent 2 }}
spec:
  {{- if not (include "model.scales" .) }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy: {{ include "model.strategy" . }}
  progressDeadlineSeconds: {{ add .Values.startSeconds 600 }}
  selector: {matchLabels: {{ include "model.labels" . }}}
  template:
    metadata: {labels: {{ include "model.labels" . }}}
    spec:
      {{- include "model.pod" . | nindent 6 }}
      containers:
        - {{ include "model.container" . | indent 10 | trim }}
      volumes:
        {{- include "model.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "model.metadata" . | nindent 2 }}
spec:
  selector: {{ include "model.labels" . }}
  ports: [{name: http, port: 80, targetPort: 8080}]
{{- if include "model.scales" . }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "model.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ .Release.Name }}-predictor}
  minReplicaCount: {{ .Values.replicas }}
  maxReplicaCount: {{ .Values.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ .Values.autoscaling.prometheusUrl }}
        query: {{ include "model.load" . | quote }}
        threshold: {{ quote .Values.autoscaling.requestsPerReplica }}
{{- end }}
{{- end }}
