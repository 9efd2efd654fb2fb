"""Pages from templates, and the few files that they load."""

import hashlib
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from litbrief.errors import Error, NotFound
from litbrief.reports import page as reading
from litbrief.v1 import account_pb2 as account
from litbrief.v1 import job_pb2 as job
from litbrief.web.site import site_of
from litbrief.web.wire import http_status

_FOLDER = Path(__file__).parent
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {
    file.name: file.read_bytes()
    for folder in (_FOLDER / "static", reading.FOLDER)
    for file in sorted(folder.iterdir())
    if file.suffix in _MEDIA_TYPES
}
_VERSION = hashlib.sha256(b"".join(_ASSETS.values())).hexdigest()[:12]

_templates = reading.environment(_FOLDER / "templates")
_templates.globals |= {"static": f"/static/{_VERSION}", "job": job, "account": account}
_templates.filters["sentence"] = lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}."


def render(request: Request, template: str, *, status: int = 200, **values: Any) -> Response:
    usual = {"site": site_of(request), "user": None, "name": request.session.get("name")}
    return HTMLResponse(_templates.get_template(template).render(usual | values), status)


async def signed_in(request: Request) -> account.Principal:
    return await site_of(request).client.accounts.GetPrincipal(account.GetPrincipalRequest())


def error_page(request: Request, error: Error) -> Response:
    return render(request, "error.html", status=http_status(error), error=error)


async def asset(request: Request) -> Response:
    if (name := request.path_params["name"]) not in _ASSETS:
        raise NotFound("there is no such file")
    # During an upgrade, a page from one replica may ask another for its files.
    current = request.path_params["version"] == _VERSION
    headers = {"Cache-Control": "max-age=31536000, immutable"} if current else {}
    return Response(_ASSETS[name], headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])
