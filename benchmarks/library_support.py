"""What the library's benchmarks share: the real command line, on an installation of their own."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

LITBRIEF = Path(sys.executable).with_name("litbrief")


class Ran(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float


def environment(home: Path, **settings: object) -> dict[str, str]:
    """The defaults, whatever the user has configured, under `settings`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("LITBRIEF_")}
    ours = {"home": home, **settings}
    return kept | {f"LITBRIEF_{name.upper()}": str(value) for name, value in ours.items()}


def run(command: list[object], env: Mapping[str, str]) -> Ran:
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)
    seconds, after = time.perf_counter() - started, os.times()
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Ran(done.stdout, seconds, cpu)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
