"""The rules by which `auto` picks a mode. A mode that the user chose never comes here."""

from litbrief.gateway.settings import GatewaySettings
from litbrief.text import counted
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING, Plan, Route
from litbrief.v1.writer_pb2 import DescribeBackendsResponse


def choose_route(
    plan: Plan,
    backends: DescribeBackendsResponse,
    *,
    allow_external: bool,
    queue_depth: int,
    rules: GatewaySettings,
) -> Route:
    thinking, filters = backends.thinking, plan.filters
    parts = max(1, len(plan.sub_queries))
    has_years = filters.HasField("year_from") or filters.HasField("year_to")
    constraints = has_years + bool(filters.authors) + bool(filters.venues)
    demands = f"the question has {counted(parts, 'part')} and {counted(constraints, 'filter')}"

    if not thinking.configured:
        return Route(mode=MODE_FAST, reason="Thinking has no model")
    if thinking.external and not allow_external:
        return Route(mode=MODE_FAST, reason="Thinking's model is outside the site")
    if not thinking.healthy:
        return Route(mode=MODE_FAST, reason="Thinking's model is not answering")
    if backends.fast.configured and not backends.fast.healthy:
        return Route(mode=MODE_THINKING, reason="Fast's model is not answering")
    if parts + constraints < rules.auto_thinking_demands:
        return Route(mode=MODE_FAST, reason=demands)
    if queue_depth >= rules.auto_thinking_queue:
        return Route(mode=MODE_FAST, reason=f"the queue holds {counted(queue_depth, 'report')}")
    return Route(mode=MODE_THINKING, reason=demands)
