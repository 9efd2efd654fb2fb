"""Stand-ins that answer as other servers' sources and docs say that they do."""

from tests.support.paced_model import MODEL, TOKEN, PacedModel, restate


class Vllm(PacedModel):
    """Like 0.24, it refuses a prompt that leaves no room for `max_tokens`."""

    def __init__(self, respond=lambda prompt, _: restate(prompt, 28), speed=1000, context=32_768):
        super().__init__(respond, speed)
        self.context_tokens = context

    async def complete(self, exchange):
        asked = len(TOKEN.findall(exchange.prompt)) + exchange.body.get("max_tokens", 0)
        if asked <= self.context_tokens:
            return await super().complete(exchange)
        return self.overflow(exchange, asked)

    def overflow(self, exchange, asked):
        message = (
            f"This model's maximum context length is {self.context_tokens} tokens. "
            f"However, you requested {asked} tokens."
        )
        exchange.reply({"error": {"message": message, "code": 400}}, 400)


class KServe(Vllm):
    """KServe's own runtime: no tokeniser, no stated context, and another protocol under /v1."""

    async def route(self, exchange):
        match exchange.path:
            case "/v1/models":
                exchange.reply({"models": ["astabrief"]})
            case "/openai/v1/models":
                exchange.reply({"object": "list", "data": [{"id": "astabrief", "owned_by": ""}]})
            case "/openai/v1/chat/completions":
                await self.complete(exchange)
            case _:
                exchange.reply({"detail": "Not Found"}, 404)


class Tgi(Vllm):
    async def route(self, exchange):
        match exchange.path:
            case "/v1/models":
                exchange.reply({"object": "list", "data": [{"id": MODEL, "owned_by": MODEL}]})
            case "/info":
                total = self.context_tokens
                exchange.reply({"max_total_tokens": total, "max_input_tokens": total - 1})
            case "/tokenize":
                tokens = TOKEN.findall(exchange.body["inputs"])
                exchange.reply([{"id": 0, "text": token} for token in tokens])
            case "/v1/chat/completions":
                await self.complete(exchange)
            case _:
                exchange.reply("", 404)

    def overflow(self, exchange, asked):
        message = (
            "Input validation error: `inputs` tokens + `max_new_tokens` must be <= "
            f"{self.context_tokens}. Given: {asked}"
        )
        exchange.start_stream()
        exchange.send({"error": {"message": message, "http_status_code": 422}})
        exchange.end_stream()


class Hosted(Vllm):
    """A service with several models, which refuses the fields that it does not know."""

    known = ("model", "messages", "stream", "max_completion_tokens", "response_format")

    async def route(self, exchange):
        unknown = [name for name in exchange.body if name not in self.known]
        if exchange.path == "/v1/models":
            exchange.reply({"data": [{"id": "large"}, {"id": "small"}]})
        elif exchange.path != "/v1/chat/completions":
            exchange.reply({"error": {"message": "Unknown request URL"}}, 404)
        elif unknown:
            advice = " Use 'max_completion_tokens' instead." * (unknown[0] == "max_tokens")
            message = f"Unsupported parameter: '{unknown[0]}'.{advice}"
            exchange.reply({"error": {"message": message}}, 400)
        else:
            await self.complete(exchange)


class Scripted(Vllm):
    """`script(exchange)` answers in place of the model, unless it returns False."""

    def __init__(self, script, **options):
        super().__init__(**options)
        self.script = script

    async def complete(self, exchange):
        if self.script(exchange) is False:
            await super().complete(exchange)


def delta(text):
    return {"choices": [{"delta": {"content": text}}]}
