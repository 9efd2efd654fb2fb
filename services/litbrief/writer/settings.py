from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, FilePath, SecretStr, field_validator

from litbrief.runtime.settings import Settings


class WriterSettings(Settings):
    """The writer."""

    model_url: str | None = Field(
        None,
        description="Fast's model server: its root, or its `/v1`. It counts as inside the site. "
        "Unset, reports are made of the sources' own sentences.",
    )
    model: str | None = Field(None, description="The model's name. Unset, the server is asked.")
    model_api_key: SecretStr | None = Field(None, description="A bearer token for that server.")
    prompt_profile: Literal["astabrief", "generic"] = Field(
        "astabrief",
        description="Fast's prompt: Ai2's for AstaBrief, or `generic` for any other model.",
    )
    prompt_file: FilePath | None = Field(
        None, description="A template to use in place of Ai2's, in the `astabrief` profile."
    )
    context_tokens: int | None = Field(
        None, ge=256, description="The context of Fast's model. Unset, the server is asked."
    )
    max_output_tokens: int = Field(
        4096, ge=16, description="The most that one call may write, up to half of the context."
    )
    model_timeout_seconds: float = Field(
        300, gt=0, description="How long a model server may stay silent."
    )
    model_tls_ca: FilePath | None = Field(
        None, description="The authorities of model servers inside the site. Unset, the system's."
    )
    model_tls_cert: FilePath | None = Field(
        None, description="A client certificate for model servers inside the site."
    )
    model_tls_key: FilePath | None = Field(None, description="That certificate's private key.")
    thinking_url: str | None = Field(
        None, description="Thinking's own OpenAI-style endpoint. Unset, Thinking uses Fast's."
    )
    thinking_model: str | None = Field(
        None, description="The name of Thinking's model. Unset, the server is asked."
    )
    thinking_api_key: SecretStr | None = Field(
        None, description="A bearer token for Thinking's endpoint."
    )
    thinking_internal: bool = Field(
        False,
        description="Whether Thinking's endpoint is inside the site. "
        "If not, only requests that opt in reach it.",
    )
    thinking_context_tokens: int | None = Field(
        None, ge=256, description="The context of Thinking's model. Unset, the server is asked."
    )
    thinking_parallel_calls: int = Field(
        32, ge=1, description="How many calls one report makes to Thinking's model at once."
    )

    @field_validator("model_url", "thinking_url")
    @classmethod
    def _is_a_server(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = url.strip()
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or not url.isprintable() or " " in url:
            # The value is not repeated, as it may hold a password.
            raise ValueError("not the URL of a model server, such as http://localhost:8000")
        return url

    @field_validator("model_api_key", "thinking_api_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        value = key.get_secret_value().strip()  # a mounted secret often ends in a newline
        if not (value.isascii() and value.isprintable()):
            raise ValueError("a key is one line of ASCII")
        return SecretStr(value)
