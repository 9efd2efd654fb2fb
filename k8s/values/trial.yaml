# Everything in one small release, with no GPU and with six papers to ask about.
postgresql: {bundled: true}
opensearch: {bundled: true}
examples: true
drain: {noticeSeconds: 5}
services:
  gateway: {replicas: 1, maxReplicas: 0, resources: {requests: {cpu: 100m}}}
  intake: {replicas: 1}
  retriever: {replicas: 1, maxReplicas: 0, resources: {requests: {cpu: 200m}}}
  writer: {replicas: 1, maxReplicas: 0, resources: {requests: {cpu: 200m}}}
  feedback: {replicas: 1}

# For written reports, name any OpenAI-style server that pods can reach:
# models: {fast: {url: http://host.docker.internal:8000}}
# settings: {prompt_profile: generic}
