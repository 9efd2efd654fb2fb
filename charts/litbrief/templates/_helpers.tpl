{{/* Each helper takes the root context, or (list root component). */}}

{{- define "litbrief.release" -}}
app.kubernetes.io/name: litbrief
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "litbrief.selector" -}}
{{ include "litbrief.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "litbrief.metadata" -}}
{{- $ := first . -}}
name: {{ $.Release.Name }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "litbrief.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "litbrief.host" -}}
{{ (first .).Release.Name }}-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "litbrief.secret" -}}
{{ .Values.existingSecret | default (print .Release.Name "-secrets") }}
{{- end }}

{{- define "litbrief.restricted" -}}
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
runAsNonRoot: true
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* A pod's spec, which ends inside its one container for the caller to go on. */}}
{{- define "litbrief.pod" -}}
{{- $ := first . -}}
automountServiceAccountToken: false
# Service links would set LITBRIEF_* variables of their own.
enableServiceLinks: false
imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
securityContext: {{ toJson $.Values.pods.securityContext }}
nodeSelector: {{ toJson $.Values.pods.nodeSelector }}
tolerations: {{ toJson $.Values.pods.tolerations }}
volumes:
  - {name: tmp, emptyDir: {}}
  {{- with $.Values.tlsSecret }}
  - {name: tls, secret: {secretName: {{ quote . }}}}
  {{- end }}
  {{- range $.Values.pods.volumes }}
  - {{ toJson . }}
  {{- end }}
containers:
  - name: {{ last . }}
    {{- include "litbrief.container" . | nindent 4 }}
{{- end }}

{{- define "litbrief.container" -}}
{{- $ := first . -}}
{{- $suffix := has (last .) (list "retriever" "writer") | ternary (print "-" (last .)) "" -}}
{{- $service := get $.Values.services (last .) | default $.Values.services.feedback -}}
image: {{ $.Values.image.repository }}{{ $suffix }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
resources: {{ toJson $service.resources }}
securityContext:
  {{- include "litbrief.restricted" . | nindent 2 }}
  readOnlyRootFilesystem: true
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if $.Values.tlsSecret }}
  - {name: tls, mountPath: /etc/litbrief/tls, readOnly: true}
  {{- end }}
  {{- range $.Values.pods.volumeMounts }}
  - {{ toJson . }}
  {{- end }}
env:
  {{- include "litbrief.env" . | trim | nindent 2 }}
{{- end }}
