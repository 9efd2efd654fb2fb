"""Reads pages that are only pictures, where the `ocr` extra is installed."""

import importlib.util
from functools import cache
from statistics import median
from typing import Any

import numpy as np
import pypdfium2

from litbrief.reading.pdf.lines import Line, Page

_LONG_SIDE_PIXELS = 1_800
_SURE = 0.9
_SAMPLE_LINES = 6


def is_installed() -> bool:
    return importlib.util.find_spec("rapidocr") is not None


def recognise(page: pypdfium2.PdfPage, number: int) -> Page:
    """The page's lines, whichever way up it was scanned; none unless they were read surely."""
    scale = _LONG_SIDE_PIXELS / max(page.get_size())
    image = np.array(page.render(scale=scale).to_numpy()[:, :, :3])
    image = np.ascontiguousarray(np.rot90(image, _quarter_turns(image)))
    result = _engine()(image, use_det=True, use_cls=False, use_rec=True)
    lines = []
    if result.txts and np.average(result.scores, weights=list(map(len, result.txts))) > _SURE:
        for box, text, score in zip(result.boxes / scale, result.txts, result.scores, strict=True):
            (left, top), (right, bottom) = box.min(axis=0).tolist(), box.max(axis=0).tolist()
            height = float(np.linalg.norm(box[3] - box[0]))
            if score > _SURE - 0.1 and text.strip():
                lines.append(Line(text.strip(), left + 2, right - 2, (top + bottom) / 2, height))
    _even_out_sizes(lines)
    return Page(number, image.shape[0] / scale, lines, " ".join(line.text for line in lines))


def _quarter_turns(image: Any) -> int:
    """Lines show whether the page lies on its side, and reading a few shows which end is up."""
    found = _engine()(image, use_det=True, use_cls=False, use_rec=False).boxes
    if found is None:
        return 0
    corners = [(*box.min(axis=0).astype(int), *box.max(axis=0).astype(int)) for box in found]
    crops = [image[top : bottom + 1, left : right + 1] for left, top, right, bottom in corners]
    crops = sorted(crops, key=lambda crop: -max(crop.shape))[:_SAMPLE_LINES]
    sideways = int(crops[0].shape[0] > crops[0].shape[1])

    def confidence(turns: int) -> float:
        turned = (np.ascontiguousarray(np.rot90(crop, turns)) for crop in crops)
        results = (_engine()(crop, use_det=False, use_cls=False, use_rec=True) for crop in turned)
        return sum(sum(result.scores) for result in results if result.txts)

    return max((sideways, sideways + 2), key=confidence)


def _even_out_sizes(lines: list[Line]) -> None:
    """A box's height varies with the letters in it, so near heights are taken for one size."""
    if not lines:
        return
    usual = median(line.size for line in lines)
    for line in lines:
        line.size = 10 if 0.7 < line.size / usual < 1.35 else 5 * round(2 * line.size / usual)
        line.size = max(line.size, 5)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The retriever reads several files at once, so each reader keeps to one thread.
    return RapidOCR(
        params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )
