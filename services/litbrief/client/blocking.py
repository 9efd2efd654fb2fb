"""The blocking client: `AsyncClient` on a thread of its own, so it works in a notebook too."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack
from functools import partial, wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

from anyio.from_thread import start_blocking_portal

from litbrief.client.asynchronous import AsyncClient
from litbrief.v1.event_pb2 import Event

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Awaitable[T]],
) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.call(lambda client: method(client, *args, **kwargs))

    return call


class Client:
    """Has `AsyncClient`'s methods. `call` reaches the rest of the API."""

    def __init__(self, server: str | None = None, *, token: str | None = None) -> None:
        self._client = AsyncClient(server, token=token)
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._stack:
            self.call(AsyncClient.close)
            self._portal.call(partial(self._portal.stop, cancel_remaining=True))

    def call(self, work: Callable[[AsyncClient], Awaitable[T]]) -> T:
        """As in `client.call(lambda api: api.reports.CancelReport(request))`."""

        async def run() -> T:
            return await work(self._client)

        return self._portal.call(run)

    def watch(self, name: str, after: int = 0) -> Iterator[Event]:
        """A report's events to its end. A broken stream is resumed, with no gap or repeat."""
        events = self._client.watch(name, after)
        while (event := self.call(lambda _: anext(events, None))) is not None:
            yield event

    ask = _blocking(AsyncClient.ask)
    start = _blocking(AsyncClient.start)
    wait = _blocking(AsyncClient.wait)
    get = _blocking(AsyncClient.get)
    add = _blocking(AsyncClient.add)
    search = _blocking(AsyncClient.search)
