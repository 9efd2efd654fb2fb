"""One service's gRPC server, with health, reflection and graceful shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from litbrief.errors import FailedPrecondition
from litbrief.runtime import contracts
from litbrief.runtime.handlers import handlers
from litbrief.runtime.host import Host, Service

_OPTIONS = (
    ("grpc.max_receive_message_length", contracts.MAX_MESSAGE_BYTES),
    # Otherwise a second server on the same port would silently take half of the calls.
    ("grpc.so_reuseport", 0),
    # Callers resolve names again when a connection ends, and so find new replicas.
    ("grpc.max_connection_age_ms", 300_000),
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
)


@asynccontextmanager
async def serving(
    role: str, service: Service, addresses: list[str], host: Host
) -> AsyncIterator[list[str]]:
    """Yields the addresses, with the port that any ":0" was given."""
    server = grpc.aio.server(options=_OPTIONS)
    authenticate = service.authenticate or host.vouchers.verify
    descriptors = {contracts.service_named(name): by for name, by in service.servicers.items()}
    server.add_generic_rpc_handlers(
        [handlers(role, descriptor, by, authenticate) for descriptor, by in descriptors.items()]
    )
    names = [descriptor.full_name for descriptor in descriptors]
    probes = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(probes, server)
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    for name in names:
        await probes.set(name, health_pb2.HealthCheckResponse.SERVING)

    bound = [_listen(server, address, host) for address in addresses]
    await server.start()
    try:
        yield bound
    finally:
        grace = 0 if host.one_off else host.site.shutdown_seconds
        await probes.enter_graceful_shutdown()
        await asyncio.gather(server.stop(grace), *([service.drain(grace)] if service.drain else []))


def _listen(server: grpc.aio.Server, address: str, host: Host) -> str:
    try:
        if tls := host.tls_for(address):
            credentials = tls.server_credentials(mutual=host.site.tls_mutual)
            port = server.add_secure_port(address, credentials)
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise FailedPrecondition(
            f"cannot listen on {address}: the port is taken, or the address or certificate is wrong"
        ) from None
    return address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
