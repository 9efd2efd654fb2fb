"""A model that answers in JSON. A reply of the wrong shape is counted, and is never a score."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from litbrief.evaluation.memo import Memo
from litbrief.writer.model.calls import Call
from litbrief.writer.model.failures import Overflow
from litbrief.writer.model.session import Model
from litbrief.writer.thinking.asking import BadReply, Json, json_in, tries, whole_reply

T = TypeVar("T")

_TEMPERATURE = 0.5  # AstaBench's


@dataclass
class Judge:
    model: Model
    memo: Memo = field(default_factory=Memo)
    # By the kind of question. Each reply counts, even if a later try was sound.
    malformed: Counter[str] = field(default_factory=Counter)
    too_long: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return self.model.server.model

    async def ask(
        self, kind: str, prompt: str, schema: Json, read: Callable[[Json], T]
    ) -> T | None:
        """The reply as `read` understands it, or None if no try gave one that it could."""

        async def once() -> Json:
            call = Call(kind, prompt, self.model.output_tokens, _TEMPERATURE, schema=schema)
            text = await whole_reply(self.model, call)
            try:
                read(reply := json_in(text, schema["required"][-1]))
            except (LookupError, TypeError, ValueError):
                self.malformed[kind] += 1
                raise BadReply(kind) from None
            return reply

        try:
            inputs = [self.model.endpoint.shown, self.name, prompt]
            return read(await self.memo.get(inputs, lambda: tries(self.model)(once)))
        except BadReply:
            return None
        except Overflow:
            self.too_long[kind] += 1
            return None
