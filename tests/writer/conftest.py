import pytest

from litbrief.v1.check_pb2 import VERDICT_UNCERTAIN, Judgement
from litbrief.writer.checking import Checker


@pytest.fixture(autouse=True)
def _without_the_checkers_model(monkeypatch):
    """These tests are of the writer. A claim that is not verbatim is simply uncertain."""

    async def judged(self, claim):
        return Judgement(verdict=VERDICT_UNCERTAIN, evidence=claim.papers[0].sentences[:1])

    monkeypatch.setattr(Checker, "warm", lambda self: None)
    monkeypatch.setattr(Checker, "judge", judged)
