apiVersion: v1
kind: Pod
metadata:
  name: client
spec:
  enableServiceLinks: false
  terminationGracePeriodSeconds: 1
  containers:
    - name: client
      image: localhost/litbrief:test
      command: [sleep, infinity]
      env: [{name: LITBRIEF_SERVER, value: "http://litbrief-gateway:50051"}]
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
