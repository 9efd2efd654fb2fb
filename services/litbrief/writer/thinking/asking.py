"""Calls that must succeed: each is retried alone, and a slip of format is mended if it can be."""

import json
import re
from collections.abc import Callable
from contextlib import aclosing, suppress
from itertools import chain, repeat
from typing import Any, TypeVar

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from litbrief.errors import Unavailable
from litbrief.text import clean
from litbrief.writer.model.calls import Call
from litbrief.writer.model.failures import CutShort, Overflow
from litbrief.writer.model.session import Model

T = TypeVar("T")
Json = dict[str, Any]

_TRIES = 3
_DECODER = json.JSONDecoder(strict=False)
_MOST_STARTS = 20


class BadReply(Unavailable):
    """The server works, but its model did not write what was asked for."""

    def __init__(self, step: str) -> None:
        super().__init__(f"the model gave no usable {step}", reason="MODEL_BAD_REPLY")


def tries(model: Model, allowed: Callable[[], bool] = lambda: True) -> AsyncRetrying:
    def again(error: BaseException) -> bool:
        if isinstance(error, Overflow):
            model.learn(error)
        return isinstance(error, Unavailable | Overflow) and allowed()

    return AsyncRetrying(
        retry=retry_if_exception(again),
        stop=stop_after_attempt(_TRIES),
        wait=wait_random_exponential(0.2),
        reraise=True,
    )


async def ask(
    model: Model,
    step: str,
    schema: Json,
    count: int,
    prompt_with: Callable[[int], str],
    read: Callable[[Json], T],
) -> T:
    """The reply to a prompt with as many of `count` items as fit, as `read` understands it."""

    async def once() -> T:
        prompt = prompt_with(await model.most_that_fit(count, prompt_with))
        # The limit is generous, as some models reason before they answer.
        call = Call(step, prompt, model.output_tokens, next(temperatures), schema=schema)
        text = await whole_reply(model, call)
        model.server.reasons_unannounced |= "</think>" in text and "<think>" not in text
        try:
            return read(json_in(text, schema["required"][-1]))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise BadReply(step) from None

    temperatures = chain([0.2], repeat(0.7))  # a cold model would make the same slip again
    return await tries(model)(once)


async def whole_reply(model: Model, call: Call) -> str:
    pieces = []
    with suppress(CutShort):
        async with aclosing(model.stream(call)) as stream:
            async for piece in stream:
                pieces.append(piece)  # noqa: PERF401 - they must outlive CutShort
    return "".join(pieces)


def json_in(reply: str, field: str) -> Json:
    """The object with `field` in a reply, whatever reasoning, fences or chatter surround it."""
    answer = reply.rpartition("</think>")[2].partition("<think>")[0]
    for start in [brace.start() for brace in re.finditer(r'\{\s*"', answer)][:_MOST_STARTS]:
        with suppress(ValueError, RecursionError):
            if field in (value := _DECODER.raw_decode(answer, start)[0]):
                return dict(value)
    raise ValueError(field)


def words_in(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return " ".join(clean(" ".join(value.split())).split())


def numbers_in(values: list[Any], most: int) -> list[int]:
    """As indexes, without any that the model made up. It may have written 3, "3" or "P3"."""
    if not isinstance(values, list):
        raise TypeError
    digits = (re.fullmatch(r"\D{0,2}(\d{1,6})\D?", str(value)) for value in values)
    numbers = (int(found[1]) for found in digits if found)
    return list(dict.fromkeys(number - 1 for number in numbers if 1 <= number <= most))


def record(**fields: Json) -> Json:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def several(item: Json, most: int, least: int = 0) -> Json:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def number(most: int) -> Json:
    return {"type": "integer", "enum": list(range(1, most + 1))}


def phrase(longest: int) -> Json:
    return {"type": "string", "maxLength": longest}
