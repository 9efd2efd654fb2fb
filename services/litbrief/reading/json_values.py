"""JSON of any length, a value at a time. Streaming libraries refuse the NaN that pandas writes."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from litbrief.reading.paper import damaged
from litbrief.reading.streams import within

_STEP = 1 << 16
_NEXT = re.compile(r"[^\s,]|\Z")
_LONGEST_LITERAL = 32
DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def json_values(text: IO[str], limit: int) -> Iterator[Any]:
    """The items of a list, or the values that follow one another. None may be over `limit`."""
    held, at, in_list, ended = "", 0, False, False
    while True:
        at = next(_NEXT.finditer(held, at)).start()
        if held.startswith("]" if in_list else "[", at):
            at, in_list = at + 1, not in_list
        elif ended and at == len(held) and not in_list:
            return
        elif found := _value(held, at, ended=ended):
            value, at = found
            yield value
        else:
            more = text.read(max(_STEP, len(within(held[at:], limit))))
            held, at, ended = held[at:] + more, 0, not more


def _value(held: str, at: int, *, ended: bool) -> tuple[Any, int] | None:
    """The value and its end, or None if what follows `held` could yet change the outcome."""
    settled = len(held) - _LONGEST_LITERAL
    try:
        value, end = DECODER.raw_decode(held, at)
    except json.JSONDecodeError as error:
        if ended or (error.pos < settled and not error.msg.startswith("Unterminated")):
            raise damaged("the JSON is damaged or cut short") from None
        return None
    except (ValueError, RecursionError):
        raise damaged("the JSON has a number too long, or is nested too deep") from None
    return (value, end) if ended or end < settled else None
