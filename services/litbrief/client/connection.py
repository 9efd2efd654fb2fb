"""From an address as a user writes it to a channel."""

import re
from pathlib import Path

from pydantic import Field, FilePath, SecretStr

from litbrief.errors import InvalidArgument
from litbrief.runtime.channel import Channel
from litbrief.runtime.home import is_loopback
from litbrief.runtime.settings import Settings, SiteSettings, load
from litbrief.runtime.tls import Tls

_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<host>[\w.-]+|\[[\da-fA-F:]+\])(?::(?P<port>\d{1,5}))?/?"
)


class ClientSettings(Settings):
    """The command line and the Python client."""

    server: str | None = Field(
        None,
        description="The gateway's `host:port`. TLS is used except on loopback; "
        "`https://` or `http://` in front decides it outright.",
    )
    token: SecretStr | None = Field(
        None, description="An API key or OIDC token. Unset, the home folder's token, on loopback."
    )
    client_ca: FilePath | None = Field(
        None,
        description="The authorities that the gateway is checked against. Unset, the system's.",
    )
    client_cert: FilePath | None = Field(None, description="A certificate for mutual TLS.")
    client_key: FilePath | None = Field(None, description="Its private key.")


def open_channel(server: str | None, token: str | None) -> Channel:
    settings = load(ClientSettings, {"server": server, "token": token})
    if settings.server is None:
        raise InvalidArgument("name the server, or set LITBRIEF_SERVER")
    target, secure, local = _parse(settings.server)
    token = settings.token.get_secret_value().strip() if settings.token else _own_token(local)
    if not re.fullmatch(r"[!-~]*", token):
        raise InvalidArgument("the token has characters that no token has")
    return Channel(
        target,
        peer=f"litbrief at {settings.server}",
        credentials=lambda: {"authorization": f"Bearer {token}"},
        tls=Tls(settings.client_cert, settings.client_key, settings.client_ca) if secure else None,
    )


def _parse(server: str) -> tuple[str, bool, bool]:
    """gRPC's target, whether to use TLS, and whether it is this machine."""
    if server.startswith("unix:"):
        return server, False, True
    if not (address := _ADDRESS.fullmatch(server)):
        raise InvalidArgument(f'"{server}" is no server address: expected host:port')
    local = is_loopback(address["host"])
    secure = address["scheme"] == "https" if address["scheme"] else not local
    return f"{address['host']}:{address['port'] or (443 if secure else 50051)}", secure, local


def _own_token(local: bool) -> str:
    path = Path(load(SiteSettings, {}).home.expanduser(), "token")
    return path.read_text().strip() if local and path.exists() else ""
