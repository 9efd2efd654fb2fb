"""The checker as the writer uses it: its models on one thread, shared by all reports."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Final

from litbrief.errors import Error, FailedPrecondition, InvalidArgument
from litbrief.runtime.contracts import MAX_CLAIM_CHARACTERS, MAX_SOURCE_CHARACTERS
from litbrief.runtime.telemetry import as_error
from litbrief.text import clean
from litbrief.v1.check_pb2 import CheckClaimsRequest, CheckClaimsResponse, Judgement
from litbrief.v1.event_pb2 import Event
from litbrief.v1.operations_pb2 import Finding
from litbrief.v1.paper_pb2 import Passage
from litbrief.writer.checking import stream
from litbrief.writer.checking.claims import Claim, Paper, verbatim
from litbrief.writer.checking.settings import CheckerSettings

MAX_CLAIMS: Final = 100
_RETRY_SECONDS: Final = 30


class Checker:
    """Annotates reports and serves CheckService. The model loads on first need."""

    def __init__(self, settings: CheckerSettings) -> None:
        self._settings = settings
        self._thread = ThreadPoolExecutor(1, "checker", initializer=_give_way)
        self._compare: Callable[[Claim], Judgement] | None = None
        self._failure = ""
        self._retry_at = 0.0

    def warm(self) -> None:
        self._thread.submit(self._loaded)

    def pull(self) -> str:
        """Fetch the model and see that it loads. Blocks."""
        self._thread.submit(self._loaded).result()
        return self._settings.checker_model

    async def diagnose(self) -> Finding:
        try:
            await asyncio.wrap_future(self._thread.submit(self._loaded))
        except Error as error:
            return Finding(
                subject="checker",
                level=Finding.LEVEL_ERROR,
                message=str(error),
                remedy="Run `litbrief models pull`, or set LITBRIEF_CHECKER_MODEL to a folder.",
            )
        message = f"{self._settings.checker_model} is loaded"
        return Finding(subject="checker", level=Finding.LEVEL_OK, message=message)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def annotate(self, events: AsyncIterator[Event]) -> AsyncGenerator[Event]:
        """Each of `events` at once, each sentence's verdict when it is known, statistics last."""
        return stream.annotate(events, self.judge)

    async def CheckClaims(
        self, request: CheckClaimsRequest, context: object
    ) -> CheckClaimsResponse:
        _validate(request)
        response = CheckClaimsResponse()
        for asked in request.claims:
            claim = Claim(clean(asked.text), [Paper.of("", [Passage(text=asked.source)])])
            judgement = await asyncio.to_thread(verbatim, claim) or await self.judge(claim)
            response.judgements.append(judgement)
        return response

    async def judge(self, claim: Claim) -> Judgement:
        return await asyncio.wrap_future(self._thread.submit(lambda: self._loaded()(claim)))

    def _loaded(self) -> Callable[[Claim], Judgement]:
        """A failure is remembered for a while, or each sentence would wait for the hub anew."""
        if self._compare is None and time.monotonic() >= self._retry_at:
            try:
                from litbrief.writer.checking.judge import judge
                from litbrief.writer.checking.models import Models

                self._compare = partial(judge, models=Models(self._settings))
            except Exception as error:
                self._failure = f"the checker's model cannot run: {as_error(error)}"
                self._retry_at = time.monotonic() + _RETRY_SECONDS
        if self._compare is None:
            raise FailedPrecondition(self._failure, reason="CHECKER_UNAVAILABLE")
        return self._compare


def _validate(request: CheckClaimsRequest) -> None:
    if len(request.claims) > MAX_CLAIMS:
        raise InvalidArgument(f"send at most {MAX_CLAIMS} claims at a time", field="claims")
    for index, claim in enumerate(request.claims):
        field = f"claims[{index}]"
        if not clean(claim.text).strip():
            raise InvalidArgument("the claim is empty", field=f"{field}.text")
        if len(claim.text) > MAX_CLAIM_CHARACTERS:
            message = f"the claim is longer than {MAX_CLAIM_CHARACTERS:,} characters"
            raise InvalidArgument(message, field=f"{field}.text")
        if len(claim.source) > MAX_SOURCE_CHARACTERS:
            message = f"the source is longer than {MAX_SOURCE_CHARACTERS:,} characters"
            raise InvalidArgument(message, field=f"{field}.source")


def _give_way() -> None:
    """Text goes before verdicts. Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + 5)
