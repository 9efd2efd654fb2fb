{{- if .Values.kserve }}
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  {{- include "model.metadata" . | nindent 2 }}
spec:
  supportedModelFormats: [{name: litbrief-{{ .Values.engine }}, autoSelect: false}]
  containers:
    - {{ include "model.container" . | indent 6 | trim }}
  volumes:
    {{- include "model.volumes" . | nindent 4 }}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    networking.kserve.io/visibility: cluster-local
  annotations:
    serving.kserve.io/deploymentMode: Standard
    {{- if include "model.scales" . }}
    serving.kserve.io/autoscalerClass: keda
    {{- end }}
    {{- if and .Values.weights.claim (eq .Values.engine "tgi") }}
    storage.kserve.io/readonly: "false"
    {{- end }}
spec:
  predictor:
    labels: {{ include "model.labels" . }}
    # So that a change to the runtime alone rolls the pods.
    annotations: {checksum/runtime: {{ include "model.container" . | sha256sum | quote }}}
    minReplicas: {{ .Values.replicas }}
    maxReplicas: {{ max .Values.replicas .Values.maxReplicas }}
    deploymentStrategy: {{ include "model.strategy" . }}
    timeout: 1800
    {{- include "model.pod" . | nindent 4 }}
    model:
      modelFormat: {name: litbrief-{{ .Values.engine }}}
      runtime: {{ .Release.Name }}-predictor
      # Or KServe's own small defaults would replace the runtime's.
      resources: {{ toJson .Values.resources }}
      {{- with .Values.weights.claim }}
      storageUri: {{ printf "pvc://%s/%s" . $.Values.weights.path | quote }}
      {{- end }}
    {{- if include "model.scales" . }}
    autoScaling:
      metrics:
        - type: External
          external:
            metric:
              backend: prometheus
              serverAddress: {{ .Values.autoscaling.prometheusUrl }}
              query: {{ include "model.load" . | quote }}
            target: {type: Value, value: {{ quote .Values.autoscaling.requestsPerReplica }}}
    {{- end }}
{{- end }}
