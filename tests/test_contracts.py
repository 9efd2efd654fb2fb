import subprocess

from scripts.generate_protos import ROOT, generate
from tests.support.programs import install


def test_the_protos_pass_buf_lint():
    buf = install("buf", "buf") / "bin/buf"
    lint = subprocess.run(
        [buf, "lint", ROOT / "protos"], capture_output=True, text=True, check=False
    )
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")


def test_the_generated_code_is_current(tmp_path):
    def files_in(root):
        return {path.name: path.read_text() for path in root.glob("litbrief/v1/*.py*")}

    generate(tmp_path)
    assert files_in(tmp_path) == files_in(ROOT / "services"), "run scripts/generate_protos.py"
