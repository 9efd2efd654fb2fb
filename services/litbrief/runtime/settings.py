"""Settings come from LITBRIEF_* variables. Each service adds a class of its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import platformdirs
from pydantic import Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from litbrief.errors import InvalidArgument


class Settings(BaseSettings):
    """Document each field with `description`: docs/configuration.md is made from it."""

    model_config = SettingsConfigDict(
        env_prefix="LITBRIEF_",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        protected_namespaces=(),
        defer_build=True,
    )


class SiteSettings(Settings):
    """Every service."""

    home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("litbrief"),
        description="The folder for the SQLite store, the embedded index and sockets. "
        "Unset, `litbrief` in the user's data folder.",
    )
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` URL. Unset, the store is SQLite in the home folder."
    )
    database_connections: int = Field(8, ge=1, description="Connections for each service.")
    host: str = Field("127.0.0.1", description="The address that `serve` listens on.")
    port: int | None = Field(
        None, ge=0, le=65535, description="The gRPC port. Unset, the service's usual one."
    )
    intake_address: str = Field("127.0.0.1:50052", description="Where the gateway finds intake.")
    retriever_address: str = Field("127.0.0.1:50053", description="Likewise, the retriever.")
    writer_address: str = Field("127.0.0.1:50054", description="Likewise, the writer.")
    feedback_address: str = Field("127.0.0.1:50055", description="Likewise, feedback.")
    service_secret: SecretStr | None = Field(
        None,
        min_length=32,
        description="The key with which the gateway vouches for its calls to the other services. "
        "Unset, one is generated in the home folder.",
    )
    tls_cert: FilePath | None = Field(
        None, description="A PEM certificate chain. With it, every TCP hop uses TLS."
    )
    tls_key: FilePath | None = Field(None, description="The certificate's private key.")
    tls_ca: FilePath | None = Field(
        None, description="The authorities that peers are checked against. Unset, the system's."
    )
    tls_mutual: bool = Field(
        False, description="Whether this service demands a client certificate from `tls_ca`."
    )
    lease_seconds: float = Field(
        10, gt=0, description="How long a silent replica keeps a job before another takes it over."
    )
    job_attempts: int = Field(6, ge=1, description="How often a job is started before it fails.")
    shutdown_seconds: float = Field(
        90, ge=0, description="How long streams and jobs may run on after SIGTERM."
    )
    metrics_port: int | None = Field(None, description="The port for Prometheus. Unset, none.")
    log_level: Literal["debug", "info", "warning", "error"] | None = Field(
        None, description="Unset, `serve` logs from `info` and other commands from `error`."
    )


S = TypeVar("S", bound=Settings)


def load(kind: type[S], overrides: Mapping[str, Any]) -> S:
    """The environment's settings, under any that a command's options override."""
    try:
        return kind(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f"LITBRIEF_{first['loc'][0]}".upper() if first["loc"] else "settings"
        cause = first["msg"].removeprefix("Value error, ")
        raise InvalidArgument(f"{name}: {cause}", reason="BAD_SETTING") from None
