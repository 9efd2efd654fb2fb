"""Small files of each kind, about people and papers that do not exist."""

import io
import json
import tarfile
import zipfile

from litbrief.reading import read
from litbrief.reading.files import UNEXPECTED
from litbrief.v1.library_pb2 import Problem
from tests.support.pdfs import draw_pdf, make_pdf

RIVERS = (
    "The river rose through the spring as the snow melted on the upper slopes of the valley. "
    "Gauges at the old bridge recorded higher water in every week of the survey. "
    "The banks were flooded twice before the summer came and the level began to fall."
)
FISH = (
    "Counts of young fish fell in each of the pools that lie below the weir in the town. "
    "Nets that were set at dawn caught fewer trout than in any earlier season. "
    "The anglers who fish there gave the same account of the decline in their diaries."
)
TITLE = "Café floods: a survey"
ABSTRACT = "The river rose – twice."

BIBTEX = f"""@article{{example2021,
  title = {{{TITLE}}},
  author = {{Müster, Ada and Bo Sample}},
  year = 2021, journal = {{Example Letters}}, doi = {{10.5555/floods.1}},
  abstract = {{{ABSTRACT}}},
}}
"""
RIS = f"""TY  - JOUR
TI  - {TITLE}
AU  - Müster, Ada
AU  - Sample, Bo
PY  - 2021///
T2  - Example Letters
DO  - https://doi.org/10.5555/floods.1
AB  - {ABSTRACT}
ER  -
"""
MEDLINE = f"""
PMID- 1
DP  - 2021 Sep
TI  - Café floods:
      a survey.
LID - 10.5555/floods.1 [doi]
AB  - {ABSTRACT}
FAU - Müster, Ada
AU  - Müster A
FAU - Sample, Bo
AU  - Sample B
JT  - Example Letters
"""
PUBMED = f"""<?xml version="1.0" encoding="UTF-8"?>
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2021 Sep-Oct</MedlineDate></PubDate></JournalIssue>
<Title>Example Letters</Title></Journal><ArticleTitle>{TITLE}.</ArticleTitle>
<Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract><AuthorList>
<Author><LastName>Müster</LastName><ForeName>Ada</ForeName></Author>
<Author><LastName>Sample</LastName><ForeName>Bo</ForeName></Author></AuthorList>
<ELocationID EIdType="doi">10.5555/floods.1</ELocationID></Article></MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList>
<ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
</PubmedData></PubmedArticle></PubmedArticleSet>
"""
JATS = f"""<article><front><journal-meta><journal-title>Example Letters</journal-title>
</journal-meta><article-meta><article-id pub-id-type="doi">10.5555/floods.1</article-id>
<title-group><article-title>{TITLE}</article-title></title-group><contrib-group>
<contrib><name><surname>Müster</surname><given-names>Ada</given-names></name></contrib>
<contrib><name><surname>Sample</surname><given-names>Bo</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Editor</surname></name></contrib></contrib-group>
<pub-date pub-type="epub"><year>2021</year></pub-date><abstract><p>{ABSTRACT}</p></abstract>
</article-meta></front></article>
"""
HTML = f"""<html><head><title>Example Letters | Home</title>
<meta name="citation_title" content="{TITLE}"><meta name="citation_author" content="Müster, Ada">
<meta name="citation_author" content="Bo Sample"><meta name="citation_date" content="2021/09/01">
<meta name="citation_journal_title" content="Example Letters">
<meta name="citation_doi" content="10.5555/floods.1"></head>
<body><nav>Sign in.</nav><p>{ABSTRACT}</p><script>track()</script></body></html>
"""
CSL = json.dumps(
    [
        {
            "title": TITLE,
            "author": [{"family": "Müster", "given": "Ada"}, {"family": "Sample", "given": "Bo"}],
            "issued": {"date-parts": [["2021", 9]]},
            "container-title": "Example Letters",
            "DOI": "10.5555/floods.1",
            "abstract": f"<jats:p>{ABSTRACT}</jats:p>",
        }
    ],
    indent=2,
    ensure_ascii=False,
)


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


OPENALEX = json_lines(
    {
        "id": "https://openalex.org/W1",
        "title": TITLE,
        "publication_year": 2021,
        "doi": "https://doi.org/10.5555/floods.1",
        "authorships": [{"author": {"display_name": name}} for name in ("Ada Müster", "Bo Sample")],
        "primary_location": {"source": {"display_name": "Example Letters"}},
        "abstract_inverted_index": {"twice.": [4], "The": [0], "rose": [2], "river": [1], "–": [3]},
    }
)
S2ORC = json_lines(
    {
        "paper_id": "1",
        "title": TITLE,
        "authors": [{"first": "Ada", "last": "Müster"}, {"first": "Bo", "last": "Sample"}],
        "year": 2021,
        "journal": "Example Letters",
        "doi": "10.5555/floods.1",
        "abstract": ABSTRACT,
    }
)
ONE_PAPER = {
    "a.bib": BIBTEX,
    "a.ris": RIS,
    "a.nbib": MEDLINE,
    "a.xml": PUBMED,
    "jats.xml": JATS,
    "a.nxml": JATS,
    "a.html": HTML,
    "a.json": CSL,
    "openalex.jsonl": OPENALEX,
    "s2orc.jsonl": S2ORC,
}


def pdf(*pages, **options):
    return make_pdf(io.BytesIO(), pages, **options).getvalue()


def drawn(*pages, **options):
    return draw_pdf(io.BytesIO(), pages, **options).getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in members.items():
            content = content.encode() if isinstance(content, str) else content
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


def papers_in(path):
    found = list(read(path, path.name))
    assert not any(isinstance(each, Problem) and UNEXPECTED in each.message for each in found)
    return found


def text_of(paper):
    return " ".join(passage.text for passage in paper.passages)


def names_of(paper):
    return [(author.family, author.given) for author in paper.metadata.authors]
