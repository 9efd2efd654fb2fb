# litbrief-model on an A100 of 40 GB. docs/deployment.md explains the sums.
#   39.5 x 0.92 - 15.3 of weights - 2 to work in = 19 GiB of cache = 138,000 tokens,
# which is about 8 reports at once. The card of 80 GB holds as many as an H100.
contextTokens: 32768
maxSequences: 64
autoscaling: {requestsPerReplica: 8}
