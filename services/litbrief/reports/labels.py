"""The words for a report's fields, the same in every format."""

from typing import Protocol, TypeVar

from litbrief.text import counted
from litbrief.v1 import job_pb2 as job
from litbrief.v1.check_pb2 import Drift
from litbrief.v1.paper_pb2 import Filters
from litbrief.v1.report_pb2 import Report, Statistics, Writer

_Value_contra = TypeVar("_Value_contra", contravariant=True)

_DRIFT = {
    Drift.KIND_GENERIC: "made general",
    Drift.KIND_TENSE: "made timeless",
    Drift.KIND_ACTION: "made advice",
    Drift.KIND_CAUSAL: "made causal",
    Drift.KIND_CERTAINTY: "hedge dropped",
    Drift.KIND_NUMBER: "figure not in the source",
}


class _Enum(Protocol[_Value_contra]):
    def Name(self, number: _Value_contra) -> str: ...


def label(enum: _Enum[_Value_contra], value: _Value_contra) -> str:
    """VERDICT_UNKNOWN_SOURCE is "unknown_source"."""
    return enum.Name(value).partition("_")[2].lower()


def describe_drift(drift: Drift) -> str:
    return _DRIFT.get(drift.kind, "overstated")


def describe_filters(filters: Filters) -> str:
    first, last = filters.year_from, filters.year_to
    parts = []
    if first and last:
        parts.append(f"published in {first}" if first == last else f"published {first} to {last}")
    elif first or last:
        parts.append(f"published in {first or last} or {'later' if first else 'earlier'}")
    if filters.authors:
        parts.append(f"by {' or '.join(filters.authors)}")
    if filters.venues:
        parts.append(f"in {' or '.join(filters.venues)}")
    return "; ".join(parts)


def describe_writer(writer: Writer) -> str:
    if writer.kind == Writer.KIND_EXTRACTIVE:
        return "Quoted from the sources by the extractive writer, with no model."
    where = ", a model outside the site" if writer.external else ""
    prompt = f" ({writer.prompt_profile} prompt)" if writer.prompt_profile else ""
    mode = label(Writer.Kind, writer.kind).title()
    return f"Written in {mode} mode by {writer.model}{prompt}{where}."


def describe_statistics(statistics: Statistics) -> str:
    parts = []
    if statistics.HasField("supported_share"):
        claims = counted(statistics.claim_count, "claim")
        parts.append(f"{statistics.supported_count} of {claims} supported")
    if statistics.drift_count:
        parts.append(f"{statistics.drift_count} beyond the source")
    shares = {field.name: value for field, value in statistics.ListFields()}
    for name, wording in (
        ("citation_density", "citation density {:.0%}"),
        ("citation_diversity", "diversity {:.0%}"),
        ("citation_relevance", "relevance {:.2f}"),
        ("output_input_ratio", "output to input {:.2f}"),
    ):
        if name in shares:
            parts.append(wording.format(shares[name]))
    return " · ".join(parts)


def caveats(report: Report) -> list[str]:
    """All that a reader must be told: notices, and why the text is not whole."""
    ending = {
        job.STATE_QUEUED: "This report is waiting for its turn.",
        job.STATE_RUNNING: "This report is still being written.",
        job.STATE_CANCELLED: "This report was cancelled before its end.",
        job.STATE_FAILED: f"This report failed before its end: {report.failure.message}",
    }.get(report.state)
    return [notice.message for notice in report.notices] + ([ending] if ending else [])


def provenance(report: Report) -> list[str]:
    """How the report was made, in a few short lines."""
    filters = describe_filters(report.plan.filters)
    lines = [
        describe_writer(report.writer) if report.writer.kind else "",
        f"Only papers {filters}." if filters else "",
        describe_statistics(report.statistics),
    ]
    return [line for line in lines if line]
