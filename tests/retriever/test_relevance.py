import numpy as np
import pytest

from litbrief.retriever.search.relevance import relevant


@pytest.mark.parametrize(
    ("best", "rest", "in_scope", "is_evidence"),
    [
        (0.40, 0.05, 200, False),
        (0.35, 0.30, 200, True),
        (0.50, 0.05, 200, True),
        (0.30, 0.29, 200, False),
        (0.30, 0.05, 20, True),
    ],
)
def test_company_decides_only_close_calls_in_large_libraries(best, rest, in_scope, is_evidence):
    meaning = np.array([[best] + [rest] * 49])
    assert relevant(["voles"], ["Other words."] * 50, meaning, 0.38, in_scope)[0] == is_evidence
