"""Reads pages that are only pictures, where the `ocr` extra is installed."""

import importlib.util
from functools import cache
from typing import Any

import numpy as np
import pypdfium2

from litbrief.reading.pdf.lines import Line, Page

_LONG_SIDE_PIXELS = 1_600
_SURE = 0.9
_LEGIBLE = 0.8
_BODY_SIZE = 10.0


def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def recognise(page: pypdfium2.PdfPage, number: int) -> Page:
    """The page's lines, whichever way up it was scanned; none unless they were read surely."""
    scale = _LONG_SIDE_PIXELS / max(page.get_size())
    image = np.array(page.render(scale=scale).to_numpy()[:, :, :3])
    lines, height = list[Line](), page.get_height()
    turns = [0, 2]
    while turns and not lines:
        turned = np.ascontiguousarray(np.rot90(image, turn := turns.pop(0)))
        result = _engine()(turned, use_cls=False)
        if not result.txts:
            break
        across, down = np.ptp(result.boxes, axis=1).sum(axis=0)
        if down > across:
            turns = turns if turn else [1, 3]
        elif np.average(result.scores, weights=[len(text) + 1 for text in result.txts]) > _SURE:
            lines, height = _lines(result, scale), turned.shape[0] / scale
    return Page(number, height, lines, " ".join(line.text for line in lines))


def _lines(result: Any, scale: float) -> list[Line]:
    lines: list[Line] = []
    boxes = result.boxes / scale
    heights = np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
    # A box's height varies with the letters in it, so near heights are taken for one size.
    for box, ratio, text, score in zip(
        boxes, (heights / np.median(heights)).tolist(), result.txts, result.scores, strict=True
    ):
        size = _BODY_SIZE if ratio < 1.35 else round(_BODY_SIZE * ratio)
        if lines and size > _BODY_SIZE and 0.75 < size / lines[-1].size < 1.1:
            size = max(lines[-1].size, _BODY_SIZE)
        (left, top), (right, bottom) = box.min(axis=0).tolist(), box.max(axis=0).tolist()
        if score > _LEGIBLE and text.strip():
            lines.append(Line(text.strip(), left + 2, right - 2, (top + bottom) / 2, size))
    return lines


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The retriever reads several files at once, so each reader keeps to one thread.
    return RapidOCR(
        params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )
