"""The private folder of an installation. A laptop may really be a shared login node."""

import ipaddress
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from litbrief.errors import FailedPrecondition

# A socket's whole path must fit in about a hundred bytes.
_LONGEST_SOCKET_PARENT = 70


def private_folder(path: Path) -> Path:
    path = path.expanduser().absolute()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FailedPrecondition(f"cannot use {path} as LITBRIEF_HOME: {error.strerror}") from None
    with suppress(PermissionError):  # a mounted volume belongs to root, and to one pod
        path.chmod(0o700)
    return path


def kept_secret(home: Path, name: str) -> str:
    """A random string that is made once, however many processes ask at the same moment."""
    path = private_folder(home) / name
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(32))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text().strip()


@contextmanager
def socket_folder(home: Path) -> Iterator[Path]:
    home = private_folder(home)
    parent = home if len(bytes(home)) <= _LONGEST_SOCKET_PARENT else None
    with tempfile.TemporaryDirectory(prefix="run-", dir=parent) as folder:
        yield Path(folder)


def local_token(home: Path) -> str:
    """What the owner of `home` signs in with, where the gateway has no other sign-in."""
    return kept_secret(home, "token")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
