"""A safetensors file, read piece by piece. Mapping it would count its pages as our memory."""

import json
import math
import os
import weakref
from collections.abc import Iterable
from pathlib import Path

import numpy as np

BLOCK = 128


class Checkpoint:
    """The 32-bit tensors of one file."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        size = int.from_bytes(os.pread(self._file, 8, 0), "little")
        self._header = json.loads(os.pread(self._file, size, 8))
        self._data = 8 + size

    def tensor(self, name: str) -> np.ndarray:
        """A tensor; or, as "NAME:bytes" and "NAME:scales", a matrix as MatMulNBits takes it."""
        name, _, part = name.partition(":")
        shape = self._header[name]["shape"]
        values = self._read(name, 0, math.prod(shape)).reshape(shape)
        if not part:
            return values
        blocks = values.reshape(len(values), -1, BLOCK)
        scales: np.ndarray = np.maximum(abs(blocks).max(axis=2), 1e-12) / 127
        if part == "scales":
            return scales
        return np.asarray(blocks / scales[..., None] + 128.5, np.uint8)

    def rows(self, name: str, numbers: Iterable[int]) -> np.ndarray:
        width = self._header[name]["shape"][1]
        return np.stack([self._read(name, number * width, width) for number in numbers])

    def _read(self, name: str, skipped: int, count: int) -> np.ndarray:
        start = self._data + self._header[name]["data_offsets"][0] + 4 * skipped
        return np.frombuffer(os.pread(self._file, 4 * count, start), "<f4")
