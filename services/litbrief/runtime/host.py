"""What a service is given by the process that runs it, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from litbrief.runtime.channel import Channel
from litbrief.runtime.handlers import Authenticate
from litbrief.runtime.identity import Vouchers
from litbrief.runtime.settings import S, SiteSettings, load
from litbrief.runtime.tls import Tls


@dataclass(frozen=True)
class Host:
    site: SiteSettings
    overrides: Mapping[str, Any]
    vouchers: Vouchers
    # Whether the process is one command, which runs its own jobs and then exits.
    one_off: bool
    # Where the services of this process listen.
    addresses: dict[str, str] = field(default_factory=dict)
    channels: dict[str, Channel] = field(default_factory=dict)

    def settings(self, kind: type[S]) -> S:
        return load(kind, self.overrides)

    def tls_for(self, address: str) -> Tls | None:
        if self.site.tls_cert is None or address.startswith("unix:"):
            return None
        return Tls(self.site.tls_cert, self.site.tls_key, self.site.tls_ca)

    def channel(self, role: str) -> Channel:
        """To an inner service, vouching for whoever is the caller at the time of each call."""
        if role not in self.channels:
            address = self.addresses.get(role) or getattr(self.site, f"{role}_address")
            self.channels[role] = Channel(
                address,
                peer=f"the {role} service",
                credentials=self.vouchers.issue,
                tls=self.tls_for(address),
                tries=1 if self.one_off else 4,
            )
        return self.channels[role]


@dataclass(frozen=True)
class Service:
    """Each service package has `service.open_service(host)`, a context manager that yields one."""

    # By the name of the gRPC service that each implements, such as "WriterService".
    servicers: Mapping[str, object]
    # Unset, it takes only calls that the gateway vouches for.
    authenticate: Authenticate | None = None
    # At shutdown: take no new work, and finish the rest within so many seconds.
    drain: Callable[[float], Awaitable[None]] | None = None
