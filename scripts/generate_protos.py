"""Generate the Python code and type stubs of protos/ into services/litbrief/v1/."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def generate(target: Path) -> None:
    protos = sorted(ROOT.glob("protos/litbrief/v1/*.proto"))
    with_services = [proto for proto in protos if "\nservice " in proto.read_text()]
    plugins = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for files, outputs in (
        (protos, [f"--python_out={target}", f"--mypy_out=quiet:{target}"]),
        (with_services, [f"--grpc_python_out={target}", f"--mypy_grpc_out=quiet:{target}"]),
    ):
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
        subprocess.run([*protoc, *outputs, *files], check=True, env=os.environ | {"PATH": plugins})
    (target / "litbrief/v1/__init__.py").touch()


if __name__ == "__main__":
    generate(ROOT / "services")
