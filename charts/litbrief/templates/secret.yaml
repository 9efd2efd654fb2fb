{{- if not .Values.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "litbrief.secret" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "litbrief.metadata" (list . "secrets") | nindent 2 }}
  annotations:
    # A bundled database's volume outlives the release, so its password must too.
    helm.sh/resource-policy: keep
data:
  {{- range list "admin-key" "service-secret" "database-password" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
