"""OpenID Connect's authorization code flow, with PKCE, state and nonce."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx2
import jwt
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError
from starlette.requests import Request
from starlette.responses import Response

from litbrief.errors import Unauthenticated, Unavailable
from litbrief.v1.account_pb2 import GetPrincipalRequest
from litbrief.web.sessions import Session
from litbrief.web.site import Site, presenting

CALLBACK = "/sign-in/callback"

_RENEW_AHEAD_SECONDS = 30
_SHARE_RENEWAL_SECONDS = 10


class Provider:
    def __init__(self, site: Site, issuer: str) -> None:
        secret, scopes = site.settings.oidc_client_secret, site.settings.oidc_scopes.split()
        self._site, self._issuer = site, issuer
        self._renewals: dict[str, asyncio.Task[Session]] = {}
        self._client: Any = OAuth().register(
            "campus",
            client_id=site.client_id,
            client_secret=secret and secret.get_secret_value(),
            server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *scopes])),
                "code_challenge_method": "S256",
                "timeout": 10,
            },
        )

    async def begin(self, request: Request) -> Response:
        with self._asking():
            callback = self._site.origin(request) + CALLBACK
            response: Response = await self._client.authorize_redirect(request, callback)
        return response

    async def finish(self, request: Request) -> Session:
        with self._asking():
            tokens = await self._client.authorize_access_token(request)
        if not (about := tokens.get("userinfo")):
            raise Unauthenticated("the sign-in provider sent no ID token")
        name = about.get("name") or about.get("preferred_username") or about.get("email") or ""
        return await self._session_from(tokens) | {"name": str(name)[:100]}

    async def renew(self, session: Session) -> None:
        """Replaces a token that is about to expire, if the provider will."""
        refresh = session.get("refresh")
        if not refresh or session["expires"] > time.time() + _RENEW_AHEAD_SECONDS:
            return
        # A refresh token may work only once, and a page makes several requests at a time.
        if refresh not in self._renewals:
            self._renewals[refresh] = asyncio.create_task(self._renewed(refresh))
            loop = asyncio.get_running_loop()
            loop.call_later(_SHARE_RENEWAL_SECONDS, self._renewals.pop, refresh)
        session.update(await asyncio.shield(self._renewals[refresh]))

    async def _renewed(self, refresh: str) -> Session:
        with suppress(Unauthenticated, Unavailable), self._asking():
            tokens = await self._client.fetch_access_token(
                grant_type="refresh_token", refresh_token=refresh
            )
            return await self._session_from({"refresh_token": refresh, **tokens})
        return {}

    async def _session_from(self, tokens: Mapping[str, Any]) -> Session:
        """Providers differ in which of their tokens names the gateway's audience."""
        refusals = []
        for token in filter(None, [tokens.get("id_token"), tokens.get("access_token")]):
            try:
                with presenting(token):
                    await self._site.client.accounts.GetPrincipal(GetPrincipalRequest())
            except Unauthenticated as refusal:
                refusals.append(str(refusal))
            else:
                expires = jwt.decode(token, options={"verify_signature": False})["exp"]
                return {"token": token, "expires": expires, "refresh": tokens.get("refresh_token")}
        raise Unauthenticated(
            f"litbrief accepts none of the provider's tokens ({'; '.join(refusals)}); "
            "one of them must name LITBRIEF_OIDC_AUDIENCE"
        )

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, JoseError) as error:
            # Not its description, which anyone can put in a link to the callback.
            cause = error.error if str(error.error).isidentifier() else "refused"
            raise Unauthenticated(f"the sign-in did not succeed ({cause}); try again") from None
        except (httpx2.HTTPError, ValueError) as error:
            message = f"cannot reach the sign-in provider {self._issuer}: {error}"
            raise Unavailable(message, reason="OIDC_UNREACHABLE") from None
