"""Once models are pulled, nothing calls out."""

from tests.support.deployment import LIBRARY, QUESTION, litbrief
from tests.support.paced_model import PacedModel, restate

# Python imports `sitecustomize` in every process, the readers' included.
TRIPWIRE = """
import sys

def watch(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open({log!r}, "a") as log:
        print(host.decode() if isinstance(host, bytes) else host, file=log)
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError("only loopback is allowed")

sys.addaudithook(watch)
"""


def test_a_cold_start_on_an_empty_home_calls_only_the_model(tmp_path):
    litbrief("models", "pull")
    contacted = tmp_path / "contacted"
    (tmp_path / "sitecustomize.py").write_text(TRIPWIRE.format(log=str(contacted)))
    site = {"home": tmp_path / "home", "PYTHONPATH": tmp_path}

    def paraphrase(prompt, _):
        return restate(prompt, 80).replace("bacteria", "microbes")  # so that the checker must run

    with PacedModel(paraphrase, speed=20) as model:
        asked = litbrief("ask", QUESTION, LIBRARY, "--model-url", model.url, **site)
    name = asked.stderr.split("Saved as ")[1].strip()
    exported = litbrief("reports", "show", name, "--format", "json", **site).stdout

    assert "VERDICT_SUPPORTED" in exported
    assert "UNCHECKED" not in exported
    assert set(contacted.read_text().split()) == {"127.0.0.1"}
