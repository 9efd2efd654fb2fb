import asyncio
import os
import re
import shutil
import subprocess
import sys

import docx

from scripts.generate_api_page import MARK, PAGE, page, public_services
from tests.support.deployment import LIBRARY, environment
from tests.support.programs import install


async def test_the_page_is_current():
    assert PAGE.read_text() == page(await public_services()), "run scripts/generate_api_page.py"


async def test_the_examples_run(campus, tmp_path, model):
    await campus.user("programmer")
    shutil.copy(LIBRARY / "mechanisms.pdf", tmp_path / "paper.pdf")
    path = f"{install('grpcurl', 'grpcurl') / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = environment(
        server=campus.address, url=campus.url, token=campus.keys["programmer"], PATH=path
    )
    interpreters = {"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}
    examples = re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text().partition(MARK)[0], re.DOTALL)
    expected = ["## References", " end\n", "STATE_SUCCEEDED", "STATE_SUCCEEDED"]
    for (language, code), output in zip(examples, expected, strict=True):
        (tmp_path / "report.docx").unlink(missing_ok=True)
        command = [*interpreters[language], code]
        done = await asyncio.to_thread(
            subprocess.run, command, cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        assert output in done.stdout
    assert "References" in [p.text for p in docx.Document(tmp_path / "report.docx").paragraphs]
    assert (tmp_path / "copy.pdf").read_bytes() == (tmp_path / "paper.pdf").read_bytes()
