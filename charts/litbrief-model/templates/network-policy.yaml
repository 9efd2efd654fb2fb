{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "model.metadata" . | nindent 2 }}
spec:
  podSelector: {matchLabels: {{ include "model.labels" . }}}
  ingress:
    - ports: [{port: 8080}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: litbrief, app.kubernetes.io/component: writer}
        {{- range .Values.networkPolicy.metricsFrom }}
        - {{ toJson . }}
        {{- end }}
  {{- if .Values.weights.claim }}
  # With its weights at hand, it has no call to leave the cluster.
  egress: [{to: [{namespaceSelector: {}}]}, {ports: [{port: 53, protocol: UDP}]}]
  {{- end }}
{{- end }}
