import re

import pytest

from tests.kubernetes.support import running_cluster
from tests.support.waiting import eventually


@pytest.fixture(scope="package")
async def cluster(tmp_path_factory, data):
    """With the restricted namespace, and the schemas of KServe and the other operators."""
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        applied = cluster.kubectl("apply", "--server-side", "-f", data.parent / "crds")
        kinds = set(re.findall(r"/(\S+)", applied))
        # `kubectl wait` fails on a definition that has no conditions yet.
        await eventually(lambda: kinds <= set(cluster.kubectl("api-resources", "-o=name").split()))
        yield cluster
