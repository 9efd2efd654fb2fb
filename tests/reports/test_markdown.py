from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from litbrief.reports.astabench import to_astabench
from litbrief.reports.fold import apply, fold
from litbrief.reports.markdown import MarkdownStream, to_markdown
from litbrief.reports.references import describe_pages
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Block, Report

SOURCES = [
    {
        "document": "documents/mites",
        "filename": "mites.pdf",
        "metadata": {"title": "Mites", "year": 2021, "authors": [{"family": "Doe", "given": "J."}]},
        "passages": [
            {"text": "Mites were linked to losses.", "page": 3},
            {"text": "Mites", "page": 9},
        ],
    },
    {"document": "documents/cold", "filename": "cold.txt", "passages": [{"text": "It froze."}]},
]
OVERSTATED = {
    "verdict": "VERDICT_UNCERTAIN",
    "evidence": [
        {"document": "documents/mites", "page": 3, "text": "Mites were linked to losses."}
    ],
    "drift": [{"kind": "KIND_CAUSAL", "claim_wording": "cause", "source_wording": "linked to"}],
}
EVENTS = [
    Event(attempt=1),
    Event(writer={"kind": "KIND_FAST", "model": "small", "prompt_profile": "generic"}),
    Event(sources={"sources": SOURCES}),
    Event(title="Hives"),
    Event(section={"title": "Causes"}),
    Event(block={"kind": "KIND_PARAGRAPH"}),
    Event(text="Cold kills"),
    Event(citation={"kind": "KIND_SOURCE", "offset": 10, "document": "documents/cold"}),
    Event(text=". Mites cause"),
    Event(emphasis={"start": 12, "end": 17, "strong": True}),
    Event(text=" losses."),
    Event(citation={"kind": "KIND_SOURCE", "offset": 31, "document": "documents/mites"}),
    Event(text=" So do wasps."),
    Event(citation={"kind": "KIND_MEMORY", "offset": 43}),
    Event(block={"kind": "KIND_ITEM", "text": "One"}),
    Event(block={"kind": "KIND_ITEM", "text": "Two"}),
    Event(sentence={"sentence": {"start": 12, "end": 31, "judgement": OVERSTATED}}),
    Event(end={"state": "STATE_CANCELLED"}),
]
EXPECTED = """# Hives

## Causes

Cold kills [1]. **Mites** cause losses. [2] So do wasps [model's memory].

- One
- Two

**Note:** This report was cancelled before its end.

## Sentences to check

- **Uncertain:** “Mites cause losses.”
    - Made causal: “cause”, where the source has “linked to”
    - Nearest in [2], p. 3: “Mites were linked to losses.”

## References

[1] cold.txt.

[2] J. Doe. Mites. 2021. (mites.pdf, p. 3)

---

Written in Fast mode by small (generic prompt).
"""


def test_a_report_reads_as_markdown():
    assert to_markdown(fold(Report(), EVENTS)) == EXPECTED


def test_streamed_markdown_is_the_stored_markdown_and_starts_early():
    report, stream, pieces = Report(), MarkdownStream(), []
    for event in EVENTS:
        apply(report, event)
        pieces.append(stream.advance(report))
    assert "".join(pieces[:9]).endswith("Cold kills [1].")
    assert "".join(pieces) + stream.advance(report, final=True) == EXPECTED


def test_a_restart_discards_what_came_before():
    report = fold(Report(question="Why?"), [*EVENTS[:-1], Event(attempt=2)])
    assert report == Report(question="Why?", state="STATE_RUNNING")


MARKUP = [*"*_`#>-+=~!()[]<>&\\:|.1 a", "![a](http://x/y)", "<img src=x>", "&amp;", "[a]: b", "1. "]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=10).map("".join))
def test_text_stays_text(text):
    text = " ".join(text.split()) or "a"
    report = Report(title=text, sections=[{"title": text, "blocks": [Block(text=text)]}])
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(report))
    assert [token.tag for token in tokens if token.nesting == 1] == ["h1", "h2", "p"]
    for inline in (token for token in tokens if token.type == "inline"):
        assert [(child.type, child.content) for child in inline.children] == [("text", text)]


def test_pages_are_given_in_ranges():
    assert describe_pages([1, 2, 3, 7]) == "pp. 1–3, 7"


def test_astabench_lists_each_marker_with_snippets_that_keep_their_credit():
    (section,) = to_astabench(fold(Report(), EVENTS))["sections"]
    assert section["text"].startswith("Cold kills [1]. Mites cause losses. [2] So")
    assert [(cited["id"], cited["title"], cited["snippets"]) for cited in section["citations"]] == [
        ("[1]", "cold.txt", ["It froze."]),
        ("[2]", "Mites", ["Mites were linked to losses."]),
    ]
