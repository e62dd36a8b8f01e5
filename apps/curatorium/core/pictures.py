"""Turns an image file into the one upright sRGB picture that people and models both see."""

import io
import math
import pickle
import signal
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, TiffImagePlugin, UnidentifiedImageError

from curatorium.core.errors import Refused
from curatorium.core.translation import Message

PIXEL_LIMIT = 300_000_000
# Pillow's own limit is below a museum's large scans.
Image.MAX_IMAGE_PIXELS = PIXEL_LIMIT

# Naming the formats keeps Pillow from handing a file to another program, as it does with PostScript.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, OverflowError, struct.error)
_TOO_LARGE = Message("larger than the limit of %(most)s megapixels", most=PIXEL_LIMIT // 10**6)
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
_STRIP_PIXELS = 8_000_000
_PYRAMID_LEVELS = 12
_LARGE = 40_000_000  # pixels, which take four bytes each
_NO_MEMORY = Message("too large for the memory that is free here")
_one_at_a_time = threading.Lock()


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
    return _open(path, longest_side, is_apart=False)


def _open(path: Path, longest_side: int | None, is_apart: bool) -> Picture:
    try:
        # Given a path, Pillow would map the file into memory, and misread a rotated TIFF.
        with Path(path).open("rb") as file:
            source = Image.open(file, formats=_FORMATS)
            whole, size = source.size, _reduced_size(source, longest_side)
            profile = source.info.get("icc_profile")
            if size != whole:
                _decode_less(source, size)
            held = whole if source.info.get("progressive") else source.size
            if size != whole and math.prod(held) > _LARGE and not is_apart:
                return _open_apart(path, max(size))
            return _picture(source, whole, size, profile)
    except MemoryError as error:
        raise UnreadableImage(_NO_MEMORY) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadableImage(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableImage(Message("not a readable image (use JPEG, PNG, WebP or TIFF)")) from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or Message("damaged or cut short: %(error)s", error=error)
        raise UnreadableImage(Message("not a readable image (%(cause)s)", cause=cause)) from error


def _open_apart(path: Path, longest_side: int) -> Picture:
    """In a process of its own, since a container that runs out of memory kills without an error."""
    program = "from curatorium.core.pictures import _answer; _answer()"
    with _one_at_a_time:
        done = subprocess.run(
            [sys.executable, "-P", "-c", program, path, str(longest_side)], stdout=subprocess.PIPE
        )
    if done.returncode:
        killed = done.returncode == -signal.SIGKILL
        raise UnreadableImage(_NO_MEMORY if killed else Message("not a readable image (reading it crashed)"))
    if isinstance(answer := pickle.loads(done.stdout), UnreadableImage):
        raise answer
    return answer


def _answer() -> None:
    with suppress(OSError):  # Linux then kills this process, and not the one that waits for it
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        pickle.dump(_open(Path(sys.argv[1]), int(sys.argv[2]), is_apart=True), sys.stdout.buffer)
    except UnreadableImage as error:
        pickle.dump(error, sys.stdout.buffer)


def _reduced_size(source: Image.Image, longest_side: int | None) -> tuple[int, int]:
    width, height = source.size
    if width * height > PIXEL_LIMIT:
        raise UnreadableImage(
            Message("%(width)s × %(height)s pixels, %(fault)s", width=width, height=height, fault=_TOO_LARGE)
        )
    scale = min(longest_side / max(width, height), 1) if longest_side else 1
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _picture(source: Image.Image, whole: tuple[int, int], size: tuple[int, int], profile: object) -> Picture:
    width, height = whole
    image_format = "JPEG" if source.format == "MPO" else source.format or ""
    source.load()
    orientation = _orientation(source)  # after loading, which turns a TIFF upright by itself

    if source.mode == "F" or source.mode.startswith("I"):
        source = _scaled_grey(source)
    pixels = (
        _by_strips(source, size, profile)
        if math.prod(source.size) > _LARGE
        else _shown(source, size, profile)
    )
    if orientation in _TURNS:
        pixels = pixels.transpose(_TURNS[orientation])
        if orientation >= 5:
            width, height = height, width
    pixels.info = {}  # or a saved copy could be turned and colour-corrected a second time
    return Picture(pixels, width, height, image_format)


def _shown(
    source: Image.Image,
    size: tuple[int, int],
    profile: object,
    box: tuple[int, float, int, float] | None = None,
) -> Image.Image:
    pixels = _in_eight_bits(source)
    if box or pixels.size != size:
        pixels = pixels.resize(size, Image.Resampling.LANCZOS, box, reducing_gap=3)
    return _in_srgb(pixels, profile)


def _by_strips(source: Image.Image, size: tuple[int, int], profile: object) -> Image.Image:
    """Converting or resizing a large scan at once would make further copies of all of it."""
    result, scale = Image.new("RGB", size), source.height / size[1]
    step, margin = max(int(_STRIP_PIXELS / source.width / scale), 1), 3 * scale  # the filter's reach
    for top in range(0, size[1], step):
        rows = min(step, size[1] - top)
        begin, end = top * scale, min((top + rows) * scale, source.height)
        first, last = max(int(begin - margin), 0), min(math.ceil(end + margin), source.height)
        strip = source.crop((0, first, source.width, last))
        box = (0, begin - first, source.width, end - first)
        result.paste(_shown(strip, (size[0], rows), profile, box), (0, top))
    return result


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
