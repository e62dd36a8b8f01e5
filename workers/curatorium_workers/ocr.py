"""Reads labels, marks and catalogue cards with RapidOCR, once for each image."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from django.db.models import QuerySet
from PIL import Image as Pillow

from curatorium.catalog.image_text import Box, store_text, unread_images
from curatorium.catalog.images import original
from curatorium.catalog.models import Image, ImageText, Object
from curatorium.core.jobs.leases import Lease
from curatorium.core.outages import outage_in
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.translation import Message
from curatorium.terms.text import storable

# Text is looked for in a reduced copy, so a picture without any is cheap. What is found is read larger.
_FOUND_AT, _READ_AT = 960, 2000
# Ornament is taken for a letter or two, and a script that the model lacks for others, with little certainty.
_LEAST_SCORE, _FEWEST_LETTERS = 0.8, 2
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}

logger = logging.getLogger(__name__)


class Found(NamedTuple):
    text: str
    box: Box  # in pixels
    score: float


@cache
def open_reader() -> Callable[[Pillow.Image], list[Found]]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to its makers unless told before import
    import rapidocr

    # Named by path, or RapidOCR would download any that it finds amiss.
    folder, threads = Path(rapidocr.__file__).parent / "models", os.environ.get("OMP_NUM_THREADS", "")
    engine: Any = rapidocr.RapidOCR(
        params={
            **{f"{step}.model_path": str(folder / name) for step, name in _MODELS.items()},
            "Det.limit_type": "max",
            "Det.limit_side_len": _FOUND_AT,
            "Global.max_side_len": _READ_AT,
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else -1,
        }
    )

    def find(picture: Pillow.Image) -> list[Found]:
        if not (found := engine(picture)).txts:
            return []
        boxes = ((*corners.min(0).tolist(), *corners.max(0).tolist()) for corners in found.boxes)
        return list(map(Found, found.txts, boxes, map(float, found.scores)))

    return find


def read_picture(picture: Pillow.Image) -> list[dict[str, Any]]:
    """As `ImageText.lines` holds them."""
    legible = [
        one
        for one in open_reader()(picture)
        if one.score >= _LEAST_SCORE and sum(map(str.isalnum, one.text)) >= _FEWEST_LETTERS
    ]
    return [
        {
            "text": " ".join(storable(one.text).split()),
            "box": [round(edge / side, 4) for edge, side in zip(one.box, picture.size * 2, strict=True)],
            "score": round(one.score, 2),
        }
        for one in _in_reading_order(legible)
    ]


def _in_reading_order(found: Sequence[Found]) -> list[Found]:
    """Rows from the top, each from the left. Columns, as in Chinese and Japanese, go from the right."""
    upright = sum(bottom - top > 1.5 * (right - left) for _, (left, top, right, bottom), _ in found)
    if 2 * upright > len(found):
        return sorted(found, key=lambda one: -one.box[2])
    rows: list[list[Found]] = []
    for one in sorted(found, key=lambda one: one.box[1] + one.box[3]):
        left, top, right, bottom = one.box
        last = rows[-1][-1].box if rows else None
        if last and (top + bottom) / 2 < last[3] and not last[0] < (left + right) / 2 < last[2]:
            rows[-1].append(one)
        else:
            rows.append([one])
    return [one for row in rows for one in sorted(row, key=lambda one: one.box[0])]


def read_missing(lease: Lease, objects: QuerySet[Object]) -> None:
    """Read those of the objects' images that have not been read. One that fails is recorded as failed."""
    for image in unread_images(objects).order_by("pk"):
        # Another worker may have read it meanwhile, or a curator have withheld it.
        if unread_images(objects).filter(pk=image.pk).exists():
            read = _read(image)
            with lease.checkpoint():
                store_text(read)


def _read(image: Image) -> ImageText:
    open_reader()  # a broken installation stops the job, and is no image's fault
    try:
        return ImageText(image=image, lines=read_picture(open_picture(original(image), _READ_AT).pixels))
    except Exception as error:
        if outage_in(error):
            raise
        if isinstance(error, UnreadableImage | FileNotFoundError):
            return ImageText(
                image=image,
                error=storable(Message("The stored file cannot be opened: %(error)s", error=error)),
            )
        logger.exception("Reading the text in an image failed.")
        return ImageText(
            image=image, error=Message("The reader failed on it, with %(kind)s.", kind=type(error).__name__)
        )
