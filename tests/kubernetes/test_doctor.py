import json

import pytest
import yaml

from tests.kubernetes.support import find, render
from tests.support.deployment import litbrief
from tests.support.programs import free_port

pytestmark = pytest.mark.kubernetes

READY = {
    "conditions": [{"type": "Ready", "status": "True"}],
    "address": {"url": "http://ready-predictor.litbrief.svc"},
}
BROKEN = {
    "conditions": [{"type": "Ready", "status": "False", "reason": "MinimumReplicasUnavailable"}],
    "modelStatus": {
        "transitionStatus": "BlockedByFailedLoad",
        "lastFailureInfo": {"reason": "ModelLoadFailed", "message": "Traceback\nout of memory\n"},
    },
}


def test_doctor_reads_inference_services_even_with_the_gateway_down(cluster):
    """No controller runs, so the test writes each status."""
    for name, status in {"ready": READY, "broken": BROKEN, "ignored": None}.items():
        service = find(render("litbrief-model", release=name), "InferenceService")
        cluster.kubectl("apply", "-f", "-", stdin=yaml.safe_dump(service))
        if status:
            change = "--subresource=status", "--type=merge", "-p", json.dumps({"status": status})
            cluster.kubectl("patch", "inferenceservice", name, "-n", "litbrief", *change)

    names = "ready", "broken", "ignored", "absent"
    options = [f"--inference-service=litbrief/{name}" for name in names]
    nobody = f"127.0.0.1:{free_port()}"
    done = litbrief("doctor", *options, check=False, KUBECONFIG=cluster.kubeconfig, server=nobody)

    said = " ".join(done.stdout.split())
    assert "ok InferenceService ready ready at http://ready-predictor.litbrief.svc" in said
    assert "error InferenceService broken not ready: out of memory → Check that a GPU" in said
    assert "error InferenceService ignored KServe has not acted on it" in said
    assert "error InferenceService absent cannot be read (Not Found)" in said
    assert "error gateway" in said
    assert done.returncode == 1


def test_doctor_names_a_malformed_reference():
    done = litbrief("doctor", "--inference-service=astabrief", check=False)
    assert "expected NAMESPACE/NAME" in done.stderr
