"""A report is the fold of its events. Every service, client and export uses this one fold."""

from bisect import bisect
from collections.abc import Iterable
from typing import Final

from litbrief.v1.event_pb2 import Event
from litbrief.v1.job_pb2 import STATE_RUNNING
from litbrief.v1.report_pb2 import Report

_FOLDED_FIELDS: Final = (
    "title",
    "failure",
    "plan",
    "route",
    "writer",
    "sources",
    "sections",
    "notices",
    "steps",
    "statistics",
)


def fold(report: Report, events: Iterable[Event]) -> Report:
    for event in events:
        apply(report, event)
    return report


def apply(report: Report, event: Event) -> None:  # noqa: C901 - one case for each kind of event
    report.last_event = max(report.last_event, event.number)
    match change := event.WhichOneof("change"):
        case "attempt":
            for field in _FOLDED_FIELDS:
                report.ClearField(field)
            report.state = STATE_RUNNING
        case "plan" | "route" | "writer" | "statistics":
            getattr(report, change).CopyFrom(getattr(event, change))
        case "sources":
            del report.sources[:]
            report.sources.extend(event.sources.sources)
        case "title":
            report.title = event.title
        case "step":
            report.steps.append(event.step)
        case "notice":
            report.notices.append(event.notice)
        case "section":
            report.sections.append(event.section)
        case "block":
            report.sections[-1].blocks.append(event.block)
        case "text":
            report.sections[-1].blocks[-1].text += event.text
        case "citation":
            report.sections[-1].blocks[-1].citations.append(event.citation)
        case "emphasis":
            report.sections[-1].blocks[-1].emphases.append(event.emphasis)
        case "sentence":
            judged = event.sentence
            sentences = report.sections[judged.section].blocks[judged.block].sentences
            place = bisect(sentences, judged.sentence.start, key=lambda other: other.start)
            sentences.insert(place, judged.sentence)
        case "end":
            report.state = event.end.state
            if event.end.HasField("failure"):
                report.failure.CopyFrom(event.end.failure)
