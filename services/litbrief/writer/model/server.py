"""Finds out what is behind a URL: which engine, which model and how much context."""

from dataclasses import dataclass, field
from typing import Any, Literal

import httpx2

from litbrief.errors import FailedPrecondition
from litbrief.writer.model.endpoint import Endpoint
from litbrief.writer.model.failures import refusal

Engine = Literal["vllm", "llama.cpp", "tgi", "other"]

_PROBE_SECONDS = 10


@dataclass
class Server:
    api: httpx2.URL
    engine: Engine
    model: str
    # Unset where neither the operator nor the server has said.
    context_tokens: int | None
    input_tokens: int | None = None
    # The optional fields of a request that it has turned down.
    refused_fields: set[str] = field(default_factory=set)
    # Whether its chat template opens a think block, so that replies show only the closing tag.
    reasons_unannounced: bool = False

    def route(self, name: str) -> httpx2.URL:
        return _below(self.api, name)

    def root_route(self, name: str) -> httpx2.URL:
        """An engine's own routes stand beside its OpenAI ones."""
        root = self.api.path.removesuffix("/v1").removesuffix("/openai")
        return self.api.copy_with(path=f"{root}/{name}")


async def discover(http: httpx2.AsyncClient, endpoint: Endpoint) -> Server:
    api, listed = await _find_api(http, endpoint)
    card = _card(endpoint, listed)
    server = Server(api, "other", card["id"], card.get("max_model_len"))
    if card.get("owned_by") == "llamacpp":
        properties = await _get(http, server.root_route("props"))
        server.engine = "llama.cpp"
        server.context_tokens = properties.get("default_generation_settings", {}).get("n_ctx")
    elif server.context_tokens or (api.path.endswith("/openai/v1") and not endpoint.external):
        server.engine = "vllm"
    elif "max_total_tokens" in (info := await _get(http, server.root_route("info"))):
        server.engine = "tgi"
        server.context_tokens = info["max_total_tokens"]
        server.input_tokens = info.get("max_input_tokens")
    server.context_tokens = endpoint.context_tokens or server.context_tokens
    return server


async def _find_api(
    http: httpx2.AsyncClient, endpoint: Endpoint
) -> tuple[httpx2.URL, list[dict[str, Any]]]:
    given = httpx2.URL(endpoint.url)
    given = given.copy_with(path=given.path.rstrip("/").removesuffix("/chat/completions"))
    root = given.copy_with(path=given.path.removesuffix("/v1"))
    # KServe's own runtime has its OpenAI routes under /openai, and another protocol under /v1.
    candidates = [_below(root, "v1"), _below(root, "openai/v1")]
    if root.path.strip("/") and given not in candidates:
        candidates.append(given)
    failure = None
    for api in candidates:
        reply = await http.get(_below(api, "models"), timeout=_PROBE_SECONDS)
        if isinstance(listed := _json(reply).get("data"), list):
            return api, [card for card in listed if isinstance(card, dict) and "id" in card]
        if reply.status_code >= 500 or reply.status_code == 429:
            raise refusal(endpoint, reply.status_code, reply.text)
        if reply.status_code in (401, 403):
            failure = refusal(endpoint, reply.status_code, reply.text)
    if endpoint.model:  # some hosted services keep their list of models to themselves
        return given if given.path.strip("/") else candidates[0], []
    raise failure or FailedPrecondition(
        f"{endpoint.shown} lists no models under /v1 or /openai/v1: check {endpoint.prefix}_URL",
        reason="MODEL_REFUSED",
    )


def _card(endpoint: Endpoint, listed: list[dict[str, Any]]) -> dict[str, Any]:
    if endpoint.model:
        named = [card for card in listed if card["id"] == endpoint.model]
        # llama.cpp and TGI answer to any name.
        card = (named or listed)[0] if named or len(listed) == 1 else {}
        return card | {"id": endpoint.model}
    base_models = [card for card in listed if not card.get("parent")]  # not LoRA adapters
    if len(base_models) != 1:
        names = ", ".join(str(card["id"]) for card in listed[:5]) or "no model"
        raise FailedPrecondition(
            f"{endpoint.shown} serves {names}: name one with {endpoint.model_setting}",
            reason="MODEL_NOT_NAMED",
        )
    return base_models[0]


def _below(url: httpx2.URL, name: str) -> httpx2.URL:
    return url.copy_with(path=f"{url.path.rstrip('/')}/{name}")


async def _get(http: httpx2.AsyncClient, url: httpx2.URL) -> dict[str, Any]:
    return _json(await http.get(url, timeout=_PROBE_SECONDS))


def _json(reply: httpx2.Response) -> dict[str, Any]:
    try:
        value = reply.json() if reply.is_success else {}
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
