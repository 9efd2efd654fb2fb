"""Generate the chart's Grafana dashboards."""

import json
import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "charts/litbrief/dashboards"


def series(metric: str, where: str = "") -> str:
    return f'{metric}{{namespace="$namespace"{"," if where else ""}{where}}}'


def level(metric: str, by: str, of: str = "sum") -> str:
    return f"{of} by ({by}) ({series(metric)})"


def rate(metric: str, by: str, where: str = "") -> str:
    return f"sum by ({by}) (rate({series(metric, where)}[$window]))"


def hourly(metric: str, by: str) -> str:
    return f"3600 * {rate(metric, by)}"


def share(metric: str, by: str, where: str) -> str:
    whole = rate(metric, by)
    return f"({rate(metric, by, where)} or 0 * {whole}) / {whole}"


def mean(metric: str, by: str) -> str:
    return f"{rate(f'{metric}_sum', by)} / {rate(f'{metric}_count', by)}"


def p95(metric: str, by: str) -> str:
    return f"histogram_quantile(0.95, {rate(f'{metric}_bucket', f'{by}, le')})"


CALLS, REPORTS, SHARE = "litbrief_rpc_calls_total", "litbrief_reports_total", "percentunit"
FEEDBACK = "litbrief_feedback"
OUR_FAULT = 'code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DEADLINE_EXCEEDED|DATA_LOSS"'
DRAFTS = [rate(f"vllm:spec_decode_num_{n}_tokens_total", "release") for n in ("accepted", "draft")]

# Each panel is a title, a unit and a query.
DASHBOARDS = {
    "Service health": [
        ("Pods that answer", "short", f"sum by (container) ({series('up', 'job=`litbrief`')})"),
        ("Reports that fail", SHARE, share(REPORTS, "mode", 'state="failed"')),
        ("Reports an hour", "short", hourly(REPORTS, "state, reason")),
        ("First text, p95", "s", p95("litbrief_report_first_text_seconds", "mode")),
        ("Whole report, p95", "s", p95("litbrief_report_duration_seconds", "mode")),
        ("Calls", "reqps", rate(CALLS, "service, code")),
        ("Calls that fail by our fault", SHARE, share(CALLS, "service", OUR_FAULT)),
        ("Unary calls, p95", "s", p95("litbrief_rpc_duration_seconds", "service, method")),
        ("Cores in use", "short", rate("process_cpu_seconds_total", "pod")),
        ("Memory", "bytes", level("process_resident_memory_bytes", "pod")),
    ],
    "Model and queue": [
        ("Reports waiting", "short", level("litbrief_reports_queued", "namespace", "max")),
        ("Failed model calls an hour", "short", hourly("litbrief_model_failures_total", "reason")),
        ("First token, p95", "s", p95("litbrief_model_first_token_seconds", "step")),
        ("Whole call, p95", "s", p95("litbrief_model_duration_seconds", "step")),
        ("Tokens a second", "short", rate("litbrief_model_tokens_total", "type")),
        ("vLLM: requests waiting", "short", level("vllm:num_requests_waiting", "release")),
        ("vLLM: requests running", "short", level("vllm:num_requests_running", "release")),
        ("vLLM: cache in use", SHARE, level("vllm:kv_cache_usage_perc", "pod", "max")),
        ("vLLM: preemptions an hour", "short", hourly("vllm:num_preemptions_total", "release")),
        ("vLLM: draft tokens accepted", SHARE, " / ".join(DRAFTS)),
    ],
    "Report quality": [
        ("Supported sentences", SHARE, mean("litbrief_report_supported_share", "mode")),
        ("Citation density", "short", mean("litbrief_report_citation_density", "mode")),
        ("Citation diversity", "short", mean("litbrief_report_citation_diversity", "mode")),
        ("Citation relevance", "short", mean("litbrief_report_citation_relevance", "mode")),
        ("Output to input", "short", mean("litbrief_report_output_input_ratio", "mode")),
        ("Notices an hour", "short", hourly("litbrief_report_notices_total", "mode, kind")),
        ("Thumbs that are up", SHARE, share(f"{FEEDBACK}_votes_total", "mode", 'rating="up"')),
        ("Thumbs in all", "short", level(f"{FEEDBACK}_ratings", "mode, target, rating", "max")),
        ("Preferred to another", "short", level(f"{FEEDBACK}_preferences", "mode, over", "max")),
        ("Users", "short", level("litbrief_usage_users", "mode", "max")),
        ("Users who come back", "short", level("litbrief_usage_returning_users", "mode", "max")),
    ],
}

SOURCE = {"type": "prometheus", "uid": "${source}"}
VARIABLES = [
    {"name": "source", "type": "datasource", "query": "prometheus"},
    {
        "name": "namespace",
        "type": "query",
        "datasource": SOURCE,
        "query": 'label_values(up{job="litbrief"}, namespace)',
        "refresh": 1,
    },
    # Reports are rare events, which need longer windows than Grafana would choose.
    {"name": "window", "type": "interval", "query": "15m,5m,1h,6h,1d"},
]


def panel(place: int, title: str, unit: str, query: str) -> dict[str, object]:
    labels = re.findall(r"\w+", re.findall(r"by \((.*?)\)", query)[0])
    legend = " ".join(f"{{{{{label}}}}}" for label in labels if label != "le")
    return {
        "id": place + 1,
        "title": title,
        "type": "timeseries",
        "datasource": SOURCE,
        "gridPos": {"x": place % 2 * 12, "y": place // 2 * 8, "w": 12, "h": 8},
        "fieldConfig": {"defaults": {"unit": unit, "min": 0}, "overrides": []},
        "targets": [{"refId": "A", "expr": query, "legendFormat": legend}],
    }


def render() -> dict[Path, str]:
    files = {}
    for title, panels in DASHBOARDS.items():
        name = f"litbrief-{title.lower().replace(' ', '-')}"
        dashboard = {
            "uid": name,
            "title": f"litbrief: {title}",
            "tags": ["litbrief"],
            "schemaVersion": 39,
            "time": {"from": "now-24h", "to": "now"},
            "templating": {"list": VARIABLES},
            "panels": [panel(place, *row) for place, row in enumerate(panels)],
        }
        files[FOLDER / f"{name}.json"] = json.dumps(dashboard, indent=1) + "\n"
    return files


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text)
