from pydantic import Field, SecretStr

from litbrief.runtime.settings import Settings


class WebSettings(Settings):
    """The web app and HTTP/JSON, in the gateway."""

    http_port: int | None = Field(
        None,
        ge=0,
        le=65535,
        description="The HTTP port. Unset, 8080, or a free one if the gRPC port is set.",
    )
    public_url: str | None = Field(
        None,
        pattern=r"^https?://[^/?#@\s]+/?$",
        description="Where browsers find the site, with no path. Set it behind a proxy.",
    )
    oidc_client_id: str | None = Field(
        None, description="The web app's client id at the provider. Unset, `oidc_audience`."
    )
    oidc_client_secret: SecretStr | None = Field(
        None, description="Its secret. Unset, it is a public client."
    )
    oidc_scopes: str = Field(
        "openid profile email", description="The scopes to ask for, with spaces between them."
    )
    session_hours: float = Field(
        12, gt=0, description="The longest that a browser stays signed in."
    )
