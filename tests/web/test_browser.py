import asyncio
import re
import shutil

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from litbrief.reports.exports import FORMATS
from litbrief.v1.feedback_pb2 import RATING_DOWN, RATING_UP, ListFeedbackRequest
from tests.support.deployment import LIBRARY, QUESTION
from tests.web.reports import MARKUP, varied

pytestmark = pytest.mark.browser
expect.set_options(timeout=90_000)

WIDE, NARROW = {"width": 1280, "height": 860}, {"width": 360, "height": 740}
DROP = """async ([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
async def page():
    """It fails the test on any script error, policy violation or request that leaves."""
    chromium = shutil.which("chromium")
    assert chromium, "install Chromium"
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        context, faults = await browser.new_context(viewport=WIDE), []
        page = await context.new_page()
        page.set_default_timeout(90_000)

        async def refuse(route):
            # The provider's own page asks for a style sheet from outside.
            if "localhost" not in route.request.frame.url:
                faults.append(route.request.url)
            await route.abort()

        await context.route(re.compile(r"^https?://(?!127\.0\.0\.1:|localhost:)"), refuse)
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("dialog", lambda d: d.accept() if d.type == "confirm" else faults.append(d.message))
        yield page
        await browser.close()
    assert not faults


async def audit(page):
    for scheme, size in (("dark", NARROW), ("light", WIDE)):
        await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        await page.set_viewport_size(size)
        found = (await Axe().run(page)).response["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert not [(v["id"], v["nodes"][0]["html"]) for v in serious]
        assert await page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


async def test_a_researchers_whole_visit(page, campus, model):
    await page.goto(f"{campus.url}/library")
    await audit(page)
    await page.get_by_role("link", name="campus account").click()
    await page.get_by_placeholder("sub").fill("visitor")
    await button(page, "Authorize").click()

    await page.set_input_files("[type=file]", LIBRARY / "mechanisms.pdf")
    await expect(page.locator("#listing")).not_to_contain_text("No papers yet")
    for name in ("stewardship.pdf", "measuring.pdf"):
        await page.evaluate(DROP, [name, list((LIBRARY / name).read_bytes())])
    await page.evaluate(DROP, ["broken.pdf", list(b"%PDF-1.4 and no more")])
    await expect(page.locator("a.title")).to_have_count(3)
    await expect(page.locator("li", has_text="broken.pdf")).to_contain_text("Failed")
    await audit(page)
    await page.get_by_role("link", name="How Bacteria Resist").click()
    await page.get_by_label("Year").fill("2021")
    await button(page, "Save").click()
    await expect(page.get_by_text("✓ Saved")).to_be_visible()
    await audit(page)

    await page.get_by_role("link", name="Ask", exact=True).click()
    await page.get_by_label("Question", exact=True).fill(QUESTION)
    await page.get_by_text("Collections and filters").click()
    await button(page, "Preview evidence").click()
    await page.get_by_role("radiogroup", name="Measuring").get_by_label("Exclude").check()
    await page.get_by_role("radiogroup", name="Stewardship").get_by_label("Pin").check()
    await audit(page)

    model.speed = 0.1
    await button(page, "Write from this evidence").click()
    await expect(page.locator("#report > p").first).to_be_visible()
    await page.reload()
    await expect(page.locator(".working")).to_have_text("Writing and checking")
    model.speed = 50
    await expect(button(page, "Write a new version")).to_be_visible()
    watched = await page.inner_text("#report")
    await page.reload()
    assert await page.inner_text("#report") == watched
    name = page.url.removeprefix(f"{campus.url}/")

    evidence = page.locator("#evidence")
    await page.locator(".sentence:has(> .cite)").first.focus()
    await page.keyboard.press("Enter")
    await expect(evidence).to_be_focused()
    await expect(evidence.locator(".verdict")).to_contain_text("Supported")
    await expect(evidence.locator("mark").first).to_be_visible()
    link = await evidence.get_by_role("link", name="Open page").first.get_attribute("href")
    assert re.search(r"#page=\d$", link)
    assert (await (await page.request.get(campus.url + link)).body()).startswith(b"%PDF")
    await audit(page)
    for scope, answer in ((evidence, "No"), (page.locator("#rating"), "Yes")):
        await button(scope, answer).first.click()
        await expect(button(scope, answer).first).to_have_attribute("aria-pressed", "true")
    await page.locator(".sentence", has_text="green tea").click()
    await expect(evidence.locator(".verdict.warn")).to_be_visible()
    await page.keyboard.press("Escape")

    await button(page, "Share").click()
    await page.get_by_label("Groups").fill("lab; ward")
    await button(page, "Save").click()
    await expect(page.locator("#share output")).to_contain_text("Saved")
    await audit(page)
    await page.keyboard.press("Escape")
    await button(page, "Export").click()
    await page.get_by_label("Citation style").select_option("ieee")
    async with page.expect_download() as download:
        await button(page, "Markdown").click()
    assert "Resist Antibiotics,” 2021." in (await (await download.value).path()).read_text()
    await page.keyboard.press("Escape")

    await page.locator("#follow-up").fill("Drop the last section")
    await page.keyboard.press("Control+Enter")
    await expect(page.locator(".head")).to_contain_text("Version 2")
    await expect(button(page, "Write a new version")).to_be_visible()
    await expect(page.locator("#report")).not_to_contain_text("green tea")
    await button(page, "Delete").click()
    await expect(page.locator("a.title")).to_have_text([QUESTION])
    await audit(page)

    await page.get_by_role("link", name="Account").click()
    await page.get_by_label("What it is for").fill("Notebook")
    await button(page, "Issue a key").click()
    await expect(button(page, "Revoke Notebook")).to_be_visible()
    await audit(page)
    client = await campus.signed_in(await page.input_value("#issued input"))
    report, votes = await asyncio.gather(
        client.get(name), client.feedback.ListFeedback(ListFeedbackRequest())
    )
    assert {s.filename: s.pinned for s in report.sources} == {
        "mechanisms.pdf": False,
        "stewardship.pdf": True,
    }
    assert report.sharing.groups == ["lab", "ward"]
    assert [(vote.rating, bool(vote.document)) for vote in votes.feedback] == [
        (RATING_UP, False),
        (RATING_DOWN, True),
    ]
    await button(page, "Revoke Notebook").click()
    await expect(button(page, "Revoke Notebook")).to_have_count(0)


async def test_the_exported_file_works_alone(page, tmp_path):
    (file := tmp_path / "report.html").write_bytes(FORMATS["html"].render(varied(MARKUP)))
    await page.goto(file.as_uri())
    await page.locator(".sentence").first.focus()
    await page.keyboard.press("ArrowDown")
    await expect(page.locator("#evidence mark")).to_have_text("Mites were linked to winter losses.")
    await expect(page.locator(".drift")).to_contain_text(f"“cause{MARKUP}”")
    await expect(page.locator(".drift")).to_contain_text("“linked to”")
    await audit(page)
