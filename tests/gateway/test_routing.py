import pytest

from litbrief.gateway.routing import choose_route
from litbrief.gateway.settings import GatewaySettings
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING, Plan
from litbrief.v1.writer_pb2 import DescribeBackendsResponse

UP = {"configured": True, "healthy": True}
DOWN = {"configured": True}
SIMPLE = Plan()
DEMANDING = Plan(sub_queries=["a", "b"], filters={"year_from": 2020})


@pytest.mark.parametrize(
    ("plan", "fast", "thinking", "opted_in", "queue", "mode", "reason"),
    [
        (SIMPLE, UP, UP, False, 0, MODE_FAST, "1 part and 0 filters"),
        (DEMANDING, UP, UP, False, 0, MODE_THINKING, "2 parts and 1 filter"),
        (DEMANDING, UP, UP, False, 8, MODE_FAST, "the queue holds 8 reports"),
        (DEMANDING, {}, {}, False, 0, MODE_FAST, "no model"),
        (DEMANDING, UP, DOWN, False, 0, MODE_FAST, "Thinking's model is not answering"),
        (SIMPLE, DOWN, UP, False, 0, MODE_THINKING, "Fast's model is not answering"),
        (DEMANDING, DOWN, UP | {"external": True}, False, 0, MODE_FAST, "outside the site"),
        (DEMANDING, UP, UP | {"external": True}, True, 0, MODE_THINKING, "2 parts"),
    ],
)
def test_auto_follows_its_rules(plan, fast, thinking, opted_in, queue, mode, reason):
    backends = DescribeBackendsResponse(fast=fast, thinking=thinking)
    route = choose_route(
        plan, backends, allow_external=opted_in, queue_depth=queue, rules=GatewaySettings()
    )
    assert route.mode == mode
    assert reason in route.reason
