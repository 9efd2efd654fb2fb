{{- $expose := .Values.expose }}
{{- range $protocol, $host := dict "http" $expose.host "grpc" $expose.grpcHost }}
{{- $port := eq $protocol "http" | ternary 8080 50051 }}
{{- if and $host $expose.parentRefs }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: {{ upper $protocol }}Route
metadata:
  {{- include "litbrief.metadata" (list $ $protocol) | nindent 2 }}
spec:
  parentRefs: {{ toJson $expose.parentRefs }}
  hostnames: [{{ quote $host }}]
  rules:
    - backendRefs: [{name: {{ $.Release.Name }}-gateway, port: {{ $port }}}]
      {{- if eq $protocol "http" }}
      timeouts: {request: 0s} # none: a report streams for as long as it takes
      {{- end }}
{{- else if $host }}
{{- $backend := print (upper $protocol) (empty $.Values.tlsSecret | ternary "" "S") }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "litbrief.metadata" (list $ $protocol) | nindent 2 }}
  annotations: {{ merge (dict "nginx.ingress.kubernetes.io/backend-protocol" $backend) $expose.ingress.annotations | toJson }}
spec:
  {{- with $expose.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with $expose.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ $.Release.Name }}-gateway, port: {number: {{ $port }}}}}
{{- end }}
{{- end }}
