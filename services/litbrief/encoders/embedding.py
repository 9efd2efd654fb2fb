"""Bi-encoders on ONNX Runtime: models that turn one text into one vector."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from litbrief.encoders.hub import model_file
from litbrief.errors import FailedPrecondition


class LocalEncoder:
    """Loads `model`, fetching it if need be, so make one off the event loop.

    A call uses one core, and several threads may call at once: that is faster than spreading
    one call over the cores.
    """

    def __init__(
        self, model: str, graph: str, *, pooling: Literal["mean", "cls"], max_tokens: int
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        graph_path, tokenizer_path = model_file(model, graph), model_file(model, "tokenizer.json")
        try:
            self._session = onnxruntime.InferenceSession(
                graph_path, options, ["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(str(tokenizer_path))
        except Exception as error:  # neither library has a class of its own for a bad file
            raise FailedPrecondition(
                f"cannot load the embedder {model}: {error}", reason="MODEL_MISSING"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._pooling = pooling

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        # On one core a batch is no faster, and it would make an int8 model's vector for one
        # text depend on the texts beside it.
        return np.stack([self._encode_one(text) for text in texts])

    def _encode_one(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids])
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        outputs = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        tokens: np.ndarray = outputs[0][0]
        return np.asarray(tokens.mean(axis=0) if self._pooling == "mean" else tokens[0])
