"""A real OpenID Connect provider, in an environment of its own, as it needs an older Authlib."""

import urllib.request
from contextlib import contextmanager

from tests.support.programs import Process, free_port

_COMMAND = ["uv", "tool", "run", "--quiet", "--with=authlib==1.6.6", "oidc-provider-mock==0.3.4"]


@contextmanager
def running_provider(folder, *options):
    """Yields its issuer."""
    issuer = f"http://localhost:{(port := free_port())}"
    with Process(
        [*_COMMAND, f"--port={port}", *options],
        ready=lambda: urllib.request.urlopen(f"{issuer}/.well-known/openid-configuration"),
        log=folder / "provider.log",
    ):
        yield issuer
