"""Cross-encoders: models that read two texts together and score the pair."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from litbrief.encoders.checkpoint import Checkpoint
from litbrief.encoders.hub import model_file
from litbrief.errors import Error, FailedPrecondition

GRAPHS: Final = Path(__file__).with_name("graphs")
# These run from our own graphs, which fit the weights at these revisions.
PINNED: Final = {
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
MAX_TOKENS: Final = 512


class PairScorer:
    """Loads `model`, fetching it if need be, so make one off the event loop.

    `model` is one of `PINNED`, or a repository or folder with `onnx/model.onnx`.
    """

    def __init__(self, model: str, *, threads: int) -> None:
        try:
            self._load(model, threads)
        except Error:
            raise
        except Exception as error:  # neither library has a class of its own for a bad file
            raise FailedPrecondition(
                f"cannot load {model}: {error}", reason="MODEL_MISSING"
            ) from error

    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """A row for each pair, with a column for each of `labels`.

        Pairs run one by one: on a CPU a batch is no faster, and its padding costs time and memory.
        """
        scored = np.empty((len(pairs), len(self.labels)), np.float32)
        for row, pair in enumerate(pairs):
            encoded = self._tokenizer.encode(*pair)
            feed = {
                "input_ids": np.array([encoded.ids]),
                "attention_mask": np.array([encoded.attention_mask]),
                "token_type_ids": np.array([encoded.type_ids]),
            }
            if "words" in self._inputs:
                feed["words"] = self._checkpoint.rows(self._table, encoded.ids)
            scored[row] = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return scored

    def _load(self, model: str, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        if model in PINNED:
            graph = GRAPHS / f"{model.split('/')[1]}.onnx"
            model = f"{model}@{PINNED[model]}"
            self._checkpoint = Checkpoint(model_file(model, "model.safetensors"))
            names = graph.with_suffix(".txt").read_text().split()
            wrap = onnxruntime.OrtValue.ortvalue_from_numpy
            weights = [wrap(self._checkpoint.tensor(name)) for name in names]
            options.add_external_initializers(names, weights)
            self._table = f"{names[0].split('.')[0]}.embeddings.word_embeddings.weight"
        else:
            graph = model_file(model, "onnx/model.onnx")
        config = json.loads(model_file(model, "config.json").read_text())
        self.labels = [config["id2label"][str(i)].lower() for i in range(len(config["id2label"]))]
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
