# Your own databases and sign-in, two releases of litbrief-model, the Gateway API and Prometheus.
image: {repository: registry.example.edu/litbrief}
existingSecret: litbrief-secrets
postgresql: {existingSecret: litbrief-database}
opensearch: {url: "https://opensearch.example.edu:9200"}
models:
  fast: {release: astabrief}
  thinking: {release: thinking}

settings:
  opensearch_user: litbrief
  oidc_issuer: https://sign-in.example.edu
  oidc_client_id: litbrief
  curator_group: library-staff
  admin_group: litbrief-admins
secretSettings:
  opensearch_password: {name: litbrief-opensearch, key: password}
  oidc_client_secret: {name: litbrief-sign-in, key: client-secret}

expose:
  host: litbrief.example.edu
  grpcHost: litbrief-api.example.edu
  parentRefs: [{name: campus, namespace: gateways, sectionName: https}]

monitoring:
  prometheus: true
  grafana: true
  labels: {release: kube-prometheus-stack}
  otlpEndpoint: http://collector.monitoring:4317
