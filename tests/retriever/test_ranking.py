import numpy as np
import pytest

from litbrief.retriever.index.base import Candidates
from litbrief.retriever.search.ranking import fuse, query_for


@pytest.mark.parametrize("chance", [0, 0.4, 0.8])
def test_meaning_weighs_the_same_with_a_model_that_finds_all_texts_alike(chance):
    cosines = chance + (1 - chance) * np.array([0.6, 0.15])
    vectors = np.stack([cosines, np.sqrt(1 - cosines**2)], axis=1)
    candidates = Candidates([1, 2], np.array([5.0, 10.0]), vectors)
    scores = fuse(candidates, query_for("voles", np.array([1.0, 0.0]), chance))
    assert scores == pytest.approx({1: 0.8, 2: 0.55}, abs=1e-5)
