{{- /* Single nodes for a trial, each as its official image's own user. */}}
{{- range $name, $image := dict
  "postgresql" (dict "user" 999 "port" 5432 "data" "/var/lib/postgresql/data")
  "opensearch" (dict "user" 1000 "port" 9200 "data" "/usr/share/opensearch/data") }}
{{- $this := list $ $name }}
{{- $database := get $.Values $name }}
{{- if $database.bundled }}
{{- if or $database.url $database.existingSecret }}
{{- fail (printf "%s is either bundled or your own, not both" $name) }}
{{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ $.Release.Name }}-{{ $name }}
  selector:
    matchLabels:
      {{- include "litbrief.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "litbrief.selector" $this | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext:
        runAsUser: {{ $image.user }}
        runAsGroup: {{ $image.user }}
        fsGroup: {{ $image.user }}
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: {{ $name }}
          image: {{ $database.image }}
          resources: {{ toJson $database.resources }}
          securityContext:
            {{- include "litbrief.restricted" $ | nindent 12 }}
          ports: [{containerPort: {{ $image.port }}}]
          readinessProbe: {tcpSocket: {port: {{ $image.port }}}, periodSeconds: 5}
          volumeMounts: [{name: data, mountPath: {{ $image.data }}}]
          env:
            {{- if eq $name "postgresql" }}
            - {name: POSTGRES_USER, value: litbrief}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: {{ include "litbrief.secret" $ | quote }}, key: database-password}}
            # It must own its folder, and the volume's top belongs to root.
            - {name: PGDATA, value: {{ $image.data }}/pgdata}
            {{- else }}
            - {name: discovery.type, value: single-node}
            # Memory maps would need vm.max_map_count raised, by root.
            - {name: node.store.allow_mmap, value: "false"}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
            - {name: DISABLE_SECURITY_PLUGIN, value: "true"}
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms768m -Xmx768m}
            {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $database.storage }}}}
        {{- with $.Values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "litbrief.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "litbrief.selector" $this | nindent 4 }}
  ports: [{port: {{ $image.port }}}]
{{- end }}
{{- end }}
