"""Finds out how a text file is encoded."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from curatorium.ingest.readers import limits


@dataclass(frozen=True)
class Encoding:
    codec: str
    name: str
    warning: str = ""

    def open(self, path: Path) -> TextIO:
        return path.open(encoding=self.codec, errors="replace", newline="")


def detect_encoding(path: Path) -> Encoding:
    with path.open("rb") as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return Encoding("utf-16", "UTF-16")
        file.seek(0)
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            while block := file.read(limits.MEGABYTE):
                decoder.decode(block)
        except UnicodeDecodeError:
            return Encoding("cp1252", "Windows-1252")
    return Encoding("utf-8-sig", "UTF-8")
