import json

from lxml import html

from litbrief.v1.library_pb2 import ListDocumentsRequest
from litbrief.v1.report_service_pb2 import UpdateReportRequest
from tests.support.deployment import QUESTION
from tests.web.conftest import http_client
from tests.web.reports import MARKUP

HOSTILE = MARKUP.replace("/", "")  # a file's name has no slash


async def test_what_users_papers_and_models_say_stays_text_on_every_page(campus, tmp_path, model):
    user = await campus.user(MARKUP, groups=[MARKUP])
    file = tmp_path / f"{HOSTILE}.txt"
    file.write_text(f"Bacteria become resistant to antibiotics by mutation, as {MARKUP} shows.")
    await user.add(file, collection=HOSTILE)
    [paper] = (await user.library.ListDocuments(ListDocumentsRequest())).documents
    async with http_client(campus.url, campus.keys[MARKUP]) as http:
        fields = dict.fromkeys(("title", "authors", "venue", "volume"), MARKUP)
        assert (await http.post(f"/{paper.name}", data=fields)).is_redirect
        report = await user.ask(f"{QUESTION} {MARKUP}")
        paths = ["/", "/reports", f"/{report.name}", "/library", "/library?show=files", "/keys"]
        paths += [f"/{paper.name}", f"/library?collection={paper.collection}"]
        replies = [await http.get(path) for path in paths] + [
            await http.post("/preview", json={"report": {"question": report.question}}),
            await http.post("/library/search", json={"query": QUESTION}),
            await http.get(
                "/library", params={"collection": MARKUP}, headers={"Accept": "text/html"}
            ),
        ]
    for reply in replies:
        page = html.fromstring(reply.text)
        assert "<img src=x" in page.text_content(), reply.url
        assert not page.xpath("//img | //script[not(@src)] | //*[@onerror or @style]"), reply.url


async def test_a_shared_report_is_read_without_its_owners_controls(campus, reader, model):
    report, _ = await reader.ask(QUESTION), await campus.user("colleague")
    async with http_client(campus.url, campus.keys["colleague"]) as http:
        for path in ("", "/live", "/export"):
            assert (await http.get(f"/{report.name}{path}")).status_code == 404
        shared = {"name": report.name, "sharing": {"users": ["colleague"]}}
        await reader.reports.UpdateReport(
            UpdateReportRequest(report=shared, update_mask={"paths": ["sharing"]})
        )
        page = html.fromstring((await http.get(f"/{report.name}")).text)
        assert page.xpath("//span[@class='sentence']")
        assert not page.xpath("//form[@data-call]")
        assert (await http.get(f"/{report.sources[0].document}/original")).status_code == 404


async def test_the_library_pages_through_every_paper_and_keeps_authors_on_saving(campus, tmp_path):
    user = await campus.user("collector")
    authors = [{"literal": "Example Labs, Inc."}, {"family": "Doe", "given": "Jo"}]
    items = [{"id": n, "title": f"Hive {n}", "abstract": f"It had {n} mites."} for n in range(60)]
    items[-1]["author"] = authors
    (file := tmp_path / "papers.json").write_text(json.dumps(items))
    await user.add(file)
    async with http_client(campus.url, campus.keys["collector"]) as http:
        titles, paths = [], ["/library"]
        while paths:
            page = html.fromstring((await http.get(paths[0])).text)
            titles += page.xpath("//a[@class='title']")
            paths = page.xpath("//a[@rel='next']/@href")
        assert sorted(link.text for link in titles) == sorted(item["title"] for item in items)

        path = next(link.get("href") for link in titles if link.text == "Hive 59")
        form = html.fromstring((await http.get(path)).text).forms[0]
        typed = dict(form.fields) | {"year": "2020"}
        await http.post(path, data=typed | {"authors": f"{typed['authors']}\r\nBo Sample"})
        saved = await http.post("/v1/LibraryService/GetDocument", json={"name": path[1:]})
    assert saved.json()["metadata"]["year"] == 2020
    assert [(a["family"], a["given"]) for a in saved.json()["metadata"]["authors"]] == [
        ("Example Labs, Inc.", ""),
        ("Doe", "Jo"),
        ("Sample", "Bo"),
    ]
