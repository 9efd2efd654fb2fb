"""`litbrief eval` and `litbrief bench`, as they are typed."""

import csv
import json
import runpy
import subprocess
import sys
from zipfile import ZipFile

import lxml.html
import pytest

from litbrief.evaluation.judged import has_excerpts
from litbrief.evaluation.responses import Response
from litbrief.reports.astabench import to_astabench
from litbrief.v1.report_service_pb2 import ListReportsRequest
from tests.evaluation.support import EXPECTED, RECORD, judging, saved
from tests.support.deployment import QUESTION, litbrief
from tests.training import site
from tests.training.site import quick

HOSTILE = '=HYPERLINK("x") <script>alert(1)</script>'


@pytest.fixture(scope="module")
async def campus(tmp_path_factory):
    async with site.campus_with_a_model(tmp_path_factory.mktemp("home")) as campus:
        yield campus


async def as_json(campus, *arguments):
    return json.loads((await site.run(campus, *arguments, "--format=json")).stdout)


async def leftovers(campus):
    return (await (await campus.admin()).reports.ListReports(ListReportsRequest())).reports


def test_a_judged_run_is_shown_safely_and_resumes_where_the_judge_failed(tmp_path):
    file = saved(tmp_path / "reports.jsonl", RECORD, RECORD | {"question": HOSTILE})
    command = "eval", file, "--no-check", "--format=json", "-o", tmp_path / "run", "--deepscholar"
    slips = judging(rubric=lambda prompt: "Hm." if "HYPERLINK" in prompt else {"grades": [2, 1, 0]})
    with quick(slips) as judge:
        summary = json.loads(litbrief(*command, judge_url=judge.url).stdout)
        assert {name: summary[name] for name in EXPECTED} == pytest.approx(EXPECTED)
        assert (summary["malformed_replies"], summary["intervals"]["rubric_score"]["n"]) == (3, 1)
        assert (summary["citation_density"], summary["citation_diversity"]) == (0.5, None)

        page = lxml.html.parse(tmp_path / "run/summary.html").getroot()
        assert HOSTILE in page.text_content()
        assert "Malformed replies from the judge: 3" in page.text_content()
        assert page.xpath("//svg//rect")
        assert not page.xpath("//script | //*[@src or @href]")
        rows = list(csv.DictReader((tmp_path / "run/cases.csv").open(encoding="utf-8-sig")))
        assert (rows[1]["question"], rows[1]["rubric_score"]) == (f"'{HOSTILE}", "")
        intro = (tmp_path / "run/deepscholar/0/intro.md").read_text()
        assert "by 40% [2401.00001](https://arxiv.org/abs/2401.00001)." in intro
        (paper,) = csv.DictReader((tmp_path / "run/deepscholar/0/paper.csv").open())
        assert (paper["id"], paper["title"]) == ("2401.00001", "Drought in lakes")

        judge.calls.clear()
        judge.respond = judging()
        summary = json.loads(litbrief(*command, judge_url=judge.url).stdout)
        assert (len(judge.calls), summary["intervals"]["rubric_score"]["n"]) == (1, 2)


async def test_reports_from_elsewhere_are_checked(campus, tmp_path):
    summary = await as_json(campus, "eval", saved(tmp_path / "reports.jsonl", RECORD))
    assert (summary["claim_count"], summary["supported_count"]) == (6, 1)
    assert summary["supported_share"] == 1 / 6


async def test_questions_are_asked_once_and_two_runs_are_compared(campus, tmp_path):
    questions = QUESTION, "How do efflux pumps make bacteria resistant?", "Why? " * 5000
    file = saved(tmp_path / "questions.jsonl", *questions)
    first = await as_json(campus, "eval", file, "-o", tmp_path / "first")
    assert (first["reports"], first["failed"]) == (2, 1)
    assert all(found["mean"] > 0 for found in first["intervals"].values())
    assert not await leftovers(campus)

    campus.model.respond = site.write_badly
    assert await as_json(campus, "eval", file, "-o", tmp_path / "first") == first
    with quick(judging(pairwise=lambda p: site.prefer_citations(p, {}), citations="{}")) as judge:
        options = "--against", tmp_path / "first", "--judge-url", judge.url, "-o", tmp_path / "next"
        comparison = (await as_json(campus, "eval", file, *options))["comparison"]
    campus.model.respond = site.write_report
    assert (comparison["pairs"], comparison["losses"], comparison["win_rate"]["mean"]) == (2, 2, 0)
    difference = comparison["differences"]["citation_density"]
    assert difference["mean"] == pytest.approx(-first["citation_density"])


async def test_bench_times_each_concurrency_and_leaves_no_report(campus, monkeypatch):
    model, route = campus.model, campus.model.route

    async def with_metrics(exchange):
        if exchange.path != "/metrics":
            return await route(exchange)
        counters = {"draft": 1000 + 4 * len(model.calls), "accepted": 3 * len(model.calls)}
        return exchange.reply(
            "".join(
                f"# TYPE vllm:spec_decode_num_{name}_tokens_total counter\n"
                f'vllm:spec_decode_num_{name}_tokens_total{{engine="0"}} {count}.0\n'
                for name, count in counters.items()
            )
        )

    monkeypatch.setattr(model, "route", with_metrics)
    monkeypatch.setattr(model, "speed", 1)
    model.calls.clear()
    options = "--concurrency=1,3", "--rounds=1", "--gpus=2", f"--metrics-url={model.url}/metrics"
    one, three = (await as_json(campus, "bench", *options))["levels"]
    assert (one["reports"], three["reports"], len(model.calls)) == (1, 3, 5)
    assert one["draft_acceptance"] == three["draft_acceptance"] == 0.75
    writing = model.calls[1]["end"] - model.calls[1]["start"]
    assert 0 < one["first_text_p50_seconds"] < one["whole_report_p50_seconds"] > writing
    assert 0 < one["reports_per_gpu_hour"] < 3600 / one["whole_report_p50_seconds"] / 2
    assert not await leftovers(campus)


@pytest.mark.data
async def test_our_format_meets_astabenchs_own_types_and_keeps_full_credit(campus, tmp_path):
    download = "download", "--no-deps", "--only-binary=:all:", "astabench==0.5.4"
    subprocess.run([sys.executable, "-m", "pip", *download], cwd=tmp_path, check=True)  # noqa: ASYNC221
    module = ZipFile(next(tmp_path.glob("*.whl"))).extract("astabench/types/sqa.py", tmp_path)
    types = runpy.run_path(module)

    # This model copies its sources' sentences, which is the likeliest way to lose the credit.
    report = await (await campus.user()).ask(QUESTION)
    await as_json(campus, "eval", saved(tmp_path / "q.jsonl", QUESTION), "-o", tmp_path / "run")
    (of_a_run,) = json.loads((tmp_path / "run/astabench.json").read_text())
    for written in (to_astabench(report), of_a_run["response"]):
        for name in ("SQAResponse", "SQAResponseWithTable"):
            assert types[name].model_validate(written, strict=True).sections
        cited = [
            (c, s.text) for s in Response.model_validate(written).sections for c in s.citations
        ]
        assert cited
        assert all(c.id in text and has_excerpts(c, text) for c, text in cited)
