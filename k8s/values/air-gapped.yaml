# Images from your own registry, and pods that can reach nothing outside the site.
image:
  repository: registry.example.edu/litbrief
  pullSecrets: [{name: registry}]
existingSecret: litbrief-secrets
postgresql: {existingSecret: litbrief-database}
opensearch: {url: "https://opensearch.example.edu:9200"}
models: {fast: {release: astabrief}}

# The site's own certificate authority, for OpenSearch and between the services.
tlsSecret: litbrief-tls
settings: {opensearch_ca: /etc/litbrief/tls/ca.crt}

expose:
  host: litbrief.example.edu
  grpcHost: litbrief-api.example.edu
  ingress: {className: nginx, tlsSecret: litbrief-public-tls}

networkPolicy:
  gatewayFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-nginx}}
  egress:
    - to: [{ipBlock: {cidr: 10.0.0.0/8}}]
      ports: [{port: 5432}, {port: 9200}]
