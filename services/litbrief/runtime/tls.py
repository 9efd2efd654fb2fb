"""TLS for gRPC, from files that may be replaced while the process runs."""

from dataclasses import dataclass
from pathlib import Path

import grpc


@dataclass(frozen=True)
class Tls:
    cert: Path | None = None
    key: Path | None = None
    ca: Path | None = None

    def version(self) -> tuple[int, ...]:
        """Changes when a certificate rotates."""
        return tuple(path.stat().st_mtime_ns for path in (self.cert, self.key, self.ca) if path)

    def client_credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(_read(self.ca), _read(self.key), _read(self.cert))

    def server_credentials(self, *, mutual: bool) -> grpc.ServerCredentials:
        def current() -> grpc.ServerCertificateConfiguration:
            pair = (_read(self.key) or b"", _read(self.cert) or b"")
            return grpc.ssl_server_certificate_configuration([pair], _read(self.ca))

        # gRPC calls `current` before each handshake.
        return grpc.dynamic_ssl_server_credentials(current(), current, mutual)


def _read(path: Path | None) -> bytes | None:
    return path.read_bytes() if path else None
