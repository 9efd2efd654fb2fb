import pytest

from tests.kubernetes.support import running_cluster


@pytest.fixture(scope="package")
def cluster(tmp_path_factory, data):
    """With the restricted namespace, and the schemas of KServe and the other operators."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.kubectl("apply", "--server-side", "-f", data.parent / "crds")
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=120s")
        yield cluster
