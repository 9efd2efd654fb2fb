"""One call to a model, and the request body that each engine wants for it."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from litbrief.writer.model.server import Server

# Chat servers turn these strings into control tokens wherever they stand: <|im_end|>, </think>,
# <start_of_turn>, [INST]. The same shape would close a prompt's own tags.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]{1,60}>)|\[(?=/?(?:INST|SYS|TOOL_|AVAILABLE_|THINK))")


class Grammar(NamedTuple):
    """One format, in the two notations that engines take."""

    gbnf: str
    regex: str


@dataclass(frozen=True)
class Call:
    step: str
    prompt: str
    max_tokens: int
    temperature: float
    top_p: float | None = None
    schema: dict[str, Any] | None = None
    grammar: Grammar | None = None
    # Whether to ask a model that can reason first not to.
    skip_reasoning: bool = True


def inert(text: str) -> str:
    """A user's or a paper's words, with a space in anything that a tokeniser would obey."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)


def request_body(call: Call, server: "Server", cache_salt: str | None) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": server.model,
        "messages": [{"role": "user", "content": call.prompt}],
        "stream": True,
    }
    limit = "max_completion_tokens" if "max_tokens" in server.refused_fields else "max_tokens"
    optional = {
        limit: call.max_tokens,
        "temperature": call.temperature,
        "top_p": call.top_p,
        "stream_options": {"include_usage": True},
        "cache_salt": cache_salt,
        **_constraint(call, server),
    }
    if call.skip_reasoning and server.engine in ("vllm", "llama.cpp"):
        optional["chat_template_kwargs"] = {"enable_thinking": False}
    offered = (name for name in optional if name not in server.refused_fields)
    return body | {name: optional[name] for name in offered if optional[name] is not None}


def refused_field(body: dict[str, Any], server: "Server", message: str) -> str | None:
    """The optional field that a server's refusal names. Hosted services each take others."""
    needed = ["model", "messages", "stream"]
    if server.engine == "vllm":  # its refusals can quote the request, and users must stay apart
        needed.append("cache_salt")
    optional = [name for name in body if name not in needed]
    if "max_completion_tokens" not in message and "max_tokens" in optional:
        optional.remove("max_tokens")  # it is the value that is refused, not the field
    return next((name for name in optional if name in message), None)


def _constraint(call: Call, server: "Server") -> dict[str, Any]:
    if call.schema and server.engine == "tgi":
        return {"response_format": {"type": "json", "value": call.schema}}
    if call.schema:
        named = {"name": call.step, "schema": call.schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}
    if not call.grammar:
        return {}
    by_engine: dict[str, dict[str, Any]] = {
        "vllm": {"structured_outputs": {"grammar": call.grammar.gbnf}},
        "llama.cpp": {"grammar": call.grammar.gbnf},
        "tgi": {"response_format": {"type": "regex", "value": call.grammar.regex}},
    }
    return by_engine.get(server.engine, {})
