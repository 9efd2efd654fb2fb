# Loads the files in the claim `corpus` into the collection `corpus`, in four shares at once.
# A pod that is stopped goes on from where it was. The retrievers do the work, so scale them too.
apiVersion: batch/v1
kind: Job
metadata:
  name: bulk-load
  namespace: litbrief
spec:
  completionMode: Indexed
  completions: 4 # also the N of --shard I/N
  parallelism: 4
  backoffLimitPerIndex: 3
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: add
          image: localhost/litbrief:0.1.0
          args: [add, /corpus, --collection, corpus, --shard, $(SHARD)/4]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-completion-index']"}
            - name: LITBRIEF_SERVER
              value: http://litbrief-gateway:50051
            - name: LITBRIEF_TOKEN
              valueFrom:
                secretKeyRef: {name: litbrief-secrets, key: admin-key}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: corpus, mountPath: /corpus, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: corpus, persistentVolumeClaim: {claimName: corpus, readOnly: true}}
        - {name: tmp, emptyDir: {}}
