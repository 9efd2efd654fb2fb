"""Signing a browser in and out: through the campus's provider, with a key, or by `serve`'s link."""

import re
import time
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from litbrief.errors import NotFound, Unauthenticated
from litbrief.v1.account_pb2 import GetPrincipalRequest
from litbrief.web.oidc import Provider
from litbrief.web.rendering import render
from litbrief.web.sessions import Session
from litbrief.web.site import presenting, site_of
from litbrief.web.wire import read_form

_OWN_PAGE = re.compile(r"/(?:[\w-][\w/?=&%-]{0,200})?", re.ASCII)


async def token_of(session: Session, provider: Provider | None) -> str:
    if session.get("until", 0) < time.time():
        return ""
    if provider:
        await provider.renew(session)
    return str(session["token"])


def first(request: Request) -> Response:
    """Sends a browser to sign in, and then back to the page that it asked for."""
    url = request.url
    wanted = f"{url.path}?{url.query}".rstrip("?") if request.method == "GET" else "/"
    # Someone whose token has only run out is probably still signed in at the provider.
    start = "/sign-in/campus" if request.session.get("expires") else "/sign-in"
    request.session.clear()
    return RedirectResponse(f"{start}?{urlencode({'next': wanted})}", 303)


async def page(request: Request) -> Response:
    wanted = request.query_params.get("next")
    # Where there are several users, a link must not be able to sign one in as another.
    if (token := request.query_params.get("token")) and site_of(request).local:
        return await _with_token(request, token, wanted)
    return _form(request, wanted)


async def with_key(request: Request) -> Response:
    form = await read_form(request)
    return await _with_token(request, form.get("key", "").strip(), form.get("next"))


async def to_provider(request: Request) -> Response:
    request.session["next"] = _own(request.query_params.get("next"))
    return await _provider(request).begin(request)


async def from_provider(request: Request) -> Response:
    wanted = request.session.get("next")
    try:
        return _begin(request, await _provider(request).finish(request), wanted)
    except Unauthenticated as error:
        return _form(request, wanted, str(error))


async def sign_out(request: Request) -> Response:
    request.session.clear()
    return RedirectResponse("/sign-in", 303)


async def _with_token(request: Request, token: str, wanted: str | None) -> Response:
    try:
        with presenting(token):
            await site_of(request).client.accounts.GetPrincipal(GetPrincipalRequest())
    except Unauthenticated:
        return _form(request, wanted, "that key is wrong, revoked or expired")
    return _begin(request, {"token": token}, wanted)


def _begin(request: Request, session: Session, wanted: str | None) -> Response:
    request.session.clear()
    until = time.time() + site_of(request).settings.session_hours * 3600
    request.session.update(session, until=until)
    return RedirectResponse(_own(wanted), 303)


def _form(request: Request, wanted: str | None, problem: str = "") -> Response:
    status = 401 if problem else 200
    return render(request, "sign_in.html", status=status, next=_own(wanted), problem=problem)


def _provider(request: Request) -> Provider:
    provider: Provider | None = request.app.state.provider
    if provider is None:
        raise NotFound("this site has no sign-in provider")
    return provider


def _own(wanted: str | None) -> str:
    return wanted if wanted and _OWN_PAGE.fullmatch(wanted) else "/"
