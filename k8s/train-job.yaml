# AstaBrief's recipe on the eight GPUs of one node: SFT, then DPO from its result.
# Build the image from Dockerfile with EXTRAS=train and BASE=docker.io/library/python:3.11-bookworm,
# as TRL's Triton kernels need a C compiler. The claim `training` holds `litbrief data`'s folders
# sft/ and dpo/, and gets the model in dpo-run/model.
# A pod that is stopped goes on from its last checkpoint.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  namespace: litbrief
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: train
          image: localhost/litbrief-train:0.1.0
          workingDir: /training
          command:
            - sh
            - -ec
            - |
              train="accelerate launch --multi_gpu --num_machines 1 --num_processes 8 -m litbrief train"
              $train sft sft -o sft-run
              $train dpo dpo -o dpo-run --model sft-run/model
          env:
            - {name: HF_HOME, value: /training/hub}
            - {name: USER, value: litbrief} # torch looks it up, and the image's id has no name
          resources:
            # Each process loads the whole model in FP32 before sharding it, and for DPO two.
            requests: {cpu: "16", memory: 640Gi}
            limits: {memory: 640Gi, nvidia.com/gpu: 8}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: training, mountPath: /training}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: training, persistentVolumeClaim: {claimName: training}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 16Gi}}
