"""Finds out how a text file is encoded, and mends what is left over."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer

from curatorium.core.errors import Refused
from curatorium.imports.readers import limits
from curatorium.terms.text import storable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF32_BE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF16_LE, "utf-16", "UTF-16"),
    (codecs.BOM_UTF16_BE, "utf-16", "UTF-16"),
    (codecs.BOM_UTF8, "utf-8-sig", "UTF-8"),
)
_LATIN = {"cp1252": "Windows-1252", "cp1250": "Windows-1250", "mac_roman": "Mac Roman", "cp850": "DOS 850"}
_OTHER_SCRIPTS = {
    "cp1251": "Windows-1251",
    "cp1253": "Windows-1253",
    "cp1255": "Windows-1255",
    "cp1256": "Windows-1256",
    "cp874": "Windows-874",
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "cp950": "Big5",
    "cp949": "Windows-949",
}
# What the wrong Latin code page makes of ordinary words: "CŽzanne", "C‚zanne", "Wroc³aw", "1850Ð60".
_ODD = re.compile(
    "\ufffd|[a-z][À-ÖØ-ÞŠŒŽŸ]|[A-Z][À-ÖØ-ÞŠŽŸ][a-z]|[A-Za-z][‚ƒ„†‡ˆ‰‹˜›”¡-¬®-³µ¶¸¹»-¿÷ˇ˘˛˝\u2200-\u25ff][a-z]"
    r"|\d[À-ÖØ-öø-ž]\d|[A-Za-z][ÕÆ]s\b"
)
_TURKISH_AS_WESTERN = re.compile("[a-z]ý[a-zþð]*ý|[a-zçöü][ý]þ|[a-z]þ[ýt]|[Ý]stanbul")
_SCANNED_BYTES = 64 * limits.MEGABYTE
_SAMPLE_BYTES = 64 * 1024
_SUSPECT = re.compile("[\x00\ud800-\udfff\ufffd]|Ã[\xa1-\xbf]|â€")
_BEGINS_SUSPECT = re.compile("[\x00\ud800-\udfff\ufffdÃâ]")  # a far quicker search
_ESCAPED_BYTE = re.compile("\udced[\udca0-\udcbf][\udc80-\udcbf]|[\udc80-\udcff]")


@dataclass(frozen=True)
class Encoding:
    codec: str
    name: str
    warning: str = ""

    def open(self, path: Path) -> TextIO:
        """Bytes that are not UTF-8 after all stay in the text, for `mended` to read and report."""
        errors = "surrogateescape" if self.name == "UTF-8" else "replace"
        return path.open(encoding=self.codec, errors=errors, newline="")


def detect_encoding(path: Path) -> Encoding:
    with path.open("rb") as file:
        head = file.read(4096)
        for mark, codec, name in _MARKS:
            if head.startswith(mark):
                return Encoding(codec, name)
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(len(head) // 16, 8 * min(even, odd), 2):
            codec = "utf-16-be" if even > odd else "utf-16-le"
            _refuse_binary(head.decode(codec, "replace"))
            return Encoding(codec, "UTF-16")
        _refuse_binary(head.decode("latin-1"))
        file.seek(0)
        sample = b""
        while len(sample) < _SAMPLE_BYTES and file.tell() < _SCANNED_BYTES:
            if not (block := file.read(_SAMPLE_BYTES) + file.readline(limits.MEGABYTE)):
                break
            if not block.isascii():
                sample += b" ".join(part for part in re.split(rb"[\r\n\t ,;]+", block) if not part.isascii())
    text = sample.decode("utf-8", "replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    if broken <= len(text) - len(text.encode("ascii", "ignore")) - broken:
        return Encoding("utf-8", "UTF-8")
    return _legacy_encoding(sample[:_SAMPLE_BYTES])


def _refuse_binary(head: str) -> None:
    if len(re.findall("[\x00-\x08\x0e-\x19]", head)) > max(len(head) // 20, 4):
        raise Refused("it is not a text file. Use CSV, TSV, XLSX, JSON, JSON Lines or LIDO XML.")


def _legacy_encoding(sample: bytes) -> Encoding:
    """Windows-1252 unless the words say otherwise. Any other choice is a guess, and says so."""
    oddness = {codec: len(_ODD.findall(sample.decode(codec, "replace"))) for codec in _LATIN}
    codec = min(oddness, key=lambda codec: oddness[codec] + (codec != "cp1252") * oddness["cp1252"] / 2)
    name, doubtful = _LATIN[codec], oddness[codec] * 20 > sample.count(b" ")
    in_runs = sum(map(len, re.findall(rb"(?:[\x80-\xff][@-~]?){4,}", sample)))
    high = len(sample) - len(sample.decode("ascii", "ignore"))
    if in_runs * 2 > high and high * 2 > len(re.findall(rb"[A-Za-z]", sample)):
        doubtful = True
        if best := charset_normalizer.from_bytes(sample, cp_isolation=list(_OTHER_SCRIPTS)).best():
            codec, name = best.encoding, _OTHER_SCRIPTS.get(best.encoding, best.encoding)
    elif _TURKISH_AS_WESTERN.search(sample.decode("cp1252", "replace")):
        codec, name = "cp1254", "Windows-1254"
    if codec == "cp1252" and not doubtful:
        return Encoding(codec, name)
    example = " ".join(sample.decode(codec, "replace").split()[:5])[:80]
    return Encoding(
        codec,
        name,
        f"The file does not say how it is encoded, and was read as {name}. "
        f"If “{storable(example)}” looks wrong, save it as UTF-8 and import it again.",
    )


def needs_mending(text: str) -> bool:
    if text.isascii():
        return "\x00" in text
    return bool(_BEGINS_SUSPECT.search(text) and _SUSPECT.search(text))


def mended(node: Any, notes: list[str]) -> Any:
    """A copy of a source record that can be stored, with a note for each kind of damage in it."""
    if isinstance(node, list):
        return [mended(item, notes) for item in node]
    if isinstance(node, dict):
        return {mended(key, notes): mended(item, notes) for key, item in node.items()}
    if not isinstance(node, str) or not needs_mending(node):
        return node
    read = _ESCAPED_BYTE.sub(_as_windows_1252, node)
    text = storable(read)
    found = {
        f"Part of “{text[:60]}” is not UTF-8, and was read as Windows-1252.": read != node,
        "Characters that cannot be stored (NUL, or half of a surrogate pair) became �.": text != read,
        "It holds �, the mark of a character that was lost before or during export.": "\ufffd" in node,
        f"“{text[:60]}” seems to have been garbled by an earlier export.": re.search("Ã[¡-¿]|â€", node),
    }
    notes.extend(note for note, applies in found.items() if applies and note not in notes)
    return text


def _as_windows_1252(escaped: re.Match[str]) -> str:
    if len(escaped[0]) > 1:  # half of a surrogate pair, written out in UTF-8
        return "\ud800"
    return bytes([ord(escaped[0]) - 0xDC00]).decode("cp1252", "replace")
