"""A stand-in model server that replays given text at an 8B model's published pace on an H100.

It answers as vLLM does. It measures a pipeline's structure (calls, order, overlap, overhead),
never a model's quality. As a process: `python -m tests.support.paced_model --port 8000`.
"""

import argparse
import asyncio
import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from itertools import cycle

DECODE_SECONDS = 1 / 125  # Qwen3-8B in BF16, one stream
PREFILL_SECONDS = 1 / 26_600  # one prompt at a time
SLOWDOWN = 0.01  # for each further active stream
MODEL = "allenai/AstaBrief_8B"
# Cuts text about where Qwen's tokeniser does, which gives each digit a token.
TOKEN = re.compile(r"\d| ?[A-Za-z]{1,9}|\s+(?!\S)| ?[^\sA-Za-z\d]{1,2}|\s")
KEY = re.compile(r"\[\d+ \| [^|\]]+ \| [^|\]]+ \| Citations: \d+\]")
_SHORT_KEY = re.compile(r"^\[P\d+\]", re.MULTILINE)
_REFERENCES = re.compile(r"<section_references>(.*?)</section_references>", re.DOTALL)


def offered_keys(prompt):
    """The citation keys that a prompt offers, without its own examples."""
    references = _REFERENCES.search(prompt)
    keys = KEY.findall(references[1] if references else prompt) or _SHORT_KEY.findall(prompt)
    return list(dict.fromkeys(keys))


def recite(text, prompt):
    """`text` with each distinct citation key swapped for one that the prompt offers."""
    offered = offered_keys(prompt)
    swaps = dict(zip(dict.fromkeys(KEY.findall(text)), cycle(offered), strict=False))
    return KEY.sub(lambda key: swaps.get(key[0], key[0]), text)


def restate(prompt, words=300):
    """A well-formed report of about so many words, made of the sentences in Fast's prompt."""
    papers = json.loads(_REFERENCES.search(prompt)[1])
    claims = sorted(
        (place, f"{sentence.rstrip('.')} {key}.")
        for key, text in papers.items()
        for place, sentence in enumerate(
            re.split(r"(?<=[a-z)]\.) (?=[A-Z])", " ".join(text.split()))
        )
    )
    report = "<think>\n\n</think>\n"
    for number, (_, claim) in enumerate(cycle(claims)):
        if number % 6 == 0:
            report += f"\n\nSECTION; Part {number // 6 + 1}\nTLDR; This section reviews the papers."
        report += ("\n\n" if number % 3 == 0 else " ") + claim
        words -= len(KEY.sub("", claim).split())
        if words <= 0:
            break
    return report + "\n"


def reword(prompt, words=300):
    """Likewise, but seldom word for word, so that the checker needs its model."""
    return restate(prompt, words).replace(" the ", " this ").replace(" and ", " as well as ")


