import pytest

from litbrief.writer.checking import Checker, CheckerSettings


@pytest.fixture(scope="session")
def checker():
    checker = Checker(CheckerSettings())
    yield checker
    checker.close()


@pytest.fixture
def modelless(tmp_path):
    """A checker whose model is an empty folder."""
    checker = Checker(CheckerSettings(checker_model=str(tmp_path)))
    yield checker
    checker.close()
