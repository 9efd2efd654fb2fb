"""What the protos say about their methods, for code that serves or calls any of them."""

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions

MAX_MESSAGE_BYTES = 16 * 2**20
# CheckClaims's limits.
MAX_CLAIM_CHARACTERS = 5_000
MAX_SOURCE_CHARACTERS = 200_000


def service_named(name: str) -> ServiceDescriptor:
    """The descriptor of "ReportService" or the like, whose module must have been imported."""
    return descriptor_pool.Default().FindServiceByName(f"litbrief.v1.{name}")


def method_at(path: str) -> MethodDescriptor:
    return descriptor_pool.Default().FindMethodByName(path.lstrip("/").replace("/", "."))


def is_safe_to_repeat(method: MethodDescriptor, request: object) -> bool:
    declared = method.GetOptions().idempotency_level != MethodOptions.IDEMPOTENCY_UNKNOWN
    return declared or bool(getattr(request, "request_id", ""))


def span_name(method: MethodDescriptor) -> str:
    return f"{method.containing_service.full_name}/{method.name}"


def span_attributes(method: MethodDescriptor) -> dict[str, str]:
    """As OpenTelemetry's RPC conventions name them."""
    return {"rpc.system.name": "grpc", "rpc.method": span_name(method)}