class PacedModel:
    """`calls` has each call's prompt, body, headers, token counts (in, out), start and end."""

    context_tokens = 32_768
    tls = None

    def __init__(self, respond: Callable[[str, dict], str], speed=1.0, port=0, host="127.0.0.1"):
        self.respond, self.speed, self.host, self.port = respond, speed, host, port
        self.calls = []
        self.requests = []
        self.active = 0
        self._prefill_ends = 0.0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listening = asyncio.start_server(
            self._serve, self.host, self.port, backlog=1024, ssl=self.tls
        )
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"http{'s' * bool(self.tls)}://{self.host}:{self.port}"
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self):
        self._server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _serve(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {n.lower(): v.strip() for n, _, v in (x.partition(":") for x in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            exchange = Exchange(first.split()[1], headers, json.loads(body or "{}"), reader, writer)
            self.requests.append(exchange)
            await self.route(exchange)
            await writer.drain()
        writer.close()

    async def route(self, exchange):
        match exchange.path:
            case "/v1/models":
                card = {"id": MODEL, "owned_by": "vllm", "max_model_len": self.context_tokens}
                exchange.reply({"object": "list", "data": [card]})
            case "/tokenize":
                count = len(TOKEN.findall(exchange.prompt))
                exchange.reply({"count": count, "tokens": [0] * count})
            case "/v1/chat/completions":
                await self.complete(exchange)
            case path:
                exchange.reply({"detail": "Not Found"}, 200 if path == "/health" else 404)

    async def complete(self, exchange):
        body, prompt = exchange.body, exchange.prompt
        wanted = TOKEN.findall(self.respond(prompt, body))
        tokens = wanted[: body.get("max_tokens")]
        call = {"prompt": prompt, "body": body, "headers": exchange.headers, "start": time.time()}
        call |= {"in": len(TOKEN.findall(prompt)), "out": len(tokens)}
        self.calls.append(call)
        self.active += 1
        try:
            streamed = body.get("stream")
            if streamed:
                exchange.start_stream()
            async for due in self._paced(tokens, call["in"], exchange):
                if streamed:
                    exchange.send(*({"choices": [_choice(delta={"content": t})]} for t in due))
            usage = {"prompt_tokens": call["in"], "completion_tokens": call["out"]}
            usage["total_tokens"] = call["in"] + call["out"]
            finish = "stop" if tokens == wanted else "length"
            if streamed:
                self.end_stream(exchange, finish, usage)
            else:
                choice = _choice(finish, message={"role": "assistant", "content": "".join(tokens)})
                about = {"id": "chatcmpl-0", "object": "chat.completion", "created": 0}
                exchange.reply(
                    about | {"model": body["model"], "choices": [choice], "usage": usage}
                )
        finally:
            self.active -= 1
            call["end"] = time.time()

    def end_stream(self, exchange, finish, usage):
        exchange.send({"choices": [_choice(finish, delta={})]}, {"choices": [], "usage": usage})
        exchange.end_stream()

    async def _paced(self, tokens, prompt_tokens, exchange):
        """The tokens that are due at each wake. It wakes less often when busy, to stay cheap."""
        prefill = prompt_tokens * PREFILL_SECONDS / self.speed
        due = self._prefill_ends = max(self._prefill_ends, time.monotonic()) + prefill
        sent = 0
        while sent < len(tokens):
            each = DECODE_SECONDS * (1 + SLOWDOWN * (self.active - 1)) / self.speed
            count = min(len(tokens) - sent, max(1, int((0.002 + self.active / 2000) / each)))
            due += count * each
            await asyncio.sleep(due - time.monotonic())
            if exchange.abandoned:
                raise ConnectionResetError
            yield tokens[sent : sent + count]
            sent += count


class Exchange:
    """One HTTP request, and the means to answer it."""

    def __init__(self, path, headers, body, reader, writer):
        self.path, self.headers, self.body = path, headers, body
        self._reader, self._writer = reader, writer

    @property
    def prompt(self):
        messages = "\n".join(str(message["content"]) for message in self.body.get("messages", ()))
        return messages or self.body.get("prompt") or self.body.get("inputs") or ""

    @property
    def abandoned(self):
        return self._reader.at_eof() or self._writer.is_closing()

    def reply(self, value, status=200):
        text = isinstance(value, str)
        content = (value if text else json.dumps(value)).encode()
        kind = "text/html" if text else "application/json"
        self._head(status, kind, f"content-length: {len(content)}")
        self._writer.write(content)

    def start_stream(self):
        self._head(200, "text/event-stream", "transfer-encoding: chunked")

    def send(self, *events):
        """Each in an HTTP chunk of its own, as vLLM sends them."""
        texts = (e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in events)
        framed = (f"data: {text}\n\n".encode() for text in texts)
        self._writer.write(b"".join(b"%x\r\n%s\r\n" % (len(data), data) for data in framed))

    def end_stream(self, last="[DONE]"):
        self.send(*[last] if last else [])
        self._writer.write(b"0\r\n\r\n")

    def _head(self, status, kind, framing):
        first = f"HTTP/1.1 {status} {HTTPStatus(status).phrase}"
        head = f"{first}\r\ncontent-type: {kind}\r\n{framing}\r\nconnection: close\r\n\r\n"
        self._writer.write(head.encode())


def _choice(finish=None, **content):
    return {"index": 0, "finish_reason": finish, **content}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--speed", type=float, default=1.0, help="a multiple of the H100's pace")
    parser.add_argument("--words", type=int, default=300, help="the length of each report")
    options = parser.parse_args()

    def respond(prompt, _):
        server.calls.clear()  # nobody can read them from outside
        server.requests.clear()
        return restate(prompt, options.words)

    with PacedModel(respond, options.speed, options.port, options.host) as server:
        print(server.url, flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
