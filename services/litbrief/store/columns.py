"""Column types and values that the services' tables share."""

import secrets
from typing import Generic, TypeVar

import sqlalchemy as sa
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

M = TypeVar("M", bound=Message)

# SQLite counts up only a column that is declared exactly INTEGER.
Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Proto(sa.TypeDecorator[M], Generic[M]):
    """A protobuf message, stored in its wire format. In a migration it is `sa.LargeBinary`."""

    impl = sa.LargeBinary
    cache_ok = True

    def __init__(self, message: type[M]) -> None:
        super().__init__()
        self.message = message

    def process_bind_param(self, value: M | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else value.SerializeToString()

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> M | None:
        return None if value is None else self.message.FromString(value)


def new_name(kind: str) -> str:
    """A resource name that cannot be guessed, such as "reports/3f9c0e…"."""
    return f"{kind}/{secrets.token_hex(10)}"


def as_timestamp(seconds: float | None) -> Timestamp | None:
    """Times are stored as seconds since 1970, which both stores compare alike."""
    if seconds is None:
        return None
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1e6) * 1000)
