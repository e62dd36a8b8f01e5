"""Which files to import, what to take of them, and reading that."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.imports.culturalground.forms import Row, Unfit, read_row
from curatorium.imports.culturalground.names import country_named, country_of_file
from curatorium.imports.culturalground.streams import Broken, Stream
from curatorium.imports.records import Rejected
from curatorium.imports.uploaded import name_of_upload, on_this_host
from curatorium.terms.languages import base_language, language_code
from curatorium.terms.text import storable


@dataclass(frozen=True)
class Choice:
    """Nothing chosen means everything."""

    countries: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    limit: int | None = None

    @classmethod
    def typed(cls, countries: Iterable[str], languages: Iterable[str], limit: int | None) -> "Choice":
        """Each text may list several, with commas."""

        def each(texts: Iterable[str], read: Any, noun: str) -> list[str]:
            names = [storable(name).strip() for text in texts for name in text.split(",") if name.strip()]
            if unknown := [name for name in names if not read(name)]:
                raise Refused(f"“{unknown[0]}” is not a {noun} that Curatorium knows.")
            return sorted({read(name) for name in names})

        return cls(
            each(countries, country_named, "country"), each(languages, language_code, "language"), limit
        )

    def takes_country(self, country: str) -> bool:
        return not self.countries or country in self.countries

    def takes(self, row: Row) -> bool:
        if self.languages and not {row.language, base_language(row.language)}.intersection(self.languages):
            return False
        return self.takes_country(row.country)


@dataclass(frozen=True)
class Plan:
    """Paths are absolute and in text, since a job keeps this as its parameters."""

    files: list[str]
    archives: list[str]
    folder: str  # where loose images may be
    choice: Choice

    @classmethod
    def stored(cls, params: dict[str, Any]) -> "Plan":
        return cls(params["files"], params["archives"], params["folder"], Choice(**params["choice"]))

    def on_this_host(self) -> "Plan":
        def here(path: str) -> str:
            return path and str(on_this_host(Path(path)))

        return Plan([*map(here, self.files)], [*map(here, self.archives)], here(self.folder), self.choice)

    def fingerprint(self) -> str:
        """From sizes and times: hashing ten gigabytes would take as long as a good part of the import."""
        if names := [name for path in self.files + self.archives if (name := name_of_upload(Path(path)))]:
            # These never change, and their places and times differ from host to host.
            return hashlib.sha256(json.dumps([names, asdict(self.choice)]).encode()).hexdigest()
        try:
            states = [(state.st_size, state.st_mtime_ns) for state in map(os.stat, self.files)]
        except OSError as error:
            raise Refused(f"{error.filename} cannot be read: {error.strerror}.") from error
        return hashlib.sha256(json.dumps([asdict(self), states]).encode()).hexdigest()


class Reading:
    """Gives something for every record, so that a count of them is a position: None if it was not chosen."""

    def __init__(self, plan: Plan, skip: int = 0) -> None:
        self.plan, self.skip = plan, skip
        self.streams = [Stream(Path(file)) for file in plan.files]

    @property
    def share_read(self) -> float:
        size = sum(stream.path.stat().st_size for stream in self.streams)
        return sum(stream.bytes_read for stream in self.streams) / max(size, 1)

    def __iter__(self) -> Iterator[Row | Rejected | None]:
        choice, skip = self.plan.choice, self.skip
        takes_all = not (choice.countries or choice.languages)
        for stream in self.streams:
            country = country_of_file(stream.path.name)
            for number, node in stream:
                if skip:
                    skip -= 1
                    continue
                try:
                    if type(node) is Broken:
                        raise Unfit(f"It is not valid JSON: {node.cause}.")
                    row = read_row(node, country)
                except Unfit as unfit:
                    yield self._rejected(stream, number, node, str(unfit))
                else:
                    yield row if takes_all or choice.takes(row) else None

    def _rejected(self, stream: Stream, number: int, node: Any, reason: str) -> Rejected:
        raw = node if isinstance(node, dict) else {"text": node.text if isinstance(node, Broken) else node}
        place = f"{stream.unit} {number}" + (f" ({str(raw['id'])[:60]})" if raw.get("id") else "")
        return Rejected(f"{stream.path.name}, {place}" if len(self.streams) > 1 else place, reason, raw)
