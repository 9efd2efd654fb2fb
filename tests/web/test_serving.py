import asyncio
import re
import socket
import ssl

import httpx2
import pytest

from litbrief.errors import FailedPrecondition
from litbrief.v1.report_pb2 import Report
from litbrief.web.server import _listen
from tests.runtime.test_tls import write_certificate
from tests.support.deployment import (
    ADMIN_KEY,
    LIBRARY,
    QUESTION,
    Server,
    campus_in_process,
    litbrief,
)
from tests.support.waiting import eventually
from tests.web.conftest import http_client
from tests.web.test_sign_in import gateway


async def test_serve_prints_a_link_that_works_and_logs_nothing_of_a_request(tmp_path):
    with Server("gateway", tmp_path, log_level="debug") as server:
        link = await eventually(lambda: re.search(r"Open (\S+)", server.log.read_text()))
        async with http_client(link[1].partition("/sign-in")[0], follow_redirects=True) as http:
            await http.get(link[1], follow_redirects=False)
            assert (await http.get("/reports")).status_code == 200
            await http.get("/reports/unpublished?unpublished")
            await http.get("/unpublished")
    assert '"route": "/reports/{id}"' in server.log.read_text()
    assert "unpublished" not in server.log.read_text()


def test_a_one_off_command_imports_nothing_of_the_web(tmp_path):
    imported = litbrief("reports", "list", home=tmp_path, PYTHONPROFILEIMPORTTIME=1).stderr
    assert "litbrief.reports.exports" in imported
    assert not re.findall(r"\b(?:litbrief\.web|starlette|uvicorn|jinja2|citeproc|docx)\b", imported)


async def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FailedPrecondition) as why:
        async with gateway(tmp_path, http_port=taken.getsockname()[1]):
            pass
    assert "--http-port" in str(why.value)


async def test_https_follows_a_rotated_certificate(tmp_path):
    async def sign_in(url, trusted):
        async with http_client(url, verify=trusted) as http:
            return await http.post("/sign-in", data={"key": ADMIN_KEY}, headers={"Origin": url})

    tls = write_certificate(tmp_path / "tls")
    old = ssl.create_default_context(cafile=tls.cert)
    async with gateway(tmp_path, tls_cert=tls.cert, tls_key=tls.key, admin_key=ADMIN_KEY) as host:
        url = host.addresses["web"]
        assert re.search(
            "__Host-litbrief-0=.*Secure", (await sign_in(url, old)).headers["set-cookie"]
        )
        write_certificate(tmp_path / "tls")
        assert (await sign_in(url, ssl.create_default_context(cafile=tls.cert))).is_redirect
        with pytest.raises(httpx2.ConnectError):
            await sign_in(url, old)


async def test_mutual_tls_cannot_be_bypassed_over_https(tmp_path):
    tls = write_certificate(tmp_path / "tls")
    files = {"tls_cert": tls.cert, "tls_key": tls.key, "tls_ca": tls.ca}
    context = ssl.create_default_context(cafile=tls.cert)
    async with gateway(tmp_path, **files, tls_mutual=True) as host:
        async with http_client(host.addresses["web"], verify=context) as http:
            with pytest.raises((httpx2.TransportError, ssl.SSLError)):
                await http.get("/healthz")
        context.load_cert_chain(tls.cert, tls.key)
        async with http_client(host.addresses["web"], verify=context) as http:
            assert (await http.get("/healthz")).status_code == 200


async def test_an_open_stream_outlives_the_gateways_drain(tmp_path, model):
    model.speed, streaming = 1, asyncio.Event()

    async def watch(url, name):
        async with (
            http_client(url, ADMIN_KEY) as http,
            http.stream("GET", f"/v1/ReportService/WatchReport?name={name}") as stream,
        ):
            lines = []
            async for line in stream.aiter_lines():
                lines.append(line)
                if '"text"' in line:
                    streaming.set()
            return lines

    async with campus_in_process(home=tmp_path, model_url=model.url, shutdown_seconds=90) as campus:
        client = await campus.admin()
        await client.add(LIBRARY / "mechanisms.pdf")
        name = (await client.start(Report(question=QUESTION))).name
        watching = asyncio.create_task(watch(campus.addresses["web"], name))
        await streaming.wait()
        assert not watching.done()
    assert "STATE_SUCCEEDED" in (await watching)[-2]


def test_replies_do_not_wait_for_acknowledgements():
    with (
        _listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
