import re

from scripts import generate_settings_page
from tests.support.deployment import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_the_configuration_page_is_current():
    page = generate_settings_page.PAGE.read_text()
    assert page == generate_settings_page.render(), "run scripts/generate_settings_page.py"


def test_every_setting_that_a_page_names_exists():
    known = generate_settings_page.PAGE.read_text()
    named = {name for page in PAGES for name in re.findall(r"LITBRIEF_\w+", page.read_text())}
    assert {name for name in named if name not in known} == {"LITBRIEF_URL"}  # the examples' own


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
