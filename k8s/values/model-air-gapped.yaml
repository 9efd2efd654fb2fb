# litbrief-model from your own registry and a volume, without KServe.
kserve: false
images: {vllm: "registry.example.edu/vllm/vllm-openai:v0.36.0"}
imagePullSecrets: [{name: registry}]
weights: {claim: models, path: AstaBrief_8B}
