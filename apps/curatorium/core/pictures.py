"""Turns an image file into the one upright sRGB picture that people and models both see."""

import io
import struct
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, TiffImagePlugin, UnidentifiedImageError

from curatorium.core.errors import Refused

PIXEL_LIMIT = 300_000_000
# Pillow's own limit is below a museum's large scans.
Image.MAX_IMAGE_PIXELS = PIXEL_LIMIT

# Naming the formats keeps Pillow from handing a file to another program, as it does with PostScript.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, OverflowError, struct.error)
_TOO_LARGE = f"larger than the limit of {PIXEL_LIMIT // 10**6} megapixels"
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_STRIP_ROWS = 512
_PYRAMID_LEVELS = 12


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
        # Given a path, Pillow would map the file into memory, and misread a rotated TIFF.
        with Path(path).open("rb") as file:
            return _picture(Image.open(file, formats=_FORMATS), longest_side)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadableImage(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableImage("not a readable image (use JPEG, PNG, WebP or TIFF)") from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short: {error}"
        raise UnreadableImage(f"not a readable image ({cause})") from error


def _picture(source: Image.Image, longest_side: int | None) -> Picture:
    width, height = source.size
    if width * height > PIXEL_LIMIT:
        raise UnreadableImage(f"{width:,} × {height:,} pixels, {_TOO_LARGE}")
    image_format = "JPEG" if source.format == "MPO" else source.format or ""
    profile = source.info.get("icc_profile")
    scale = min(longest_side / max(width, height), 1) if longest_side else 1
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    if scale < 1:
        _decode_less(source, size)
    source.load()
    orientation = _orientation(source)  # after loading, which turns a TIFF upright by itself

    pixels = _in_eight_bits(source)
    if pixels.size != size:
        pixels = pixels.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
    pixels = _in_srgb(pixels, profile)
    if orientation in _TURNS:
        pixels = pixels.transpose(_TURNS[orientation])
        if orientation >= 5:
            width, height = height, width
    pixels.info = {}  # or a saved copy could be turned and colour-corrected a second time
    return Picture(pixels, width, height, image_format)


def _decode_less(source: Image.Image, size: tuple[int, int]) -> None:
    """A JPEG can be decoded at down to an eighth, and a pyramidal TIFF holds smaller copies."""
    if not isinstance(source, TiffImagePlugin.TiffImageFile):
        source.draft(None, (size[0] * 2, size[1] * 2))
        return
    best, (width, height), mode = 0, source.size, source.mode
    for level in range(1, _PYRAMID_LEVELS):
        try:
            source.seek(level)
        except _DAMAGE:
            break
        is_reduced_copy = source.tag_v2.get(ExifTags.Base.NewSubfileType) == 1 and source.mode == mode
        same_shape = abs(source.width * height / width - source.height) <= 2
        if not (is_reduced_copy and same_shape and size[0] <= source.width < width):
            break
        best = level
    source.seek(best)


def _orientation(source: Image.Image) -> int:
    try:
        return int(source.getexif().get(ExifTags.Base.Orientation, 1))
    except _DAMAGE:  # broken metadata is no reason to lose the picture
        return 1


def _in_eight_bits(source: Image.Image) -> Image.Image:
    if source.mode == "F" or source.mode.startswith("I"):
        return _scaled_grey(source)
    if source.has_transparency_data:
        mode = "LA" if source.mode in ("1", "L", "LA") else "RGBA"
    elif source.mode in ("L", "RGB", "CMYK"):
        return source
    else:
        mode = "L" if source.mode == "1" else "RGB"
    return source if source.mode == mode else source.convert(mode)


def _scaled_grey(source: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep greys at 255, which turns a 16-bit scan white."""
    tags = getattr(source, "tag_v2", {})
    tops = range(0, source.height, _STRIP_ROWS)

    def strip(top: int) -> np.ndarray:
        rows = source.crop((0, top, source.width, min(top + _STRIP_ROWS, source.height)))
        return np.nan_to_num(np.asarray(rows).astype(np.float32), posinf=0, neginf=0)

    if source.mode.startswith("I;16"):
        white = 2.0 ** tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 1
    else:  # 32-bit files don't say what white is
        peak = max(float(strip(top).max()) for top in tops)
        white = next((usual for usual in (1, 255, 65535) if peak <= usual * 1.01), peak)
    grey = Image.new("L", source.size)
    for top in tops:
        deep = strip(top)
        tones = np.clip(deep * (255 / white) + 0.5, 0, 255).astype(np.uint8)
        if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # zero is white
            tones = 255 - tones
        if "transparency" in source.info:
            tones[deep == source.info["transparency"]] = 255
        grey.paste(Image.fromarray(tones), (0, top))
    return grey


def _in_srgb(pixels: Image.Image, profile: object) -> Image.Image:
    alpha = pixels.getchannel("A") if pixels.mode in ("LA", "RGBA") else None
    colours = pixels.convert(pixels.mode[:-1]) if alpha else pixels
    transform = _transform(profile, colours.mode) if isinstance(profile, bytes) else None
    colours = transform.apply(colours) if transform else colours.convert("RGB")
    if alpha:
        colours.paste("white", mask=ImageChops.invert(alpha))
    return colours


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken, is for another mode, or is sRGB under any of its many names."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (ImageCms.PyCMSError, *_DAMAGE):
        return None
    if mode != "RGB":
        return transform
    probe = np.array([list(product(range(30, 256, 45), repeat=3))], dtype=np.uint8)
    shift = np.asarray(transform.apply(Image.fromarray(probe))).astype(int) - probe
    return transform if np.abs(shift).max() > 2 else None


def perceptual_hash(pixels: Image.Image) -> str:
    """Sixteen hex digits that survive resizing and recompression."""
    grey = pixels.convert("L").resize((9, 8), Image.Resampling.LANCZOS).tobytes()
    bits = "".join("01"[grey[at] > grey[at + 1]] for at in range(72) if at % 9 != 8)
    return f"{int(bits, 2):016x}"
