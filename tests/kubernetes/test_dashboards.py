"""A real Prometheus scrapes litbrief while it writes reports, and is asked every query."""

import asyncio
import json
import re
import urllib.parse
import urllib.request

import pytest

from litbrief.client import AsyncClient
from litbrief.errors import Error
from litbrief.v1.feedback_pb2 import SetFeedbackRequest
from tests.kubernetes.support import alert_rules
from tests.support.deployment import ADMIN_KEY, LIBRARY, QUESTION, ROOT, Server
from tests.support.paced_model import PacedModel, restate
from tests.support.programs import Process, free_port, install
from tests.support.waiting import eventually

pytestmark = pytest.mark.kubernetes


class FickleModel(PacedModel):
    refusing = False

    async def complete(self, exchange):
        if self.refusing:
            exchange.reply({"error": {"message": "refused"}}, 400)
        else:
            await super().complete(exchange)


class Prometheus(Process):
    def __init__(self, folder, port):
        # The labels that the Prometheus operator gives to a PodMonitor's targets.
        labels = {"namespace": "litbrief", "pod": "litbrief-0", "container": "gateway"}
        targets = [{"targets": [f"127.0.0.1:{port}"], "labels": labels}]
        job = {"job_name": "litbrief", "scrape_interval": "1s", "static_configs": targets}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        self.address = f"127.0.0.1:{free_port()}"
        program = install("prometheus", "prometheus") / "bin/prometheus"
        super().__init__(
            [program, f"--web.listen-address={self.address}"],
            ready=lambda: self.values("up"),
            log=folder / "prometheus.log",
            cwd=folder,
        )

    def values(self, query):
        query = query.replace("$namespace", "litbrief").replace("$window", "15m")
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with urllib.request.urlopen(url, timeout=30) as reply:
            samples = [found["value"][1] for found in json.load(reply)["data"]["result"]]
        return [float(sample) for sample in samples if sample != "NaN"]


async def use(client, model):
    """A report with a vote on it, one with no evidence, and one that fails."""
    model.refusing = False
    report = await client.ask(QUESTION)
    vote = {"report": report.name, "rating": "RATING_UP"}
    await client.feedback.SetFeedback(SetFeedbackRequest(feedback=vote))
    await client.ask("Which glazes did Song dynasty potters use?")
    model.refusing = True
    with pytest.raises(Error):
        await client.ask(QUESTION)


@pytest.fixture(scope="module")
async def prometheus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    with (
        FickleModel(lambda prompt, _: restate(prompt, words=60), speed=20) as model,
        Server(None, folder, admin_key=ADMIN_KEY, model_url=model.url) as server,
        Prometheus(folder, server.metrics_port) as prometheus,
    ):
        async with AsyncClient(server.address, token=ADMIN_KEY) as client:
            await client.add(LIBRARY)
            for count in (1, 2):  # a rate takes two samples
                await use(client, model)
                scraped = f'sum(litbrief_reports_total{{state="failed"}}) == {count}'
                await eventually(lambda query=scraped: asyncio.to_thread(prometheus.values, query))
        yield prometheus


@pytest.mark.parametrize("path", sorted(ROOT.glob("charts/*/dashboards/*")), ids=lambda p: p.stem)
def test_every_panel_on_our_own_metrics_has_data(prometheus, path):
    panels = {p["title"]: p["targets"][0]["expr"] for p in json.loads(path.read_text())["panels"]}
    empty = {title for title, query in panels.items() if not prometheus.values(query)}
    assert empty == {title for title in panels if title.startswith("vLLM")}


def test_the_alerts_select_series_that_exist(prometheus):
    queries = " ".join(rule["expr"] for rule in alert_rules()["groups"][0]["rules"])
    selectors = set(re.findall(r"litbrief_\w+\{.*?\}", queries))
    assert len(selectors) > 8
    assert [selector for selector in selectors if not prometheus.values(selector)] == []
