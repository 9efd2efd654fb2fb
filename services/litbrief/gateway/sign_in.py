"""Finds out who a call to the gateway is from."""

import asyncio
import hmac

from litbrief.errors import FailedPrecondition, Unauthenticated
from litbrief.gateway import keys
from litbrief.gateway.settings import SignInSettings
from litbrief.runtime.home import is_loopback, local_token
from litbrief.runtime.host import Host
from litbrief.runtime.identity import LOCAL_USER, Headers
from litbrief.store.database import Database
from litbrief.v1.account_pb2 import Principal


def refuse_open_host(host: Host, settings: SignInSettings) -> None:
    if not (host.one_off or settings.configured or is_loopback(host.site.host)):
        raise FailedPrecondition(
            f"will not listen on {host.site.host} without sign-in: "
            "set LITBRIEF_OIDC_ISSUER or LITBRIEF_ADMIN_KEY"
        )


class SignIn:
    def __init__(self, host: Host, settings: SignInSettings, database: Database) -> None:
        self._database, self.provider = database, None
        self._admin_token = settings.admin_key and settings.admin_key.get_secret_value()
        if host.one_off or not settings.configured:
            self._admin_token = local_token(host.site.home)
        if settings.oidc_issuer:
            from litbrief.gateway.oidc import OidcProvider  # its cryptography is slow to import

            self.provider = OidcProvider(settings.oidc_issuer, settings)

    async def authenticate(self, headers: Headers) -> Principal:
        scheme, _, token = str(headers.get("authorization", "")).partition(" ")
        if scheme.lower() != "bearer" or not token:
            raise Unauthenticated("a token is needed: set LITBRIEF_TOKEN, or send a bearer token")
        if self._admin_token and hmac.compare_digest(token.encode(), self._admin_token.encode()):
            return LOCAL_USER
        if token.startswith(keys.PREFIX):
            if principal := await self._database.read(keys.holder, token):
                return principal
        elif self.provider:
            return await asyncio.to_thread(self.provider.verify, token)
        raise Unauthenticated("the token is wrong, revoked or expired")
