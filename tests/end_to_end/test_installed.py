"""The package as a user installs it, away from the checkout."""

import shutil
import subprocess
import sys

from tests.support.deployment import LIBRARY, QUESTION, ROOT, environment


def test_the_wheel_alone_writes_a_report(tmp_path):
    def run(*command):
        settings = environment(home=tmp_path / "home", PYTHONPATH="", VIRTUAL_ENV=tmp_path / "venv")
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    uv = shutil.which("uv")
    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, "venv")
    run(uv, "pip", "install", "--constraint", ROOT / "constraints.txt", *tmp_path.glob("*.whl"))
    (tmp_path / "pair.jsonl").write_text('{"claim": "Bees can see.", "source": "Bees have sight."}')

    assert "torch" not in run(uv, "pip", "list")
    assert "## References" in run("venv/bin/litbrief", "ask", QUESTION, LIBRARY)
    assert '"support": 0.' in run("venv/bin/litbrief", "check", "pair.jsonl")
