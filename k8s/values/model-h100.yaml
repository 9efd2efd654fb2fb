# litbrief-model on an H100 of 80 GB. docs/deployment.md explains the sums.
#   79.2 x 0.92 - 15.3 of weights - 3 to work in = 54.6 GiB of cache = 397,000 tokens,
# which is about 24 reports at once.
contextTokens: 32768
maxSequences: 128
autoscaling: {requestsPerReplica: 24}
# It does about twice the A100's arithmetic for each byte that it reads.
speculation: {stepTokens: 256}
