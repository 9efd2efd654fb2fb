# A laptop's cluster, for values/trial.yaml: kind create cluster --config k8s/kind.yaml
# Give Docker 4 cores and 8 GiB.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
name: litbrief
nodes:
  - role: control-plane
