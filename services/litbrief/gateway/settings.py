from pydantic import Field, SecretStr

from litbrief.runtime.settings import Settings


class SignInSettings(Settings):
    """Sign-in, in the gateway."""

    admin_key: SecretStr | None = Field(
        None, min_length=32, description="A bearer token with the admin role, to issue keys with."
    )
    oidc_issuer: str | None = Field(
        None,
        pattern=r"^(https://|http://(127\.0\.0\.1|localhost)[:/])",
        description="The issuer URL of the campus's OpenID Connect provider.",
    )
    oidc_audience: str = Field("litbrief", description="The audience that a token must name.")
    oidc_user_claim: str = Field("sub", description="The claim that holds a user's lasting id.")
    oidc_groups_claim: str = Field("groups", description="The claim that lists a user's groups.")
    curator_group: str | None = Field(None, description="Its members have the curator role.")
    admin_group: str | None = Field(None, description="Its members have the admin role.")
    key_days: int = Field(365, ge=1, description="The longest life of an API key.")

    @property
    def configured(self) -> bool:
        return bool(self.admin_key or self.oidc_issuer)


class GatewaySettings(Settings):
    """Reports, in the gateway."""

    running_reports: int = Field(32, ge=1, description="Reports that one replica writes at once.")
    queued_reports: int = Field(1000, ge=1, description="Reports that may wait, over all replicas.")
    user_active_reports: int = Field(
        20, ge=1, description="Reports that one user may have queued or running."
    )
    user_daily_reports: int = Field(
        1000, ge=1, description="Reports that one user may ask for in 24 hours."
    )
    report_seconds: float = Field(1800, gt=0, description="How long one attempt may take.")
    report_retention_days: float | None = Field(
        None, gt=0, description="Reports and their feedback are deleted at this age. Unset, never."
    )
    heartbeat_seconds: float = Field(1, gt=0, description="The longest silence in a stream.")
    auto_thinking_demands: int = Field(
        3, ge=1, description="`auto` takes Thinking from this many parts and filters in a question."
    )
    auto_thinking_queue: int = Field(
        8, ge=1, description="`auto` stays with Fast while this many reports are waiting."
    )
