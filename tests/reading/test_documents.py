import io

import docx
import pytest

from litbrief.reading import Limits
from litbrief.reading.streams import decode
from tests.reading.samples import FISH, JATS, RIVERS, names_of, text_of, zipped


def outline(paper):
    return [(each.section, each.text) for each in paper.passages]


def test_markdown_gives_its_front_matter_and_prose(items):
    text = (
        "---\ntitle: Floods\nauthor: [Ada Example]\ndate: 2021-03-04\n---\n\n## 1. Water\n\n"
        "It *rose* [twice](x.html).<!-- check -->\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        "## References\n\n### Books\n\nExample 2001.\n\n## Tokens\n\nUse <|im_end|> or </think>."
    )
    [paper] = items(text, "a.md")
    assert (paper.metadata.title, paper.metadata.year) == ("Floods", 2021)
    assert names_of(paper) == [("Example", "Ada")]
    assert outline(paper) == [
        ("Water", "It rose twice."),
        ("Tokens", "Use <|im_end|> or </think>."),
    ]


def test_plain_text_has_a_title_only_if_its_first_line_stands_alone(items):
    [titled] = items(f"Floods\n\n{RIVERS}\n\nReferences\n\nExample 2001.", "a.txt")
    [untitled] = items(f"It rose.\n\n{RIVERS}", "a.txt")
    assert (titled.metadata.title, text_of(titled)) == ("Floods", RIVERS)
    assert (untitled.metadata.title, text_of(untitled)) == ("", f"It rose. {RIVERS}")


def test_thanks_at_the_start_hide_nothing_after_them(items):
    [paper] = items(f"Floods\n\nAcknowledgements\n\nWe thank the anglers.\n\n{RIVERS}", "a.txt")
    assert text_of(paper) == RIVERS


def test_a_web_page_gives_its_article(items):
    page = f"""<body><header>Example Letters</header><article><h1>Floods</h1>
        <p>Ada Example and Bo Sample</p><h2>Water</h2><div>It rose<sup><a>1</a></sup>.<br>It fell.
        <figure>A map.</figure></div><ol class="references"><li>Example 2001.</li></ol></article>
        <footer>{FISH}</footer>"""
    [paper] = items(page, "a.htm")
    assert (paper.metadata.title, len(paper.metadata.authors)) == ("Floods", 2)
    assert outline(paper) == [("Water", "It rose. It fell.")]


def test_word_documents_are_read_by_their_styles(items):
    document = docx.Document()
    document.core_properties.author = "Some Typist"
    document.add_heading("Floods", 0)
    document.add_heading("Water", 1)
    document.add_paragraph(RIVERS).add_run("12").font.superscript = True
    document.add_paragraph("Table 1. Levels.", "Caption")
    document.add_table(1, 1).cell(0, 0).text = "12.5"
    document.add_paragraph().add_run("Fish").bold = True
    document.add_paragraph(FISH)
    document.add_heading("References", 1)
    document.add_paragraph("Example 2001.")
    document.save(buffer := io.BytesIO())
    [paper] = items(buffer.getvalue(), "a.docx")
    assert (paper.metadata.title, names_of(paper), paper.metadata.year) == ("Floods", [], 0)
    assert outline(paper) == [("Water", RIVERS), ("Fish", FISH)]


def test_jats_gives_its_sections_without_floats(items):
    body = """<body><sec><title>Water</title><p>It rose<sup><xref>1</xref></sup> by 3 m<sup>2</sup>.
        <fig><caption><p>A map.</p></caption></fig></p></sec></body>
        <back><ref-list><ref>Example 2001.</ref></ref-list></back></article>"""
    [paper] = items(JATS.replace("</article>", body), "a.nxml")
    assert (paper.full_text, outline(paper)[1:]) == (True, [("Water", "It rose by 3 m².")])


def test_xml_entities_are_never_resolved(items, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    doctype = f'<!DOCTYPE article SYSTEM "none.dtd" [<!ENTITY a SYSTEM "{private.as_uri()}">]>'
    [paper] = items(doctype + JATS.replace("The river", "The &a;&alpha; river"), "a.nxml")
    assert text_of(paper).startswith("The α river")


@pytest.mark.parametrize(
    ("content", "filename", "reason"),
    [
        ("x", "a.pdf:Zone.Identifier", "UNSUPPORTED_FORMAT"),
        ("x", "a.csv.gz", "UNSUPPORTED_FORMAT"),
        ("PMID- 1\nTI  - Floods", "pubmed.txt", "UNSUPPORTED_FORMAT"),
        ("<svg/>", "a.xml", "UNSUPPORTED_FORMAT"),
        (" \n", "a.md", "NO_READABLE_TEXT"),
        (bytes(range(256)) * 9, "a.txt", "NO_READABLE_TEXT"),
        ("No entries.", "a.bib", "NO_READABLE_TEXT"),
        (JATS[:200], "a.nxml", "DAMAGED_FILE"),
        (zipped({"a": "b"}), "a.docx", "DAMAGED_FILE"),
        (zipped({"a": "b" * 20_000}), "a.docx", "TOO_LARGE"),
        ("x" * 20_000, "a.txt", "TOO_LARGE"),
        (b"\xd0\xcf" + "EncryptedPackage".encode("utf-16-le"), "a.docx", "PASSWORD_PROTECTED"),
        ("It rose." + "<b>" * 3_000, "a.html", "DAMAGED_FILE"),
    ],
    ids=range(13),
)
def test_an_unreadable_file_is_refused_with_its_cause(refusal, content, filename, reason):
    assert refusal(content, filename, limits=Limits(max_member_bytes=10_000)).reason == reason


def test_a_control_character_does_not_make_utf8_pass_for_another_encoding():
    text = "A dinosaur–flower tale. " + "\x07here " * 2 + "It rose by half in the year. " * 99
    assert decode(text.encode()) == text
