"""Each benchmark is a module here with `measure(data: Path) -> dict`, plain or async."""

import argparse
import asyncio
import importlib
import inspect
import json
from pathlib import Path

from litbrief.runtime.telemetry import configure_logging

names = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "def measure(" in path.read_text()
)
parser = argparse.ArgumentParser(prog="benchmarks/run")
parser.add_argument("name", choices=names)
parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
arguments = parser.parse_args()

configure_logging(None)
figures = importlib.import_module(f"benchmarks.{arguments.name}").measure(arguments.data.resolve())
print(json.dumps(asyncio.run(figures) if inspect.iscoroutine(figures) else figures))
