apiVersion: v1
kind: Pod
metadata:
  {{- include "litbrief.metadata" (list . "test") | nindent 2 }}
  annotations: {{ merge (dict "helm.sh/hook" "test") .Values.pods.annotations | toJson }}
spec:
  restartPolicy: Never
  {{- include "litbrief.pod" (list . "test") | nindent 2 }}
      command:
        - sh
        - -ec
        - |
          litbrief doctor
          trap 'litbrief collections rm helm-test' EXIT
          litbrief ask "How do bacteria become resistant to antibiotics?" /opt/examples \
            --collection helm-test -o /tmp/report.md
          cat /tmp/report.md
          grep -q '^## References' /tmp/report.md
