# docs/deployment.md is the guide, and k8s/values has examples.

image:
  # The retriever's and the writer's images add -retriever and -writer to this name.
  repository: localhost/litbrief
  # Empty, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret with `admin-key` and `service-secret`, of 32 characters or more, and for a bundled
# PostgreSQL a URL-safe `database-password`. Empty, one is generated and kept. Tools that render
# without a cluster, such as Argo CD, need it set.
existingSecret: ""

postgresql:
  # A Secret that holds a postgresql:// URL, under this key.
  existingSecret: ""
  key: uri
  # Or, for a trial, one node in this release, with no backup.
  bundled: false
  image: docker.io/library/postgres:17.6-bookworm
  storage: 10Gi
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}

opensearch:
  # Credentials go in `secretSettings`.
  url: ""
  # Or, for a trial, one node in this release, which only the network policy guards.
  bundled: false
  image: docker.io/opensearchproject/opensearch:3.5.0
  storage: 10Gi
  resources: {requests: {cpu: 250m, memory: 1536Mi}, limits: {memory: 2Gi}}

# For the bundled databases. Empty, the cluster's default.
storageClass: ""

# For each mode, a release of litbrief-model in this namespace, or any OpenAI-style server.
# With no Fast model, reports are made of the sources' own sentences.
models:
  fast: {release: "", url: ""}
  # A release is inside the site. A URL is not, unless `settings.thinking_internal` says so.
  thinking: {release: "", url: ""}

# Load six example papers at install, for everyone to read.
examples: false

# Any setting in docs/configuration.md, in lower case and without LITBRIEF_: `oidc_issuer: ...`.
settings: {}
# Likewise, from Secrets: `oidc_client_secret: {name: sign-in, key: secret}`.
secretSettings: {}

# A service whose maxReplicas is above its replicas scales with its CPU.
services:
  gateway:
    replicas: 2
    maxReplicas: 6
    resources: {requests: {cpu: 500m, memory: 256Mi}, limits: {memory: 1Gi}}
    settings: {}
  intake:
    replicas: 2
    maxReplicas: 0
    resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}
    settings: {}
  retriever:
    replicas: 2
    maxReplicas: 6
    resources: {requests: {cpu: 1000m, memory: 1Gi}, limits: {memory: 6Gi}}
    # The parsers together must fit in the memory limit.
    settings: {ingest_workers: 2, parse_memory_mb: 2048}
  writer:
    replicas: 2
    maxReplicas: 8
    resources: {requests: {cpu: 1000m, memory: 1Gi}, limits: {memory: 3Gi}}
    settings: {}
  feedback:
    replicas: 2
    maxReplicas: 0
    resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}
    settings: {}

drain:
  # How long a pod that is to stop serves on, while DNS caches and proxies forget it.
  noticeSeconds: 30
  # How long its reports may then run. Any that are left start again on another pod.
  finishSeconds: 120

expose:
  # The names of the web app with the HTTP API, and of the gRPC API. Either may be empty.
  host: ""
  grpcHost: ""
  # The Gateway API listeners to attach to. With none, the hosts get Ingresses.
  parentRefs: []
  ingress:
    className: ""
    tlsSecret: ""
    # Streams are long, and must not be buffered. Other controllers spell this their own way.
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: "0"
      nginx.ingress.kubernetes.io/proxy-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
      nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"

# A Secret with tls.crt, tls.key and ca.crt for *.NAMESPACE.svc, to put TLS between the services.
tlsSecret: ""

networkPolicy:
  enabled: true
  # Who may reach the gateway, besides this namespace. Empty, anyone.
  gatewayFrom: []
  # Who may read the metrics.
  metricsFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  # With any rules here, pods reach only those places, DNS and this namespace.
  egress: []

monitoring:
  # A PodMonitor and the alerts, for the Prometheus operator.
  prometheus: false
  # A ConfigMap of dashboards, for Grafana's sidecar.
  grafana: false
  # Labels by which your Prometheus selects them.
  labels: {}
  # Where alerts link to: your copy of docs/operations.md.
  runbook: docs/operations.md
  # An OTLP gRPC collector for traces, such as http://collector.monitoring:4317.
  otlpEndpoint: ""

# For every pod of litbrief's own. Any user will do; on OpenShift, set all three to null.
pods:
  securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  env: []
  volumes: []
  volumeMounts: []
