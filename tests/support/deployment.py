"""litbrief as its users run it: a command, one server, or five processes."""

import os
import socket
import subprocess
import sys
import uuid
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from litbrief.client import AsyncClient
from litbrief.serving import ROLES, run_services
from litbrief.v1.account_pb2 import CreateKeyRequest
from tests.support.programs import Process, free_port

ROOT = Path(__file__).parents[2]
LIBRARY = ROOT / "examples/library"
QUESTION = "How do bacteria become resistant to antibiotics, and what slows the spread?"
ADMIN_KEY = "an-admin-key-that-only-tests-use-0123"
COMMAND = [sys.executable, "-m", "litbrief"]


def environment(**settings):
    """This process's environment, with `home=...` as LITBRIEF_HOME and so on."""
    named = {
        name if name.isupper() else f"LITBRIEF_{name.upper()}": v for name, v in settings.items()
    }
    return os.environ | {name: str(value) for name, value in named.items()}


def litbrief(*arguments, check=True, stdin=None, **settings):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(**settings),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not (check and done.returncode), done.stderr
    return done


class Campus:
    """Clients of a gateway, one for each user."""

    def __init__(self, address, stack):
        self.address, self._stack, self.keys = address, stack, {}

    async def signed_in(self, token):
        return await self._stack.enter_async_context(AsyncClient(self.address, token=token))

    async def admin(self):
        return await self.signed_in(ADMIN_KEY)

    async def user(self, name=None, *, groups=(), role="ROLE_USER"):
        """A user that nobody has been before, unless named."""
        principal = {"user": name or uuid.uuid4().hex, "groups": groups, "role": role}
        request = CreateKeyRequest(key={"principal": principal})
        key = await (await self.admin()).accounts.CreateKey(request)
        self.keys[principal["user"]] = key.secret
        return await self.signed_in(key.secret)


@asynccontextmanager
async def campus_at(address):
    async with AsyncExitStack() as stack:
        yield Campus(address, stack)


@asynccontextmanager
async def campus_in_process(**settings):
    """All five services in this process, with sign-in by key."""
    settings = {"port": 0, "admin_key": ADMIN_KEY, "shutdown_seconds": 0} | settings
    async with (
        run_services(ROLES, settings, one_off=False) as host,
        campus_at(host.addresses["gateway"]) as campus,
    ):
        campus.addresses = host.addresses
        yield campus


class Server(Process):
    """`litbrief serve`, for one service or for all."""

    def __init__(self, role, folder, port=None, **settings):
        self.port, self.metrics_port = port or free_port(), free_port()
        own = {"home": folder / f"home-{self.port}", "metrics_port": self.metrics_port}
        self.address = f"127.0.0.1:{self.port}"
        super().__init__(
            [*COMMAND, "serve", *([role] if role else []), "--port", str(self.port)],
            ready=self._listens,
            log=folder / f"{role or 'all'}-{self.port}.log",
            env=environment(**(own | settings)),
        )

    def _listens(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True


@contextmanager
def separate_services(folder, postgres, opensearch, replicas=None, **settings):
    """Each service in processes of its own that share no folder. Yields lists of them, by role."""
    ports = {role: [free_port() for _ in range((replicas or {}).get(role, 1))] for role in ROLES}
    shared = {
        "database_url": postgres.new_database(),
        "opensearch_url": opensearch.url,
        "opensearch_index": f"test-{uuid.uuid4().hex}",
        "service_secret": uuid.uuid4().hex,
        "admin_key": ADMIN_KEY,
        "shutdown_seconds": 5,
    }
    for role in ROLES.keys() - {"gateway"}:
        shared[f"{role}_address"] = "ipv4:" + ",".join(f"127.0.0.1:{port}" for port in ports[role])
    servers = {
        role: [Server(role, folder, port, **(shared | settings)) for port in ports[role]]
        for role in ROLES
    }
    everyone = [server for group in servers.values() for server in group]
    for server in everyone:
        server.launch()
    try:
        for server in everyone:
            server.wait_until_ready()
        yield servers
    finally:
        for server in everyone:
            server.popen.terminate()
        for server in everyone:
            server.stop()
