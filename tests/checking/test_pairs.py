import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from tokenizers import Tokenizer, models, pre_tokenizers

from litbrief.encoders.pairs import GRAPHS, PINNED, PairScorer
from litbrief.errors import FailedPrecondition
from scripts.export_graphs import export

PAIRS = [
    ("The drug lowered blood pressure in the trial.", "The drug reduced blood pressure."),
    ("The drug lowered blood pressure in the trial.", "The drug raised blood pressure."),
    (
        "Bees visit clover. " * 60 + "The drug lowered blood pressure.",
        "The drug reduced blood pressure.",
    ),
]
# The logits that transformers gives in 32 bits.
REFERENCE = {
    "cross-encoder/nli-deberta-v3-xsmall": [
        [-3.742, 3.550, -1.493],
        [4.885, -2.881, -2.330],
        [-3.358, 3.392, -1.711],
    ],
    "cross-encoder/ms-marco-MiniLM-L6-v2": [[5.006], [3.606], [6.722]],
}


@pytest.mark.parametrize("model", PINNED)
def test_our_graphs_score_as_the_originals_do(model):
    scorer = PairScorer(model, threads=1)
    np.testing.assert_allclose(scorer.logits(PAIRS), REFERENCE[model], atol=0.2)
    assert np.isfinite(scorer.logits([("long " * 2000, "text " * 2000), ("", "")])).all()


@pytest.mark.parametrize("model", PINNED)
def test_the_shipped_graphs_are_what_the_script_writes(model, tmp_path):
    export(model, tmp_path)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert len(written) == 2
    assert written == {name: (GRAPHS / name).read_bytes() for name in written}


@pytest.fixture
def folder(tmp_path):
    """A model in the hub's layout, whose one logit is the sum of its token ids."""
    nodes = [
        helper.make_node("Mul", ["input_ids", "attention_mask"], ["kept"]),
        helper.make_node("Cast", ["kept"], ["ids"], to=TensorProto.FLOAT),
        helper.make_node("ReduceSum", ["ids"], ["logits"]),
    ]
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ["input_ids", "attention_mask"]
    ]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 1])]
    graph = helper.make_graph(nodes, "sum", inputs, outputs)
    (tmp_path / "onnx").mkdir()
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, tmp_path / "onnx/model.onnx")
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "one": 1, "two": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "SUM"}}))
    return tmp_path


def test_a_model_that_ships_onnx_runs_from_a_folder(folder):
    scorer = PairScorer(str(folder), threads=1)
    assert scorer.labels == ["sum"]
    assert scorer.logits([("one two", "two"), ("one", "one")]).tolist() == [[5], [2]]


def test_a_damaged_model_is_named(folder):
    (folder / "onnx/model.onnx").write_text("cut short")
    with pytest.raises(FailedPrecondition, match="cannot load"):
        PairScorer(str(folder), threads=1)
