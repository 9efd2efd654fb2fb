"""A model as one user's report sees it: what fits in its context, and its replies."""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from litbrief.errors import FailedPrecondition
from litbrief.writer.model.calls import Call
from litbrief.writer.model.endpoint import Endpoint
from litbrief.writer.model.failures import Overflow

if TYPE_CHECKING:
    from litbrief.writer.model.client import Client
    from litbrief.writer.model.server import Server

# AstaBrief's. Assumed until a server that does not state its context refuses a prompt.
ASSUMED_CONTEXT = 32_768
_CHAT_TEMPLATE_TOKENS = 64
# Without the model's tokeniser. English runs to more than 4, tables and formulae to about 2.5.
_BYTES_PER_TOKEN = 3


@dataclass
class Model:
    client: "Client"
    server: "Server"
    cache_salt: str
    max_output_tokens: int
    # The share of the context that prompts are trusted to fill. It falls with each overflow.
    _trust: float = 1.0

    @property
    def endpoint(self) -> Endpoint:
        return self.client.endpoint

    @property
    def context_tokens(self) -> int:
        return self.server.context_tokens or ASSUMED_CONTEXT

    @property
    def output_tokens(self) -> int:
        return min(self.max_output_tokens, self.context_tokens // 2)

    def stream(self, call: Call) -> AsyncGenerator[str]:
        return self.client.stream(self.server, call, self.cache_salt)

    async def most_that_fit(self, count: int, prompt_with: Callable[[int], str]) -> int:
        """How many of `count` items, best first, a prompt can hold and leave room for the reply."""
        if await self._fits(prompt_with(count)):
            return count
        fitting, too_many = 0, count
        while too_many - fitting > 1:
            middle = (fitting + too_many) // 2
            if await self._fits(prompt_with(middle)):
                fitting = middle
            else:
                too_many = middle
        if not fitting:
            raise FailedPrecondition(
                f"the model's context of {self.context_tokens:,} tokens has no room for the "
                "question, one passage and the reply: shorten the question, give the server more "
                "context, or lower LITBRIEF_MAX_OUTPUT_TOKENS",
                reason="CONTEXT_TOO_SMALL",
            )
        return fitting

    def learn(self, overflow: Overflow) -> None:
        """Makes the next prompt smaller, or raises if that has been tried enough."""
        if overflow.context_tokens and overflow.context_tokens < self.context_tokens:
            self.server.context_tokens = overflow.context_tokens
        elif self._trust > 0.1:
            self._trust *= 0.6
        else:
            raise overflow

    async def _fits(self, prompt: str) -> bool:
        room = self.context_tokens - self.output_tokens
        room = int(min(room, self.server.input_tokens or room) * self._trust)
        room -= _CHAT_TEMPLATE_TOKENS
        size = len(prompt.encode())
        if size <= room:  # no token is shorter than a byte
            return True
        counted = await self.client.count_tokens(self.server, prompt)
        return (counted or size / _BYTES_PER_TOKEN) <= room
