"""What `litbrief doctor` learns of a model from KServe, with the user's own kubeconfig."""

import re
import sys
from collections.abc import Mapping
from typing import Any

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.v1.operations_pb2 import Finding


def diagnose(reference: str) -> Finding:
    """Importing kserve takes seconds, and its calls block."""
    if not re.fullmatch(r"[a-z0-9-]+/[a-z0-9.-]+", reference):
        raise InvalidArgument(f'--inference-service "{reference}": expected NAMESPACE/NAME')
    namespace, name = reference.split("/")
    subject, client_class = f"InferenceService {name}", _client_class()
    try:
        resource = client_class().get(name, namespace=namespace)
    except Exception as error:  # the SDK has no error type of its own
        # For a refusal, it raises RuntimeError while handling the API's exception.
        cause = getattr(error.__context__, "reason", None)
        cause = cause if isinstance(cause, str) else type(error).__name__
        return Finding(
            subject=subject,
            level=Finding.LEVEL_ERROR,
            message=f"cannot be read ({cause})",
            remedy=f"Check your kubeconfig, and `kubectl get inferenceservices -n {namespace}`.",
        )
    return _judge(subject, resource.get("status", {}), f"{name}-predictor -n {namespace}")


def _judge(subject: str, status: Mapping[str, Any], deployment: str) -> Finding:
    conditions = {condition["type"]: condition for condition in status.get("conditions", [])}
    if conditions.get("Ready", {}).get("status") == "True":
        address = status.get("address", {}).get("url", "an address that it does not state")
        return Finding(subject=subject, level=Finding.LEVEL_OK, message=f"ready at {address}")
    finding = Finding(subject=subject, level=Finding.LEVEL_ERROR)
    if not conditions:
        finding.message = "KServe has not acted on it"
        finding.remedy = "Start KServe's controller, or install litbrief-model with kserve=false."
        return finding
    failure = status.get("modelStatus", {}).get("lastFailureInfo", {})
    unmet = [condition for condition in conditions.values() if condition["status"] != "True"]
    causes = (about.get("message") or about.get("reason") for about in (failure, *unmet))
    # A failure's message is the end of the pod's log.
    cause = next(filter(None, causes), "KServe gives no cause").strip().rpartition("\n")[2]
    finding.message = f"not ready: {cause}"
    finding.remedy = f"Check that a GPU is free, and read `kubectl logs deployment/{deployment}`."
    return finding


def _client_class() -> Any:
    # On import, kserve parses the command line as its own, and may exit.
    arguments, sys.argv = sys.argv, sys.argv[:1]
    try:
        from kserve import KServeClient
    except ImportError:
        raise FailedPrecondition(
            "--inference-service needs an extra: in the clone, pip install '.[kserve]'"
        ) from None
    finally:
        sys.argv = arguments
    return KServeClient
