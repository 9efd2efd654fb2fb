import json

import pytest
import structlog

from litbrief.runtime import telemetry
from litbrief.v1.account_pb2 import Principal


@pytest.mark.parametrize(
    ("level", "expected"),
    [("info", ["audit", "chatter"]), ("error", ["audit"]), (None, [])],
)
def test_no_log_level_hides_the_audit_trail(capsys, level, expected):
    before = structlog.get_config()
    telemetry.configure_logging(level)
    telemetry.audit(Principal(user="ada", key="keys/1"), "erase user", "bo")
    telemetry.log.info("chatter")
    structlog.configure(**before)
    assert [json.loads(line)["event"] for line in capsys.readouterr().err.splitlines()] == expected
