# litbrief-model on an L4 or A10, which has about 22.5 GiB. docs/deployment.md explains the sums.
#   22.5 x 0.92 - 15.3 of weights - 1.5 to work in = 3.9 GiB of cache = 28,000 tokens,
# which is one or two reports at once. `fp8: true` would make it about five.
contextTokens: 16384
maxSequences: 16
autoscaling: {requestsPerReplica: 2}
