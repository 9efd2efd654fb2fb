"""Spans and metrics of model calls, after OpenTelemetry's GenAI conventions. No content."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from opentelemetry.trace import Span, SpanKind
from prometheus_client import Counter, Histogram

from litbrief.errors import Error
from litbrief.runtime import telemetry
from litbrief.writer.model.calls import Call
from litbrief.writer.model.server import Server

_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320)
_FIRST_TOKEN = Histogram(
    "litbrief_model_first_token_seconds", "Time to a call's first text.", ["step"], buckets=_BUCKETS
)
_DURATION = Histogram(
    "litbrief_model_duration_seconds", "Duration of complete calls.", ["step"], buckets=_BUCKETS
)
_TOKENS = Counter("litbrief_model_tokens", "Tokens, as the server counts them.", ["step", "type"])
FAILURES = Counter("litbrief_model_failures", "Failed model calls.", ["step", "reason"])


class Observation:
    def __init__(self, step: str, span: Span) -> None:
        self.step, self.span, self.started = step, span, time.monotonic()
        self.finish_reason = ""

    def first_token(self) -> None:
        _FIRST_TOKEN.labels(self.step).observe(time.monotonic() - self.started)

    def finished(self, reason: str, usage: dict[str, Any]) -> None:
        self.finish_reason = reason
        _DURATION.labels(self.step).observe(time.monotonic() - self.started)
        self.span.set_attribute("gen_ai.response.finish_reasons", [reason])
        for kind, name in (("input", "prompt_tokens"), ("output", "completion_tokens")):
            if count := usage.get(name):
                self.span.set_attribute(f"gen_ai.usage.{kind}_tokens", count)
                _TOKENS.labels(self.step, kind).inc(count)


@contextmanager
def observed(call: Call, server: Server) -> Iterator[Observation]:
    attributes: dict[str, str | float] = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": server.engine,
        "gen_ai.request.model": server.model,
        "gen_ai.request.max_tokens": call.max_tokens,
        "gen_ai.request.temperature": call.temperature,
        "gen_ai.output.type": "json" if call.schema else "text",
        "server.address": server.api.host,
        "litbrief.step": call.step,
    }
    name = f"chat {server.model}"
    with telemetry.span(name, attributes, kind=SpanKind.CLIENT, current=False) as span:
        try:
            yield Observation(call.step, span)
        except Error as error:
            FAILURES.labels(call.step, error.reason).inc()
            raise
