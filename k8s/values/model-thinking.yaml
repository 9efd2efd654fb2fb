# A second release of litbrief-model, for Thinking, which needs a general model.
model: Qwen/Qwen3-8B
maxReplicas: 3
autoscaling: {requestsPerReplica: 48}
monitoring: {prometheus: true, labels: {release: kube-prometheus-stack}}
