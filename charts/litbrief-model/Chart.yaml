apiVersion: v2
name: litbrief-model
description: A model server for litbrief, on KServe or as a plain Deployment
version: 0.1.0
kubeVersion: ">=1.30.0-0"
