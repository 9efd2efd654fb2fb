{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
# Nothing reaches a pod of this release but what one of these policies lets in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "litbrief.metadata" (list . "all") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "litbrief.release" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- with $policy.metricsFrom }}
  ingress: [{from: {{ toJson . }}, ports: [{port: 9090}]}]
  {{- end }}
  {{- if $policy.egress }}
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml $policy.egress | nindent 4 }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "litbrief.metadata" (list . "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "litbrief.selector" (list . "gateway") | nindent 6 }}
  ingress:
    - ports: [{port: 50051}, {port: 8080}]
      {{- with $policy.gatewayFrom }}
      from: {{ append . (dict "podSelector" dict) | toJson }}
      {{- end }}
{{- $callers := dict "intake" "gateway" "retriever" "gateway" "writer" "gateway" "feedback" "gateway" }}
{{- if .Values.postgresql.bundled }}{{ $_ := set $callers "postgresql" "gateway retriever feedback migrate" }}{{ end }}
{{- if .Values.opensearch.bundled }}{{ $_ := set $callers "opensearch" "retriever" }}{{ end }}
{{- range $component, $names := $callers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "litbrief.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "litbrief.selector" (list $ $component) | nindent 6 }}
  ingress:
    - from:
        {{- range splitList " " $names }}
        - podSelector:
            matchLabels:
              {{- include "litbrief.selector" (list $ .) | nindent 14 }}
        {{- end }}
{{- end }}
{{- end }}
