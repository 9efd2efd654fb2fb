{{- define "model.labels" -}}
{{ toJson (dict "app.kubernetes.io/name" "litbrief-model" "app.kubernetes.io/instance" .Release.Name) }}
{{- end }}

{{/* KServe gives this name to its Deployment and Service, so the plain ones take it too. */}}
{{- define "model.metadata" -}}
name: {{ .Release.Name }}-predictor
namespace: {{ .Release.Namespace | quote }}
labels: {{ include "model.labels" . }}
{{- end }}

{{- define "model.scales" -}}
{{ if gt (int .Values.maxReplicas) (int .Values.replicas) }}true{{ end }}
{{- end }}

{{/* Running requests count too, or the pods that had emptied the queue would be taken away. */}}
{{- define "model.load" -}}
{{- $names := eq .Values.engine "vllm" | ternary (list "vllm:num_requests_waiting" "vllm:num_requests_running") (list "tgi_queue_size" "tgi_batch_current_size") -}}
{{- $ours := printf "{namespace=%q,release=%q}" .Release.Namespace .Release.Name -}}
sum({{ first $names }}{{ $ours }}) + sum({{ last $names }}{{ $ours }})
{{- end }}

{{/* Rows of [from, to, draft length], by the number of running requests. */}}
{{- define "model.taper" -}}
{{- $rows := list }}
{{- $from := 1 }}
{{- range $divisor := list 1 2 4 8 }}
  {{- $length := div $.tokens $divisor }}
  {{- $to := div $.stepTokens (add1 $length) }}
  {{- if and $length (ge $to $from) }}
    {{- $rows = append $rows (list $from $to $length) }}
    {{- $from = add1 $to }}
  {{- end }}
{{- end }}
{{- /* vLLM carries the last row on to any larger number. */}}
{{- append $rows (list $from $from 0) | toJson }}
{{- end }}

{{- define "model.vllm" -}}
command: [vllm, serve]
args:
  - {{ empty .weights.claim | ternary .model "/mnt/models" | quote }}
  - {{ print "--served-model-name=" .model | quote }}
  - --max-model-len={{ int .contextTokens }}
  - --max-num-seqs={{ int .maxSequences }}
  - --gpu-memory-utilization={{ .gpuMemoryShare }}
  - --shutdown-timeout={{ int .finishSeconds }}
  - --no-enable-log-requests
  {{- if .fp8 }}
  - --quantization=fp8_per_tensor
  {{- end }}
  {{- with .monitoring.otlpEndpoint }}
  - {{ print "--otlp-traces-endpoint=" . | quote }}
  {{- end }}
  {{- if .speculation.enabled }}
  {{- with .speculation }}
  - {{ print "--speculative-config=" (toJson (dict
        "method" "ngram" "prompt_lookup_min" .minMatch "prompt_lookup_max" .maxMatch
        "num_speculative_tokens" .tokens
        "num_speculative_tokens_per_batch_size" (include "model.taper" . | fromJsonArray))) | squote }}
  {{- end }}
  {{- end }}
{{- end }}

{{/* TGI gets no collector, as its spans are not known to be free of prompts. */}}
{{- define "model.tgi" -}}
args:
  - {{ print "--model-id=" (empty .weights.claim | ternary .model "/mnt/models") | quote }}
  - --hostname=0.0.0.0
  - --max-total-tokens={{ int .contextTokens }}
  - --max-batch-size={{ int .maxSequences }}
  - --cuda-memory-fraction={{ .gpuMemoryShare }}
  - --usage-stats=off
  {{- if .fp8 }}
  - --quantize=fp8
  {{- end }}
{{- end }}

{{- define "model.container" -}}
{{- $v := .Values -}}
name: kserve-container
image: {{ get $v.images $v.engine }}
{{ include (print "model." $v.engine) $v }}
  - --port=8080
  {{- if not $v.weights.claim }}
  - {{ print "--revision=" $v.weights.revision | quote }}
  {{- end }}
  {{- range $v.extraArgs }}
  - {{ quote . }}
  {{- end }}
env:
  # Caches go to the one writable folder. PyTorch wants a name for a user that has none.
  - {name: HOME, value: /tmp}
  - {name: HF_HOME, value: /tmp/huggingface}
  - {name: USER, value: model}
  - {name: VLLM_NO_USAGE_STATS, value: "1"}
  - {name: HF_HUB_DISABLE_TELEMETRY, value: "1"}
  {{- if $v.weights.claim }}
  - {name: HF_HUB_OFFLINE, value: "1"}
  {{- end }}
  {{- with $v.weights.tokenSecret }}
  - {name: HF_TOKEN, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: token}}}
  {{- end }}
ports: [{name: http, containerPort: 8080, protocol: TCP}]
resources: {{ toJson $v.resources }}
startupProbe: {httpGet: {path: /health, port: 8080}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: {{ div $v.startSeconds 10 }}}
readinessProbe: {httpGet: {path: /health, port: 8080}, periodSeconds: 10, timeoutSeconds: 5}
livenessProbe: {httpGet: {path: /health, port: 8080}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
lifecycle: {preStop: {sleep: {seconds: 5}}}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  - {name: shared-memory, mountPath: /dev/shm}
  {{- if and $v.weights.claim (not $v.kserve) }}
  - {name: weights, mountPath: /mnt/models, subPath: {{ quote $v.weights.path }}, readOnly: {{ eq $v.engine "vllm" }}}
  {{- end }}
{{- end }}

{{- define "model.volumes" -}}
- {name: tmp, emptyDir: {}}
- {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: {{ .Values.sharedMemory }}}}
{{- if and .Values.weights.claim (not .Values.kserve) }}
- {name: weights, persistentVolumeClaim: {claimName: {{ quote .Values.weights.claim }}}}
{{- end }}
{{- end }}

{{/* What a predictor and a pod's spec have in common. */}}
{{- define "model.pod" -}}
automountServiceAccountToken: false
# A Service named vllm would set VLLM_PORT.
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext: {{ merge (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) .Values.securityContext | toJson }}
terminationGracePeriodSeconds: {{ add .Values.finishSeconds 20 }}
{{- with .Values.runtimeClassName }}
runtimeClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* A lone pod gives up its GPU first: there may be no other for its successor. */}}
{{- define "model.strategy" -}}
{type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
{{- end }}
