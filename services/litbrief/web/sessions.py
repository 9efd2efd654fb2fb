"""A browser's session, encrypted in its cookies, so that any replica can read it."""

import base64
import json
from itertools import count, takewhile
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request
from starlette.responses import Response

from litbrief.web.site import Site

Session = dict[str, Any]

# Browsers drop a cookie of over 4,096 bytes, and a token that lists many groups is longer.
_COOKIE_CHARS = 3800


class Cookies:
    def __init__(self, site: Site) -> None:
        self._cipher = Fernet(base64.urlsafe_b64encode(bytes.fromhex(site.secret)))
        self._secure, self._seconds = site.secure, int(site.settings.session_hours * 3600)
        # With the prefix, no other host of the campus's domain can set them.
        self._prefix = "__Host-litbrief-" if site.secure else "litbrief-"

    def read(self, request: Request) -> Session:
        sealed = "".join(request.cookies[name] for name in self._sent(request))
        try:
            return dict(json.loads(self._cipher.decrypt(sealed.encode(), self._seconds)))
        except InvalidToken:
            return {}

    def write(self, request: Request, response: Response, session: Session) -> None:
        sealed = self._cipher.encrypt(json.dumps(session).encode()).decode() if session else ""
        pieces = {
            f"{self._prefix}{number}": sealed[start : start + _COOKIE_CHARS]
            for number, start in enumerate(range(0, len(sealed), _COOKIE_CHARS))
        }
        # One more than is needed is cleared, as it may not have been sent with this request.
        stale = [*self._sent(request), f"{self._prefix}{len(pieces)}"]
        for name, piece in (dict.fromkeys(stale, "") | pieces).items():
            age = self._seconds if piece else 0
            response.set_cookie(
                name, piece, age, secure=self._secure, httponly=True, samesite="lax"
            )

    def _sent(self, request: Request) -> list[str]:
        names = (f"{self._prefix}{number}" for number in count())
        return list(takewhile(request.cookies.__contains__, names))
