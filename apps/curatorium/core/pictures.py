"""Turns an image file into the one upright sRGB picture that people and models both see."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from curatorium.core.errors import Refused


class UnreadableImage(Refused):
    """The message gives the cause, and leaves naming the file to the caller."""


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image  # RGB
    width: int  # of the upright original, whatever `pixels` was reduced to
    height: int
    format: str


def open_picture(path: Path, longest_side: int | None = None) -> Picture:
    """Read an image, reduced to `longest_side` if given and never enlarged."""
    try:
        with Image.open(path) as source:
            pixels = ImageOps.exif_transpose(source).convert("RGB")
            image_format = source.format or ""
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UnreadableImage(f"not a readable image ({error})") from error
    width, height = pixels.size
    if longest_side:
        pixels.thumbnail((longest_side, longest_side))
    return Picture(pixels, width, height, image_format)


def perceptual_hash(pixels: Image.Image) -> str:
    """Sixteen hex digits that survive resizing and recompression."""
    grey = pixels.convert("L").resize((9, 8), Image.Resampling.LANCZOS).tobytes()
    bits = "".join("01"[grey[at] > grey[at + 1]] for at in range(72) if at % 9 != 8)
    return f"{int(bits, 2):016x}"
