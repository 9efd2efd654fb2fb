"""Verifies tokens from the campus's OpenID Connect provider."""

import json
import urllib.request
from functools import cached_property
from typing import Any

import jwt

from litbrief.errors import Unauthenticated, Unavailable
from litbrief.gateway.settings import SignInSettings
from litbrief.runtime.identity import LOCAL_USER
from litbrief.v1.account_pb2 import ROLE_ADMIN, ROLE_CURATOR, ROLE_USER, Principal

# Asymmetric only: with HMAC, the published key would sign tokens too.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"]
_CLOCK_SKEW_SECONDS = 30
_TIMEOUT_SECONDS = 10
# Tokens that name unknown keys make us ask the provider no more often than this.
_REFETCH_SECONDS = 2


class OidcProvider:
    """Its methods block while they fetch the provider's keys."""

    def __init__(self, issuer: str, settings: SignInSettings) -> None:
        self._issuer, self._settings = issuer, settings

    @cached_property
    def configuration(self) -> dict[str, Any]:
        url = f"{self._issuer.rstrip('/')}/.well-known/openid-configuration"
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
                return dict(json.load(reply))
        except (OSError, ValueError) as error:
            raise self._unreachable(error) from error

    def verify(self, token: str) -> Principal:
        try:
            jwt.get_unverified_header(token)  # what is no token at all costs the provider nothing
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                _ALGORITHMS,
                audience=self._settings.oidc_audience,
                issuer=self._issuer,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", self._settings.oidc_user_claim]},
            )
        except jwt.PyJWKClientConnectionError as error:
            raise self._unreachable(error) from error
        except (jwt.PyJWTError, TypeError) as error:  # TypeError: the key is of another algorithm
            raise Unauthenticated(f"the token is not valid: {error}") from None
        return self._principal(claims)

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        """Cached for five minutes, and fetched again when a token names a key that is new."""
        url = self.configuration["jwks_uri"]
        return jwt.PyJWKClient(url, timeout=_TIMEOUT_SECONDS, cooldown_duration=_REFETCH_SECONDS)

    def _principal(self, claims: dict[str, Any]) -> Principal:
        user = str(claims[self._settings.oidc_user_claim])
        if user in ("", LOCAL_USER.user):
            raise Unauthenticated(f'the user id "{user}" is reserved')
        listed = claims.get(self._settings.oidc_groups_claim) or []
        groups = [str(group) for group in (listed if isinstance(listed, list) else [listed])]
        role = ROLE_USER
        if self._settings.admin_group in groups:
            role = ROLE_ADMIN
        elif self._settings.curator_group in groups:
            role = ROLE_CURATOR
        return Principal(user=user, groups=groups, role=role)

    def _unreachable(self, error: Exception) -> Unavailable:
        message = f"cannot get the keys of the sign-in provider {self._issuer}: {error}"
        return Unavailable(message, reason="OIDC_UNREACHABLE")
