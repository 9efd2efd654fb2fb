"""Write the weightless ONNX graphs in litbrief/encoders/graphs.

A graph scores one unpadded pair. It takes the pair's rows of the embedding table, so the table
stays on disk, and names its weights as the checkpoint does. `litbrief.encoders.pairs` binds them.
"""

import json
import math
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from litbrief.encoders.checkpoint import BLOCK, Checkpoint
from litbrief.encoders.hub import model_file
from litbrief.encoders.pairs import GRAPHS, PINNED


class Graph:
    """An encoder's graph while it is built. Values go by their names."""

    def __init__(self, model: str) -> None:
        self.config = json.loads(model_file(model, "config.json").read_text())
        self.checkpoint = Checkpoint(model_file(model, "model.safetensors"))
        self.heads = self.config["num_attention_heads"]
        self.width = self.config["hidden_size"] // self.heads
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self.names = (f"v{number}" for number in count())

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [next(self.names)], **attributes))
        return str(self.nodes[-1].output[0])

    def constant(self, value: Any) -> str:
        name = next(self.names)
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name

    def weight(self, name: str) -> str:
        array = self.checkpoint.tensor(name)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        self.tensors[name] = TensorProto(
            name=name,
            dims=array.shape,
            data_type=kind,
            data_location=TensorProto.EXTERNAL,
            external_data=[{"key": "location", "value": "model.safetensors"}],
        )
        return name

    def linear(self, x: str, name: str) -> str:
        return self.op(
            "Gemm", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1
        )

    def linear8(self, x: str, name: str) -> str:
        """In 8 bits. Each block of each token has its own scale, so outliers cost little."""
        outputs, inputs = self.checkpoint.tensor(f"{name}.weight").shape
        product = self.op(
            "MatMulNBits",
            x,
            self.weight(f"{name}.weight:bytes"),
            self.weight(f"{name}.weight:scales"),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,
        )
        return self.op("Add", product, self.weight(f"{name}.bias"))

    def norm(self, x: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, scale, bias, epsilon=self.config["layer_norm_eps"])

    def by_head(self, x: str, order: tuple[int, int, int] = (1, 0, 2)) -> str:
        return self.op("Transpose", self.op("Reshape", x, [-1, self.heads, self.width]), perm=order)

    def layer(self, x: str, name: str, attend: Callable[[str, str], tuple[str, str]]) -> str:
        scores, values = attend(x, f"{name}.attention.self")
        mixed = self.op("MatMul", self.op("Softmax", scores), self.by_head(values))
        mixed = self.op("Transpose", mixed, perm=(1, 0, 2))
        mixed = self.op("Reshape", mixed, [-1, self.heads * self.width])
        x = self.op("Add", x, self.linear8(mixed, f"{name}.attention.output.dense"))
        x = self.norm(x, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.linear8(x, f"{name}.intermediate.dense"))
        x = self.op("Add", x, self.linear8(wide, f"{name}.output.dense"))
        return self.norm(x, f"{name}.output.LayerNorm")

    def finish(self, pooled: str, inputs: dict[str, int]) -> ModelProto:
        self.linear(pooled, "classifier")
        self.nodes[-1].output[0] = "logits"
        shapes = {"words": ["tokens", self.heads * self.width], "token_type_ids": [1, "tokens"]}
        graph = helper.make_graph(
            self.nodes,
            "pair",
            [helper.make_tensor_value_info(name, inputs[name], shapes[name]) for name in inputs],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "labels"])],
            list(self.tensors.values()),
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def bert(g: Graph) -> ModelProto:
    def attend(x: str, name: str) -> tuple[str, str]:
        queries = g.op("Div", g.by_head(g.linear8(x, f"{name}.query")), math.sqrt(g.width))
        keys = g.by_head(g.linear8(x, f"{name}.key"), (1, 2, 0))
        return g.op("MatMul", queries, keys), g.linear8(x, f"{name}.value")

    places = g.weight("bert.embeddings.position_embeddings.weight")
    types = g.weight("bert.embeddings.token_type_embeddings.weight")
    x = g.op("Add", "words", g.op("Slice", places, [0], g.op("Shape", "words", end=1)))
    x = g.op("Add", x, g.op("Gather", types, g.op("Squeeze", "token_type_ids", [0])))
    x = g.norm(x, "bert.embeddings.LayerNorm")
    for number in range(g.config["num_hidden_layers"]):
        x = g.layer(x, f"bert.encoder.layer.{number}", attend)
    pooled = g.op("Tanh", g.linear(g.op("Slice", x, [0], [1]), "bert.pooler.dense"))
    return g.finish(pooled, {"words": TensorProto.FLOAT, "token_type_ids": TensorProto.INT64})


