"""Who the running call or job is for, and how the gateway vouches for that to inner services."""

import hmac
import struct
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from litbrief.errors import PermissionDenied, Unauthenticated
from litbrief.v1.account_pb2 import ROLE_ADMIN, Principal, Role

Headers = Mapping[str, str | bytes]

LOCAL_USER = Principal(user="local", role=ROLE_ADMIN)

_VOUCHER_HEADER = "litbrief-voucher-bin"
_VOUCHER_SECONDS = 300
_EXPIRY = struct.Struct(">Q")
_SIGNATURE_BYTES = 32

_caller: ContextVar[Principal] = ContextVar("caller")


def caller() -> Principal:
    return _caller.get()


@contextmanager
def acting_as(principal: Principal) -> Iterator[None]:
    token = _caller.set(principal)
    try:
        yield
    finally:
        _caller.reset(token)


def require_role(role: Role.ValueType, to: str) -> None:
    if caller().role < role:
        name = Role.Name(role).removeprefix("ROLE_").lower()
        raise PermissionDenied(f"it takes the {name} role to {to}")


class Vouchers:
    """Short-lived, signed statements of who a call is for."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    def derive(self, purpose: str) -> str:
        """A stable value that cannot be guessed without the site's secret."""
        return self._sign(b"derive:" + purpose.encode()).hex()

    def issue(self) -> Headers:
        body = _EXPIRY.pack(int(time.time()) + _VOUCHER_SECONDS) + caller().SerializeToString()
        return {_VOUCHER_HEADER: self._sign(b"vouch:" + body) + body}

    async def verify(self, headers: Headers) -> Principal:
        voucher = headers.get(_VOUCHER_HEADER)
        if isinstance(voucher, bytes):
            signature, body = voucher[:_SIGNATURE_BYTES], voucher[_SIGNATURE_BYTES:]
            genuine = hmac.compare_digest(signature, self._sign(b"vouch:" + body))
            if genuine and _EXPIRY.unpack_from(body)[0] > time.time():
                return Principal.FromString(body[_EXPIRY.size :])
        raise Unauthenticated(
            "this service takes calls only from the gateway; "
            "all services need the same LITBRIEF_SERVICE_SECRET and the right time",
            reason="NOT_VOUCHED_FOR",
        )

    def _sign(self, message: bytes) -> bytes:
        return hmac.digest(self._secret, message, "sha256")
