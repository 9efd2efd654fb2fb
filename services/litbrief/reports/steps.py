"""The steps that a report shows, whichever service took them."""

import time
from datetime import timedelta

from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Step


def step(name: str, detail: str, started: float) -> Event:
    """`started` is a reading of `time.monotonic`."""
    event = Event(step=Step(name=name, detail=detail))
    event.step.duration.FromTimedelta(timedelta(seconds=time.monotonic() - started))
    return event
