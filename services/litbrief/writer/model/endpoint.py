"""Where the models are, and who may reach them. Light to import: no HTTP library is needed yet."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import SecretStr

from litbrief.writer.settings import WriterSettings


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    model: str | None
    api_key: SecretStr | None
    context_tokens: int | None
    external: bool
    # The start of its settings' names, for messages: "LITBRIEF_MODEL" or "LITBRIEF_THINKING".
    prefix: str

    @property
    def shown(self) -> str:
        """The URL without credentials."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def model_setting(self) -> str:
        return self.prefix.removesuffix("_MODEL") + "_MODEL"

    @property
    def context_setting(self) -> str:
        return self.prefix.removesuffix("_MODEL") + "_CONTEXT_TOKENS"


def fast_endpoint(settings: WriterSettings) -> Endpoint | None:
    if not settings.model_url:
        return None
    return Endpoint(
        settings.model_url,
        settings.model,
        settings.model_api_key,
        settings.context_tokens,
        external=False,
        prefix="LITBRIEF_MODEL",
    )


def thinking_endpoint(settings: WriterSettings) -> Endpoint | None:
    if not settings.thinking_url:
        return fast_endpoint(settings)
    return Endpoint(
        settings.thinking_url,
        settings.thinking_model,
        settings.thinking_api_key,
        settings.thinking_context_tokens,
        external=not settings.thinking_internal,
        prefix="LITBRIEF_THINKING",
    )
