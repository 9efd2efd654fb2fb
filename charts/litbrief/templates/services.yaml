{{- range $role, $service := .Values.services }}
{{- $this := list $ $role }}
{{- $scales := gt (int $service.maxReplicas) (int $service.replicas) }}
{{- /* The kubelet's gRPC probe cannot speak TLS. */}}
{{- $probe := empty $.Values.tlsSecret | ternary "grpc" "tcpSocket" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  {{- if not $scales }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}}
  selector:
    matchLabels:
      {{- include "litbrief.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "litbrief.selector" $this | nindent 8 }}
      annotations: {{ toJson $.Values.pods.annotations }}
    spec:
      terminationGracePeriodSeconds: {{ add $.Values.drain.noticeSeconds $.Values.drain.finishSeconds 15 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "litbrief.selector" $this | nindent 14 }}
        {{- end }}
      {{- if and $.Values.postgresql.bundled (has $role (list "gateway" "retriever" "feedback")) }}
      # A bundled database starts with the services, too late for the migration hook.
      initContainers:
        - name: migrate
          {{- include "litbrief.container" (list $ "migrate") | nindent 10 }}
          command: [sh, -c, "until litbrief migrate; do sleep 3; done"]
      {{- end }}
      {{- include "litbrief.pod" $this | nindent 6 }}
          args: [serve, {{ $role }}]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
            {{- if eq $role "gateway" }}
            - {name: http, containerPort: 8080}
            {{- end }}
          startupProbe: { {{ $probe }}: {port: 50051}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          readinessProbe: { {{ $probe }}: {port: 50051}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: { {{ $probe }}: {port: 50051}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
          lifecycle: {preStop: {sleep: {seconds: {{ $.Values.drain.noticeSeconds }}}}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  {{- if ne $role "gateway" }}
  # The gateway balances each call over the pods that DNS lists and that accept its connection.
  # Listing them early means that it knows a new pod before the old one goes.
  clusterIP: None
  publishNotReadyAddresses: true
  {{- end }}
  selector:
    {{- include "litbrief.selector" $this | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, appProtocol: {{ empty $.Values.tlsSecret | ternary "kubernetes.io/h2c" "https" }}}
    {{- if eq $role "gateway" }}
    - {name: http, port: 8080}
    {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "litbrief.selector" $this | nindent 6 }}
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $.Release.Name }}-{{ $role }}}
  minReplicas: {{ $service.replicas }}
  maxReplicas: {{ $service.maxReplicas }}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
{{- end }}
{{- end }}
