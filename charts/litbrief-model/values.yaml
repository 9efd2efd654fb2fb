# The defaults suit a card of 40 GB or more; k8s/values has the sums for particular ones.
# Either way, the server is http://RELEASE-predictor, and litbrief names it by its release.

# An InferenceService with its own ServingRuntime; or else, a plain Deployment.
kserve: true
# vllm or tgi. TGI has no native Qwen3, and no useful speculation.
engine: vllm
images:
  vllm: docker.io/vllm/vllm-openai:v0.36.0
  tgi: ghcr.io/huggingface/text-generation-inference:3.3.5
imagePullSecrets: []

model: allenai/AstaBrief_8B
weights:
  # From the hub, at this revision, each time that a pod starts.
  revision: main
  # A Secret with a hub token under `token`, for a gated model.
  tokenSecret: ""
  # Or from this folder of a volume claim. TGI needs to write there.
  claim: ""
  path: ""

contextTokens: 32768
maxSequences: 64
gpuMemoryShare: 0.92
# Halves the weights. Its effect on citations has not been measured.
fp8: false
extraArgs: []

# vLLM drafts from the request's own prompt and output, and the model checks every draft, so
# what it writes is as it would be without. benchmarks/speculation.py chose these.
speculation:
  enabled: true
  minMatch: 1
  maxMatch: 8
  tokens: 24
  # Under load, drafts halve and then stop, to keep one step within this many tokens.
  # Up to about here a step should wait for memory, so that checking more tokens costs little.
  # That is an estimate: compare values with `litbrief bench`.
  stepTokens: 128

resources:
  requests: {cpu: 4000m, memory: 24Gi}
  limits: {cpu: 8000m, memory: 32Gi, nvidia.com/gpu: 1}
sharedMemory: 2Gi
nodeSelector: {}
tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
runtimeClassName: ""
securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}

# For the download, the load and the compilation.
startSeconds: 1800
# How long vLLM goes on with its reports when a pod is to stop.
finishSeconds: 120

replicas: 1
# Above `replicas`, KEDA adds a pod for so many requests that wait or run, as Prometheus counts.
maxReplicas: 0
autoscaling:
  requestsPerReplica: 8
  prometheusUrl: http://prometheus-operated.monitoring:9090

networkPolicy:
  # The server has no sign-in, so only litbrief's writers and these peers may reach it.
  enabled: true
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}

monitoring:
  # A PodMonitor, for the Prometheus operator, and the labels by which it selects one.
  prometheus: false
  labels: {}
  # An OTLP gRPC collector, to carry each report's trace into the engine.
  otlpEndpoint: ""
