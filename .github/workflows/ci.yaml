name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - run: ruff check && ruff format --check && mypy && lint-imports
      - run: pytest
      # The other marked tests need the data sets and the operators' schemas: see .ci/run.
      - run: pytest -m kubernetes tests/kubernetes/test_alerts.py tests/kubernetes/test_dashboards.py

  trial:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/install
      - uses: azure/setup-helm@v4
      - uses: helm/kind-action@v1
        with: {cluster_name: litbrief, config: k8s/kind.yaml}
      - name: Install the trial, then disturb it
        run: |
          host=$(docker inspect litbrief-control-plane --format '{{.NetworkSettings.Networks.kind.Gateway}}')
          python -m tests.kubernetes.backing --model-only "$host" scripts/cluster-test

  publish:
    if: github.ref_type == 'tag'
    needs: [test, trial]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: azure/setup-helm@v4
      - name: Publish the images and the charts
        env:
          TOKEN: ${{ github.token }}
        run: |
          version=${GITHUB_REF_NAME#v} registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}
          grep -qx "version = \"$version\"" pyproject.toml
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for role in "" retriever writer; do
            docker build . --push --file "Dockerfile${role:+.$role}" \
              --tag "$registry/litbrief${role:+-$role}:$version"
          done
          sed -i "s|localhost/litbrief|$registry/litbrief|" charts/litbrief/values.yaml
          for chart in litbrief litbrief-model; do
            helm package "charts/$chart" --version "$version" --app-version "$version"
            helm push "$chart-$version.tgz" "oci://$registry/charts"
          done
