"""Prometheus metrics of reports. No label holds anything that a user wrote."""

from prometheus_client import Counter, Gauge, Histogram

from litbrief.reports.labels import label
from litbrief.v1.job_pb2 import STATE_SUCCEEDED, State
from litbrief.v1.report_pb2 import Mode, Notice, Report

_SECONDS = (0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600)
_SHARES = tuple(tenths / 10 for tenths in range(1, 11))

QUEUED = Gauge("litbrief_reports_queued", "Reports waiting, over all replicas.")
_ENDED = Counter("litbrief_reports", "Reports that have ended.", ["mode", "state", "reason"])
_NOTICES = Counter("litbrief_report_notices", "Notices in reports.", ["mode", "kind"])
_FIRST_TEXT = Histogram(
    "litbrief_report_first_text_seconds", "From request to first text.", ["mode"], buckets=_SECONDS
)
_DURATION = Histogram(
    "litbrief_report_duration_seconds", "From request to success.", ["mode"], buckets=_SECONDS
)
_STATISTICS = {
    name: Histogram(f"litbrief_report_{name}", f"Each report's {name}.", ["mode"], buckets=_SHARES)
    for name in (
        "citation_density",
        "citation_diversity",
        "citation_relevance",
        "output_input_ratio",
        "supported_share",
    )
}


def observe_first_text(mode: Mode.ValueType, seconds: float) -> None:
    _FIRST_TEXT.labels(label(Mode, mode)).observe(seconds)


def observe_end(report: Report, seconds: float) -> None:
    mode = label(Mode, report.route.mode)
    _ENDED.labels(mode, label(State, report.state), report.failure.reason).inc()
    for notice in report.notices:
        _NOTICES.labels(mode, label(Notice.Kind, notice.kind)).inc()
    if report.state == STATE_SUCCEEDED:
        _DURATION.labels(mode).observe(seconds)
        for field, value in report.statistics.ListFields():
            if field.name in _STATISTICS:
                _STATISTICS[field.name].labels(mode).observe(value)
