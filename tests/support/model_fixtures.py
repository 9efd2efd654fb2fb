"""Fixtures for model servers."""

import pytest


@pytest.fixture(scope="session")
def llama():
    """SmolLM2-135M on llama.cpp, at `.url`. It is slow: set `max_output_tokens` low."""
    from tests.support.llama import running_llama

    with running_llama() as server:
        yield server
