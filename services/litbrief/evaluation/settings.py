from pydantic import Field, SecretStr

from litbrief.runtime.settings import Settings


class EvaluationSettings(Settings):
    """`litbrief eval` and `litbrief data`."""

    judge_url: str | None = Field(None, description="A judge's OpenAI-style endpoint.")
    judge_model: str | None = Field(None, description="Its model. Unset, the server is asked.")
    judge_api_key: SecretStr | None = Field(None, description="A bearer token for it.")
    second_judge_url: str | None = Field(None, description="The other judge of `data dpo`.")
    second_judge_model: str | None = Field(None, description="Its model.")
    second_judge_api_key: SecretStr | None = Field(None, description="A bearer token for it.")
    generator_url: str | None = Field(None, description="A writer of reports for `data dpo`.")
    generator_model: str | None = Field(None, description="Its model.")
    generator_api_key: SecretStr | None = Field(None, description="A bearer token for it.")
    second_generator_url: str | None = Field(None, description="The other writer.")
    second_generator_model: str | None = Field(None, description="Its model.")
    second_generator_api_key: SecretStr | None = Field(None, description="A bearer token for it.")
    internal_hosts: str = Field(
        "",
        description="The hosts of judges and generators that are inside the site, with commas "
        "between. Any other, except loopback, is used only with `--allow-external`.",
    )
