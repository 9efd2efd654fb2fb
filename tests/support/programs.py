"""Programs from conda-forge, installed on first use. No conda is needed on the machine."""

import asyncio
import itertools
import os
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import rattler
from filelock import FileLock

# Under the temporary folder, because servers that refuse root must be able to read them.
PROGRAMS = Path(
    os.environ.get("LITBRIEF_TEST_PROGRAMS")
    or Path(tempfile.gettempdir(), f"litbrief-test-programs-{os.getuid()}")
)
NOBODY = 65534

_FIRST_PORT = 20_000
_port_offsets = itertools.count(os.getpid() * 499)


def install(name, *specs):
    """The prefix that holds `specs`, such as "postgresql 17.*"."""
    prefix = PROGRAMS / name
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    with FileLock(PROGRAMS / f"{name}.lock"):
        done = prefix / ".installed"
        if not done.exists() or done.read_text() != repr(specs):
            with ThreadPoolExecutor(1) as thread:  # the caller may be on an event loop
                thread.submit(asyncio.run, _install(prefix, specs)).result()
            done.write_text(repr(specs))
    return prefix


async def _install(prefix, specs):
    virtual = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=virtual)
    await rattler.install(records, prefix, cache_dir=PROGRAMS / "cache", show_progress=False)


def free_port():
    """From below the range for outgoing connections, one of which could take it meanwhile."""
    while True:
        port = _FIRST_PORT + next(_port_offsets) % 12_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def unprivileged():
    """What to put before a command so that it runs as nobody when we are root.

    Not `subprocess`'s `user`, which forks, and a fork can crash in gRPC's handlers.
    """
    setpriv = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return setpriv if os.getuid() == 0 else []


@contextmanager
def unprivileged_folder():
    with tempfile.TemporaryDirectory(prefix="litbrief-test-") as folder:
        if os.getuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        yield Path(folder)


class Process:
    """A server that can be started, killed and started again. It logs to a file."""

    def __init__(self, command, *, ready, log, **options):
        self.command, self.ready, self.log, self.options = command, ready, log, options
        self.popen = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def wait_until_ready(self, patience=240):
        deadline = time.monotonic() + patience
        while not self._is_ready():
            if self.popen.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{self.command} did not start:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.1)

    def start(self):
        self.launch()
        self.wait_until_ready()
        return self

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self):
        self.popen.terminate()
        try:
            self.popen.wait(10)
        except subprocess.TimeoutExpired:
            self.kill()

    def _is_ready(self):
        try:
            return self.ready()
        except OSError:
            return False