def deberta(g: Graph) -> ModelProto:
    """DeBERTa-v3, whose attention adds two terms for the distance between tokens."""
    longest = g.config["max_position_embeddings"]
    length = g.op("Squeeze", g.op("Shape", "words", end=1))
    places = g.op("Range", 0, length, 1)
    apart = g.op("Sub", g.op("Unsqueeze", places, [1]), places)
    buckets = g.op("Gather", distance_buckets(g.config), g.op("Add", apart, longest - 1))
    # Only the buckets that a pair this long can reach are multiplied out.
    low = g.op("Reshape", g.op("ReduceMin", buckets), [1])
    high = g.op("Add", g.op("Reshape", g.op("ReduceMax", buckets), [1]), 1)
    of_query = g.op("Expand", g.op("Sub", buckets, low), [g.heads, 1, 1])
    of_key = g.op("Transpose", of_query, perm=(0, 2, 1))
    distances = g.weight("deberta.encoder.rel_embeddings.weight")
    distances = g.norm(distances, "deberta.encoder.LayerNorm")
    scale = math.sqrt(3 * g.width)

    def by_distance(tokens: str, projected: str, index: str) -> str:
        reached = g.op("Slice", g.by_head(projected, (1, 2, 0)), low, high, [2])
        return g.op("GatherElements", g.op("MatMul", tokens, reached), index, axis=2)

    def attend(x: str, name: str) -> tuple[str, str]:
        query, key = f"{name}.query_proj", f"{name}.key_proj"
        queries = g.by_head(g.op("Div", g.linear8(x, query), scale))
        keys = g.by_head(g.linear8(x, key))
        scores = g.op("MatMul", queries, g.op("Transpose", keys, perm=(0, 2, 1)))
        scores = g.op("Add", scores, by_distance(queries, g.linear(distances, key), of_query))
        back = by_distance(keys, g.op("Div", g.linear(distances, query), scale), of_key)
        scores = g.op("Add", scores, g.op("Transpose", back, perm=(0, 2, 1)))
        return scores, g.linear8(x, f"{name}.value_proj")

    x = g.norm("words", "deberta.embeddings.LayerNorm")
    for number in range(g.config["num_hidden_layers"]):
        x = g.layer(x, f"deberta.encoder.layer.{number}", attend)
    pooled = g.op("Gelu", g.linear(g.op("Slice", x, [0], [1]), "pooler.dense"))
    return g.finish(pooled, {"words": TensorProto.FLOAT})


def distance_buckets(config: dict[str, Any]) -> np.ndarray:
    """The embedding row for each signed distance: exact when near, logarithmic when far."""
    rows, longest = config["position_buckets"], config["max_position_embeddings"]
    near = rows // 2
    apart = np.arange(1 - longest, longest)
    stretch = np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near)
    far = np.sign(apart) * (np.ceil(stretch * (near - 1)) + near)
    return np.clip(np.where(abs(apart) <= near, apart, far) + rows, 0, 2 * rows - 1).astype("int64")


def export(model: str, folder: Path) -> None:
    """Write the graph, and beside it the names of the weights that it wants."""
    graph = Graph(f"{model}@{PINNED[model]}")
    built = {"bert": bert, "deberta-v2": deberta}[graph.config["model_type"]](graph)
    weights = [tensor.name for tensor in built.graph.initializer if tensor.external_data]
    path = folder / model.split("/")[1]
    path.with_suffix(".onnx").write_bytes(built.SerializeToString())
    path.with_suffix(".txt").write_text("\n".join(weights) + "\n")


if __name__ == "__main__":
    for pinned in PINNED:
        export(pinned, GRAPHS)
