"""The command line, as a process of its own on a private home."""

import json
import shutil
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from litbrief.cli.options import year_range
from litbrief.errors import InvalidArgument
from tests.support.deployment import COMMAND, LIBRARY, QUESTION, Server, environment, litbrief
from tests.support.paced_model import PacedModel, restate
from tests.support.programs import free_port


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("cli") / "home"
    assert litbrief("add", LIBRARY, home=home).stdout == "Added 6 papers.\n"
    return home


def saved_name(done):
    return done.stderr.split("Saved as ")[1].strip()


def test_a_report_is_streamed_and_kept_in_every_format(home):
    asked = litbrief("ask", QUESTION, home=home)
    name = saved_name(asked)

    def shown(format_name):
        return litbrief("reports", "show", name, "--format", format_name, home=home).stdout

    assert "extractive writer" in asked.stdout
    assert "(mechanisms.pdf, p" in asked.stdout
    assert shown("md") == asked.stdout
    assert json.loads(shown("json"))["statistics"]["supported_share"] == 1
    assert json.loads(shown("events").splitlines()[-1])["end"]["state"] == "STATE_SUCCEEDED"
    assert json.loads(shown("astabench"))["sections"][0]["citations"][0]["id"] == "[1]"
    assert stat.S_IMODE(home.stat().st_mode) == 0o700

    litbrief("feedback", name, "up", "--citation", "1", home=home)
    assert name in litbrief("reports", "list", home=home).stdout
    litbrief("reports", "rm", name, home=home)
    assert name not in litbrief("reports", "list", home=home).stdout


def test_paths_narrow_the_answer_and_an_unreadable_one_is_named(home, tmp_path):
    (tmp_path / "torn.pdf").write_bytes((LIBRARY / "measuring.pdf").read_bytes()[:300])
    paths = [LIBRARY / "stewardship.pdf", tmp_path / "torn.pdf"]
    done = litbrief("ask", QUESTION, *paths, "-o", tmp_path / "report.json", home=home)
    report = json.loads((tmp_path / "report.json").read_text())
    assert [source["filename"] for source in report["sources"]] == ["stewardship.pdf"]
    assert "torn.pdf" in done.stderr
    assert "torn.pdf" in report["notices"][0]["message"]
    assert not done.stdout


def test_one_bad_file_spoils_no_batch(tmp_path):
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "Études 50% #1.MD").write_text("# Bees\n\nBees see ultraviolet light very well.")
    shutil.copy(tmp_path / "Études 50% #1.MD", tmp_path / "copy.md")
    done = litbrief("add", tmp_path, home=tmp_path / ".home", check=False)
    assert done.returncode == 1
    assert "empty.pdf: " in done.stderr
    assert "duplicate: " in done.stdout
    assert "Added 1 paper; 1 already there." in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " "], "the question is empty"),
        (["ask", "Why?", "nowhere.pdf"], "nowhere.pdf: no such file"),
        (["ask", "Why?", "--model-url", "htp:/oops"], "MODEL_URL"),
        (["ask", QUESTION, "--model-url", f"http://127.0.0.1:{free_port()}"], "http://127.0.0.1:"),
        (["ask", QUESTION, "--mode", "thinking"], "LITBRIEF_THINKING_URL"),
        (["ask", "Why?", "--yaers", "2020"], "--yaers"),
        (["ask", "Why?", "--years", "2025-2020"], "runs backwards"),
        (["ask", "Why?", "-o", "no/such/folder.md"], "cannot write"),
        (["search", "bees", "--server", f"127.0.0.1:{free_port()}"], "cannot reach litbrief"),
        (["serve", "--host", "0.0.0.0"], "LITBRIEF_OIDC_ISSUER"),
    ],
    ids=range(10),
)
def test_a_failure_is_one_clear_line(home, arguments, cause):
    done = litbrief(*arguments, home=home, check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode
    assert cause in line
    assert not done.stdout


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("2020", (2020, 2020)),
        ("2018–2022", (2018, 2022)),
        ("2020-", (2020, None)),
        ("-2015", (None, 2015)),
    ],
)
def test_year_ranges(text, years):
    assert year_range(text) == years


