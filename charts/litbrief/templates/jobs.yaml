{{- $jobs := dict "migrate" (dict
  "hooks" (ternary "pre-upgrade" "pre-install,pre-upgrade" .Values.postgresql.bundled)
  "script" "litbrief migrate") }}
{{- if .Values.examples }}
{{- $_ := set $jobs "examples" (dict
  "hooks" "post-install"
  "script" "until litbrief add /opt/examples --collection examples; do sleep 5; done; litbrief collections share examples --campus-wide") }}
{{- end }}
{{- range $name, $job := $jobs }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "litbrief.metadata" (list $ $name) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $job.hooks }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 1800
  template:
    metadata:
      labels:
        {{- include "litbrief.selector" (list $ $name) | nindent 8 }}
      annotations: {{ toJson $.Values.pods.annotations }}
    spec:
      restartPolicy: Never
      {{- include "litbrief.pod" (list $ $name) | nindent 6 }}
          command: [sh, -ec, {{ quote $job.script }}]
{{- end }}
