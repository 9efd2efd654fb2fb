"""XML files: PubMed's records, or one or more JATS articles."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from litbrief.reading.documents import jats
from litbrief.reading.elements import articles, name_of, text_of
from litbrief.reading.fields import author, metadata
from litbrief.reading.paper import Draft, Limits, Record, unsupported
from litbrief.reading.records.medline import plain_title, pubmed_url
from litbrief.reading.records.summaries import summary


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    names = ["article", "PubmedArticle", "PubmedBookArticle"]
    number = 0
    for number, element in enumerate(articles(stream, names, limits.max_record_bytes), 1):
        parse = jats.draft if name_of(element) == "article" else _pubmed
        yield Record(f"record {number}", partial(parse, element))
    if not number:
        raise unsupported("the XML holds no JATS articles and no PubMed records")


def _pubmed(record: Any) -> Draft:
    def field(*paths: str) -> str:
        return next(
            filter(None, (text_of(each) for path in paths for each in record.xpath(path))), ""
        )

    article = "(MedlineCitation/Article | BookDocument)"
    pmid = field("*/PMID")
    found = metadata(
        title=plain_title(
            field(f"{article}/ArticleTitle", f"{article}/VernacularTitle", "*/Book/BookTitle")
        ),
        authors=(
            author(
                text_of(each.find("LastName")) or text_of(each.find("CollectiveName")),
                each.findtext("ForeName") or each.findtext("Initials"),
            )
            for each in record.xpath(f"{article}/AuthorList[not(@Type='editors')]/Author")
        ),
        year=field(f"{article}//PubDate/Year", f"{article}//PubDate/MedlineDate"),
        venue=field(f"{article}/Journal/Title", f"{article}[ArticleTitle]/Book/BookTitle"),
        # The record's list of references holds ArticleIds too, deeper down.
        doi=field("*/ArticleIdList/*[@IdType='doi']", f"{article}/ELocationID[@EIdType='doi']"),
        external_id=pmid,
        url=pubmed_url(pmid),
        subjects=map(text_of, record.xpath("*/MeshHeadingList/*/DescriptorName | */KeywordList/*")),
        volume=field(f"{article}/Journal/JournalIssue/Volume"),
        issue=field(f"{article}/Journal/JournalIssue/Issue"),
        pages=field(f"{article}/Pagination/MedlinePgn"),
    )
    return summary(found, " ".join(map(text_of, record.xpath(f"{article}/Abstract/AbstractText"))))