@pytest.mark.parametrize("text", ["", "-", "20", "20202021", "recent"])
def test_what_is_no_year_range_is_refused(text):
    with pytest.raises(InvalidArgument):
        year_range(text)


def test_two_commands_at_once_share_a_new_home_and_keep_their_own_model(tmp_path):
    with (
        PacedModel(lambda prompt, _: restate(prompt, 60), speed=20) as model,
        ThreadPoolExecutor() as pool,
    ):
        runs = [
            pool.submit(litbrief, "ask", QUESTION, LIBRARY, *more, home=tmp_path)
            for more in ([], ["--model-url", model.url])
        ]
        quoted, written = (run.result().stdout for run in runs)
    assert "extractive writer" in quoted
    assert "Written in Fast mode" in written
    assert len(litbrief("docs", "list", home=tmp_path).stdout.splitlines()) == 6


def test_interrupting_cancels_the_report(home):
    with PacedModel(lambda prompt, _: restate(prompt), speed=0.3) as model:
        command = [*COMMAND, "ask", QUESTION, "--model-url", model.url]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, env=environment(home=home), **pipes) as asking:
            assert asking.stdout.read(2) == b"# "
            asking.send_signal(signal.SIGINT)
            _, errors = asking.communicate()
    assert asking.returncode == 130
    assert b"Traceback" not in errors
    assert "cancelled" in litbrief("reports", "list", home=home).stdout.splitlines()[0]


def test_papers_are_listed_corrected_searched_and_deleted(tmp_path):
    def run(*arguments):
        return litbrief(*arguments, home=tmp_path / "home").stdout

    records = [("d1", "Bees see ultraviolet light."), ("d2", "Glaciers carve valleys.")]
    lines = [json.dumps({"_id": key, "title": "", "text": text}) for key, text in records]
    (tmp_path / "corpus.jsonl").write_text("\n".join(lines))
    (tmp_path / "queries.jsonl").write_text('{"_id": "q1", "text": "What do bees see?"}\n\n')
    run("add", tmp_path / "corpus.jsonl")
    trec = run("search", "--queries", tmp_path / "queries.jsonl", "--format", "trec")
    assert trec.startswith("q1 Q0 d1 1 ")

    bees = json.loads(run("search", "bees and light", "--format", "json"))["sources"][0]["document"]
    run("docs", "edit", bees, "--author", "Doe, Jane", "--year", "2021")
    items = {item["id"]: item for item in json.loads(run("docs", "list", "--format", "csl-json"))}
    assert items[bees]["author"] == [{"family": "Doe", "given": "Jane"}]
    assert items[bees]["custom"] == {"filename": "corpus.jsonl"}
    run("docs", "rm", bees)
    assert run("search", "bees and light").startswith("No evidence")


def test_check_judges_pairs(home):
    source = "We studied 40 hives. Mite counts fell by 30% after treatment."
    claims = {"a": "Mite counts fell by 30% after treatment.", "b": "Mite counts fell by 80%."}
    pairs = "\n".join(
        json.dumps({"id": k, "claim": v, "source": source}) for k, v in claims.items()
    )
    quoted, altered = map(
        json.loads, litbrief("check", "-", stdin=pairs, home=home).stdout.splitlines()
    )
    assert (quoted["id"], quoted["verdict"], quoted["drift"]) == ("a", "supported", [])
    assert altered["verdict"] != "supported"
    assert "number" in altered["drift"]


def test_a_server_without_sign_in_requires_the_token_that_it_prints(home, tmp_path):
    with Server(None, tmp_path, home=home) as server:
        search = ("search", "efflux pumps", "--server", server.address)
        assert "token is needed" in litbrief(*search, home=tmp_path, check=False).stderr
        token = server.log.read_text().split("LITBRIEF_TOKEN=")[1].split()[0]
        assert "mechanisms.pdf" in litbrief(*search, home=tmp_path, token=token).stdout
    assert server.popen.returncode == 0
