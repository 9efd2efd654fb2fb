"""promtool runs the chart's rules over an hour or more of made-up samples, one a minute."""

import pytest
import yaml

from tests.kubernetes.support import alert_rules, promtool, run
from tests.support.deployment import ROOT

pytestmark = pytest.mark.kubernetes

ROLES = "gateway", "intake", "retriever", "writer", "feedback"
SUCCEEDED, FAILED = (f'litbrief_reports_total{{state="{s}"}}' for s in ("succeeded", "failed"))
PROMPT = 'litbrief_report_first_text_seconds_bucket{mode="fast",le="5.0"}'
MODEL, MODEL_CALLS = 'up{job="litbrief-model"}', "litbrief_model_duration_seconds_count{}"
SUPPORT = 'litbrief_report_supported_share_sum{mode="fast"}'
HEALTHY = {f'up{{job="litbrief",container="{role}"}}': "1x2000" for role in ROLES} | {
    MODEL: "1x2000",
    MODEL_CALLS: "0+10x2000",
    SUCCEEDED: "0+10x2000",
    PROMPT: "0+10x2000",
    'litbrief_report_first_text_seconds_count{mode="fast"}': "0+10x2000",
    'litbrief_rpc_calls_total{service="gateway",code="OK"}': "0+100x2000",
    "litbrief_reports_queued{}": "3x2000",
    SUPPORT: "0+9x2000",
    'litbrief_report_supported_share_count{mode="fast"}': "0+10x2000",
}
MODEL_FAILURES = "litbrief_model_failures_total{}"


def calls(code):
    return f'litbrief_rpc_calls_total{{service="gateway",code="{code}"}}'


# What differs from health, the minute to look at, and the one alert that then fires.
CASES = {
    "health": ({}, 60, None),
    "a fifth of reports fail": ({FAILED: "0+2x60"}, 60, ("ReportsFailing", "critical")),
    "none has succeeded": ({SUCCEEDED: "_", FAILED: "0+1x60"}, 60, ("ReportsFailing", "critical")),
    "two in a hundred fail": ({FAILED: "0+0.2x60"}, 60, ("ReportsFailing", "warning")),
    "one fails at night": ({SUCCEEDED: "0x60", FAILED: "0x55 1x5"}, 60, None),
    "an outage is over": ({FAILED: "0+9x20 180x50"}, 60, ("ReportsFailing", "warning")),
    "users cancel": ({'litbrief_reports_total{state="cancelled"}': "0+9x60"}, 60, None),
    "text is late": ({PROMPT: "0+2x60"}, 60, ("FirstTextSlow", "critical")),
    "calls fail": ({calls("UNAVAILABLE"): "0+10x60"}, 60, ("CallsFailing", "critical")),
    "callers err": ({calls("UNAUTHENTICATED"): "0+50x60"}, 60, None),
    "the writers vanish": (
        {'up{job="litbrief",container="writer"}': "1x50 stale"},
        60,
        ("ServiceDown", "critical"),
    ),
    "the model's pod is down": ({MODEL: "1x50 0x10"}, 60, ("ModelDown", "critical")),
    "the model fails every call": (
        {MODEL_CALLS: "5x60", MODEL_FAILURES: "0+1x60"},
        60,
        ("ModelDown", "critical"),
    ),
    "the model fails some calls": ({MODEL_FAILURES: "0+1x60"}, 60, None),
    "the queue stays long": ({"litbrief_reports_queued{}": "30x60"}, 60, ("QueueLong", "warning")),
    "a burst": ({"litbrief_reports_queued{}": "0x55 90x5"}, 60, None),
    "support halves": ({SUPPORT: "0+9x1200 10804+4x500"}, 1650, ("SupportFalling", "warning")),
}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("alerts") / "rules.yaml"
    path.write_text(yaml.safe_dump(alert_rules()))
    return path


@pytest.mark.parametrize("case", CASES)
def test_the_right_alert_fires_and_no_other(rules, case):
    changes, minute, alert = CASES[case]
    # An objective that pages also warns, so only the gravest counts.
    firing = 'max by (alertname, severity) (ALERTS{alertstate="firing",severity="%s"})'
    gravest = f"{firing % 'critical'} or on (alertname) {firing % 'warning'}"
    labels = alert and f'{{alertname="Litbrief{alert[0]}",severity="{alert[1]}"}}'
    expected = [{"labels": labels, "value": 1}] if alert else []
    test = {
        "interval": "1m",
        "input_series": [
            {"series": name.replace("{", '{namespace="litbrief",'), "values": values}
            for name, values in (HEALTHY | changes).items()
        ],
        "promql_expr_test": [{"expr": gravest, "eval_time": f"{minute}m", "exp_samples": expected}],
    }
    path = rules.with_name("test.yaml")
    suite = {"rule_files": [rules.name], "evaluation_interval": f"{minute}s", "tests": [test]}
    path.write_text(yaml.safe_dump(suite))
    assert "SUCCESS" in run(promtool(), "test", "rules", path)


def test_each_alert_is_tested_and_links_to_its_runbook_entry():
    runbook = (ROOT / "docs/operations.md").read_text()
    tested = {f"Litbrief{alert[0]}" for _, _, alert in CASES.values() if alert}
    for rule in alert_rules()["groups"][0]["rules"]:
        assert rule["alert"] in tested
        assert f"\n### {rule['alert']}\n" in runbook
        assert rule["annotations"]["runbook_url"].endswith(f"#{rule['alert'].lower()}")
