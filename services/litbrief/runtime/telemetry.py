"""Logs and traces that hold no question, passage or report text.

Exceptions quote their inputs, so only their type and stack are ever recorded.
"""

import logging
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import structlog
from opentelemetry import trace
from opentelemetry.context import Context, attach, detach
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.types import Attributes

from litbrief.errors import Error
from litbrief.v1.account_pb2 import Principal

tracer = trace.get_tracer("litbrief")
log = structlog.get_logger()

_AUDIT = "audit"
_propagator = TraceContextTextMapPropagator()


def configure_logging(level: str | None) -> None:
    """With no level, as in a command on one's own library, only errors are logged."""
    least = logging.getLevelNamesMapping()[(level or "error").upper()]

    def keep(_: object, method: str, entry: MutableMapping[str, Any]) -> Mapping[str, Any]:
        audited = level and entry["event"] == _AUDIT
        if logging.getLevelNamesMapping()[method.upper()] < least and not audited:
            raise structlog.DropEvent
        return entry

    structlog.configure(
        processors=[
            keep,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            _add_trace_id,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    logging.captureWarnings(True)
    logging.basicConfig(handlers=[_LibraryLogs()], level=logging.WARNING, force=True)


def audit(by: Principal, action: str, target: str, **details: str) -> None:
    """The trail of what was done with authority. No log level hides it."""
    log.info(_AUDIT, action=action, user=by.user, key=by.key, target=target, **details)


def configure_tracing(service: str, *, always: bool) -> None:
    """Export spans if OTEL_EXPORTER_OTLP_ENDPOINT is set; with `always`, make ids in any case."""
    exporting = any(os.environ.get(f"OTEL_EXPORTER_OTLP{s}_ENDPOINT") for s in ("", "_TRACES"))
    if not (exporting or always):
        return
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME", service)
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    if exporting:
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter

        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


@contextmanager
def span(
    name: str,
    attributes: Attributes = None,
    *,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    parent: Context | None = None,
    current: bool = True,
) -> Iterator[trace.Span]:
    """A span that records a failure by its kind alone.

    Pass `current=False` in a generator, whose context would otherwise leak to its consumer.
    """
    started = tracer.start_span(name, parent, kind, attributes)
    token = attach(trace.set_span_in_context(started)) if current else None
    try:
        yield started
    except Exception as error:
        mark_failed(started, error)
        raise
    finally:
        started.end()
        if token:
            detach(token)


def mark_failed(failed: trace.Span, error: Exception) -> None:
    kind = error.reason if isinstance(error, Error) else type(error).__name__
    failed.set_attribute("error.type", kind)
    failed.set_status(trace.StatusCode.ERROR)


def trace_headers(of: trace.Span | None = None) -> dict[str, str]:
    """The W3C headers that continue a span, by default the current one."""
    headers: dict[str, str] = {}
    _propagator.inject(headers, trace.set_span_in_context(of) if of else None)
    return headers


def trace_context(headers: Mapping[str, Any]) -> Context:
    return _propagator.extract(headers)


def trace_id() -> str:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else ""


def as_error(exception: Exception) -> Error:
    """What a caller may be told. A fault of ours is logged, and reaches them by its type alone."""
    if isinstance(exception, ExceptionGroup):
        return as_error(exception.exceptions[0])
    if isinstance(exception, Error):
        error = exception
    else:
        frames = traceback.extract_tb(exception.__traceback__)
        stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        log.error("internal error", type=type(exception).__name__, frames=stack)
        error = Error(f"internal error ({type(exception).__name__}); the log has its stack")
    error.trace_id = error.trace_id or trace_id()
    return error


def _add_trace_id(_: object, __: str, entry: MutableMapping[str, Any]) -> Mapping[str, Any]:
    if current := trace_id():
        entry["trace_id"] = current
    return entry


class _LibraryLogs(logging.Handler):
    """Libraries log request bodies and reprs of values, so only the place is passed on."""

    def emit(self, record: logging.LogRecord) -> None:
        kind = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None
        place = f"{record.module}:{record.lineno}"
        log.warning("library message", logger=record.name, place=place, type=kind)
