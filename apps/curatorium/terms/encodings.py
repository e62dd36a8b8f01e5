"""Turns the bytes of a user's file into text. Every reader of a text file opens it here."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from curatorium.terms.text import storable

# What spreadsheets and collection systems write. Detection chooses among these; a user may name any codec.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252 (Western European)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp1258": "Windows-1258 (Vietnamese)",
    "cp874": "Windows-874 (Thai)",
    "cp932": "Shift JIS (Japanese)",
    "euc_jp": "EUC-JP (Japanese)",
    "gb18030": "GB 18030 (Simplified Chinese)",
    "big5hkscs": "Big5 (Traditional Chinese)",
    "cp949": "Windows-949 (Korean)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850",
}
_CANDIDATES = (*ENCODINGS, "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_ACCENT, _CELL = re.compile(r"[^\x00-\x7f]"), re.compile(rb"[^,;\t\r\n]+")
_SAMPLE_BYTES = 64 * 1024
_SCANNED_BYTES = 1024**3

# Stands for bytes that the encoding cannot read, so that a reader can reject their record and go on.
# No encoding can spell it, and no database can store it.
BAD_BYTES = "\udcff"
codecs.register_error("mark-bad-bytes", lambda error: (BAD_BYTES, error.end))


def detect_encoding(path: Path) -> str | None:
    """The likeliest codec, or None for what is not text."""
    with path.open("rb") as file:
        sample = _sample(file)
    # To chardet, one byte that was pasted into UTF-8 makes a code page of the whole file.
    text = sample.decode(errors="mark-bad-bytes")
    if "\0" not in text and len(_ACCENT.findall(text)) >= 3 * text.count(BAD_BYTES):
        return "utf-8"
    import chardet  # slow to import

    found = chardet.detect_all(
        sample, include_encodings=_CANDIDATES, compat_names=False, ignore_threshold=True
    )
    # It scores one language at a time, so a Western list of makers from many lands narrowly loses to
    # Windows-1250, and Eugène becomes Eugčne. Real Central European text wins by far.
    close = [one["encoding"] for one in found if one["confidence"] >= found[0]["confidence"] / 2]
    return "cp1252" if close[0] == "cp1250" and "cp1252" in close else close[0]


def _sample(file: BinaryIO) -> bytes:
    """Only the cells that tell encodings apart: the first accent may come late."""
    if b"\0" in (start := file.read(_SAMPLE_BYTES)):
        return start  # wide characters, or no text
    sample, block = b"", start + file.readline(_SAMPLE_BYTES)
    while block and len(sample) < _SAMPLE_BYTES and file.tell() < _SCANNED_BYTES:
        if not block.isascii():
            sample += b"".join(cell + b" " for cell in _CELL.findall(block) if not cell.isascii())
        block = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
    return sample


def unicode_encoding(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32, for a file that may be nothing else. One bad byte then spoils no other."""
    with path.open("rb") as file:
        return json.detect_encoding(file.read(4))


def open_text(file: Path | BinaryIO, codec: str) -> TextIO:
    """Line ends stay as written. Raises LookupError for what is no codec."""
    codec = "utf-8-sig" if codecs.lookup(codec).name == "utf-8" else codec
    if isinstance(file, Path):
        return file.open(encoding=codec, errors="mark-bad-bytes", newline="")
    return io.TextIOWrapper(file, codec, "mark-bad-bytes", newline="")


def encoding_name(codec: str) -> str:
    name = codecs.lookup(codec).name
    return ENCODINGS.get(name, name.upper().removesuffix("-SIG")).partition(" (")[0]


def near_bad_bytes(text: str) -> str:
    """The words around the first BAD_BYTES in a text."""
    at = text.index(BAD_BYTES)
    return storable(" ".join(text[max(at - 20, 0) : at + 20].split()))


def bounded_lines(file: TextIO, longest: int) -> Iterator[str]:
    """A line that is too long is never held whole: only its first `longest` + 1 characters come."""
    while line := file.readline(longest + 1):
        rest = line
        while len(rest) > longest and rest[-1] not in "\r\n":
            rest = file.readline(longest + 1)
        yield line
