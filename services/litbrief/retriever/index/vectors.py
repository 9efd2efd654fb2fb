"""The embedded index's vectors: one file of rows, mapped into memory and searched exactly."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

_BLOCK = 512  # rows that stay in the processor's cache as floats


class VectorFile:
    def __init__(self, path: Path, dimensions: int) -> None:
        self._path = path
        self._row = np.dtype([("scale", "<f4"), ("vector", "i1", dimensions)])
        self._mapped = np.empty(0, self._row)

    def append(self, vectors: Sequence[bytes]) -> int:
        """Returns the first new row. The caller holds the index's lock."""
        rows = np.empty(len(vectors), self._row)
        rows["vector"] = np.frombuffer(b"".join(vectors), np.int8).reshape(rows["vector"].shape)
        rows["scale"] = 1 / np.maximum(np.linalg.norm(rows["vector"], axis=1), 1)
        first = self._length()  # which leaves out half a row from a crash
        with self._path.open("r+b") as file:
            file.seek(first * self._row.itemsize)
            file.write(rows.tobytes())
            file.flush()
            os.fsync(file.fileno())
        return first

    def erase(self, rows: Sequence[int]) -> None:
        with self._path.open("r+b", buffering=0) as file:
            for row in rows:
                os.pwrite(file.fileno(), bytes(self._row.itemsize), row * self._row.itemsize)

    def read(self, rows: Sequence[int]) -> np.ndarray:
        return np.asarray(self._current()["vector"][rows])

    def cosines(self, vector: np.ndarray, rows: Sequence[int] | None = None) -> np.ndarray:
        """To a unit vector, from each of `rows` or else from every row."""
        table = self._current() if rows is None else self._current()[rows]
        vectors, products = table["vector"], np.empty(len(table), np.float32)
        for at in range(0, len(table), _BLOCK):
            products[at : at + _BLOCK] = vectors[at : at + _BLOCK].astype(np.float32) @ vector
        return np.asarray(products * table["scale"])

    def _length(self) -> int:
        return self._path.stat().st_size // self._row.itemsize

    def _current(self) -> np.ndarray:
        mapped, length = self._mapped, self._length()
        if length > len(mapped):
            self._mapped = mapped = np.asarray(np.memmap(self._path, self._row, "r", shape=length))
        return mapped
