"""What a reader is given, and what it declares."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeVar

from curatorium.core.errors import Refused
from curatorium.core.translation import Message, capitalised
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.targets import ColumnMap
from curatorium.imports.records import Reading, Record, Rejected
from curatorium.terms.encodings import detect_encoding, encoding_name, near_bad_bytes, open_text
from curatorium.terms.text import storable

Item = TypeVar("Item", SourceRow, Record)

_ACCENTED_WORD = re.compile(r"[^\x00-@]{0,30}[^\x00-\x7f][^\x00-@]{0,30}")


@dataclass
class Source:
    """One file. `encoding` is the one that the user chose, if any."""

    path: Path
    encoding: str = ""
    name: str = ""  # within the folder that is being imported

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(32)

    @cached_property
    def codec(self) -> str:
        if codec := self.encoding or detect_encoding(self.path):
            return codec
        raise Refused(Message("it is not a text file. Use CSV, TSV, XLSX, JSON, JSON Lines or LIDO XML."))

    @cached_property
    def opening(self) -> str:
        with self.open() as file:
            return file.read(4096).lstrip("\ufeff \t\r\n")

    def open(self) -> TextIO:
        try:
            with open_text(self.path, self.codec) as trial:
                trial.read(1)
        except (LookupError, UnicodeError) as error:
            raise Refused(
                Message(
                    "it cannot be read as “%(codec)s”. Name an encoding such as utf-8, utf-16-le or "
                    "windows-1250.",
                    codec=storable(self.codec[:60]),
                )
            ) from error
        return open_text(self.path, self.codec)

    def encoding_warnings(self) -> list[str]:
        """A code page is only ever a guess, so the user is shown what came of it."""
        if self.encoding or self.codec.startswith("utf"):
            return []
        words: list[str] = []
        with self.open() as file:
            while not words and (block := file.read(65536)):
                words = [] if block.isascii() else _ACCENTED_WORD.findall(block)
        return [
            Message(
                "The file is not wholly UTF-8 and does not say how it is encoded, so it was read as "
                "%(encoding)s. If “%(text)s” looks wrong, choose its encoding (--encoding) and "
                "import it again.",
                encoding=encoding_name(self.codec),
                text=storable(" ".join(words[:5])[:80]),
            )
        ]


@dataclass(frozen=True)
class Reader:
    """One format. `readers.formats.READERS` lists them."""

    suffixes: tuple[str, ...]  # of the files that it is offered in a folder
    accepts: Callable[[Source], bool]  # by content, since names mislead
    read: Callable[[Source, ColumnMap], Reading]
    # For a format that comes as a file for each record. Of any other, a folder's best table is read.
    read_many: Callable[[Sequence[Source], ColumnMap], Reading] | None = None


def bad_bytes_in(text: str, codec: str) -> str:
    """What is wrong with a text that holds BAD_BYTES, in words that follow "it holds"."""
    # Translators: this follows "It holds" or "line 3 holds", and a full stop is added.
    return Message(
        "bytes that are not %(encoding)s, near “%(text)s”. Choose the file’s encoding (--encoding), "
        "or save it as UTF-8",
        encoding=encoding_name(codec),
        text=near_bad_bytes(text),
    )


def in_each(
    sources: Sequence[Source],
    read: Callable[[Source, list[str]], Iterator[Item | Rejected]],
    warnings: list[str],
) -> Iterator[Item | Rejected]:
    """One broken file among thousands is one rejected record."""
    for source in sources:
        try:
            items = read(source, warnings)
            first = list(islice(items, 2))
            for item in chain(first, items):
                yield replace(item, place=f"{source.name}, {item.place}" if first[1:] else source.name)
        except (Refused, OSError) as error:
            yield Rejected(source.name, capitalised(getattr(error, "strerror", None) or str(error)))
