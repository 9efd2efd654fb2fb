# Over the trial's values, for scripts/cluster-test.
image: {tag: test}
pods:
  securityContext: {runAsUser: 1000680000, runAsGroup: 0, fsGroup: 1000680000}
drain: {noticeSeconds: 5, finishSeconds: 900}
services:
  # Both generations of pods must fit on two cores.
  gateway: {resources: {requests: {cpu: 50m}}}
  retriever: {resources: {requests: {cpu: 50m}}}
  writer: {replicas: 2, resources: {requests: {cpu: 50m}}}
