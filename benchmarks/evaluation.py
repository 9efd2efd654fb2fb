"""Time of the offline statistics, memory of the SFT export, and what screening wrongly drops."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import sqlalchemy as sa

from litbrief.evaluation.cases import read_cases
from litbrief.evaluation.files import json_line
from litbrief.gateway.tables import report_archives, reports
from litbrief.runtime.settings import SiteSettings
from litbrief.store.database import Database
from litbrief.training.screening import cause_to_drop
from litbrief.v1.report_pb2 import MODE_THINKING
from tests.feedback.support import consent
from tests.support.deployment import ADMIN_KEY, COMMAND, QUESTION, environment
from tests.training.site import campus_with_a_model

SIZES = (5_000, 50_000)


def measure(data: Path) -> dict:
    public = data / "scholarqa-cs2"
    offline = _run(
        "eval", public / "reports/test_qwen3_8b_sft.json.gz", "--no-check", "--format=json"
    )
    files = [*public.glob("questions_*.jsonl"), *data.glob("scholarqabench/*.json.gz")]
    questions = {case.question for file in files for case in read_cases(file)}
    return {
        "offline_seconds": offline["seconds"],
        "offline_cpu_seconds": offline["cpu_seconds"],
        "citation_density": round(offline["output"]["citation_density"], 3),
        "research_questions": len(questions),
        "research_questions_dropped": Counter(filter(None, map(cause_to_drop, questions))),
        "sft": asyncio.run(_exports()),
    }


async def _exports() -> dict:
    """Through a gateway, from copies of one report of the stand-in model's."""
    figures = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        queries = folder / "queries.jsonl"
        async with campus_with_a_model(folder / "home") as campus:
            await consent(user := await campus.user())
            report = await user.ask(QUESTION, mode=MODE_THINKING)
            database = Database(SiteSettings(home=folder / "home"))
            for before, size in zip((0, *SIZES), SIZES, strict=False):
                await database.write(_copy, report.name, range(before, size))
                lines = ({"question": _question(n), "split": "sft"} for n in range(size))
                queries.write_text("".join(map(json_line, lines)))
                command = "data", "sft", queries, "-o", folder / "sft"
                run = await asyncio.to_thread(
                    _run, *command, server=campus.address, token=ADMIN_KEY
                )
                assert run.pop("output")["examples"] == size
                figures[size] = run | {
                    "written_mb": (folder / "sft/train.jsonl").stat().st_size >> 20
                }
            database.close()
    return figures


def _question(number: int) -> str:
    return f"{QUESTION} Part {number}."


def _copy(db: sa.Connection, name: str, numbers: range) -> None:
    row = dict(db.execute(reports.select().filter_by(name=name)).one()._mapping)
    folded = db.scalar(sa.select(report_archives.c.folded).filter_by(report=name))
    del row["id"], row["request_id"]
    for number in numbers:
        row["name"], row["accepted"].topic = f"reports/{number}", _question(number)
        db.execute(reports.insert(), row)
        db.execute(report_archives.insert(), {"report": row["name"], "folded": folded, "log": b""})


def _run(*arguments: object, **settings: object) -> dict:
    """Memory is sampled, as the kernel's peak would include this process's at the fork."""
    started, peak_kb = time.monotonic(), 0
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, env=environment(**settings), stdout=subprocess.PIPE) as child:
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            pages = int(Path(f"/proc/{child.pid}/statm").read_text().split()[1])
            peak_kb = max(peak_kb, pages * os.sysconf("SC_PAGE_SIZE") >> 10)
            time.sleep(0.02)
        output = json.load(child.stdout)
    return {
        "seconds": round(time.monotonic() - started, 1),
        "cpu_seconds": round(ended[2].ru_utime + ended[2].ru_stime, 1),
        "peak_mb": peak_kb >> 10,
        "output": output,
    }
