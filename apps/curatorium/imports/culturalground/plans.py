"""Which files to import, what to take of them, and reading that."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.culturalground.label_studio import TaskFile, TaskRow
from curatorium.imports.culturalground.names import country_named, country_of_file
from curatorium.imports.culturalground.rows import PairRow, Unfit, read_row
from curatorium.imports.culturalground.streams import Broken, Stream
from curatorium.imports.material import name_of_upload, on_this_host
from curatorium.imports.models import Problem
from curatorium.imports.pipeline import Batch
from curatorium.terms.languages import base_language, language_code
from curatorium.terms.text import storable

RECORDS_AT_ONCE = 10_000
TASKS_AT_ONCE = 100  # their reviews are recorded one by one, with the collection locked
_PREAMBLE = Message(
    "The turn before its first question is kept apart: it is not reviewed, asked or exported."
)


@dataclass(frozen=True)
class Choice:
    """Nothing chosen means everything."""

    countries: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    limit: int | None = None

    @classmethod
    def typed(cls, countries: Iterable[str], languages: Iterable[str], limit: int | None) -> "Choice":
        """Each text may list several, with commas."""

        def each(texts: Iterable[str], read: Any) -> list[str]:
            names = [storable(name).strip() for text in texts for name in text.split(",") if name.strip()]
            if unknown := [name for name in names if not read(name)]:
                raise Refused(
                    Message("“%(name)s” is not a country that Curatorium knows.", name=unknown[0])
                    if read is country_named
                    else Message("“%(name)s” is not a language that Curatorium knows.", name=unknown[0])
                )
            return sorted({read(name) for name in names})

        return cls(each(countries, country_named), each(languages, language_code), limit)

    def takes_country(self, country: str) -> bool:
        return not self.countries or country in self.countries

    def takes(self, row: PairRow) -> bool:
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
    encoding: str = ""
    parts: dict[str, list[str]] = field(default_factory=dict)  # of Label Studio's tasks

    @classmethod
    def stored(cls, params: dict[str, Any]) -> "Plan":
        choice, encoding = Choice(**params["choice"]), params.get("encoding", "")
        return cls(
            params["files"], params["archives"], params["folder"], choice, encoding, params.get("parts", {})
        )

    def as_params(self) -> dict[str, Any]:
        """Without an empty encoding or parts, which would change the fingerprints that are stored."""
        return {
            name: value for name, value in asdict(self).items() if value or name not in ("encoding", "parts")
        }

    def on_this_host(self) -> "Plan":
        def here(path: str) -> str:
            return path and str(on_this_host(Path(path)))

        return replace(
            self,
            files=[*map(here, self.files)],
            archives=[*map(here, self.archives)],
            folder=here(self.folder),
        )

    def fingerprint(self) -> str:
        """From sizes and times: hashing ten gigabytes would take as long as a good part of the import."""
        if names := [name for path in self.files + self.archives if (name := name_of_upload(Path(path)))]:
            # These never change, and their places and times differ from host to host.
            return hashlib.sha256(json.dumps([names, asdict(self.choice)]).encode()).hexdigest()
        try:
            states = [(state.st_size, state.st_mtime_ns) for state in map(os.stat, self.files)]
        except OSError as error:
            raise Refused(
                Message(
                    "%(filename)s cannot be read: %(cause)s.", filename=error.filename, cause=error.strerror
                )
            ) from error
        return hashlib.sha256(json.dumps([self.as_params(), states]).encode()).hexdigest()


@dataclass
class PairRows:
    chosen: list[PairRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class PairReading:
    """Gives every record's pair, if chosen, and its problem, if any. So a count of them is a position."""

    def __init__(self, plan: Plan, skip: int = 0) -> None:
        self.plan, self.skip = plan, skip
        self.streams = [Stream(Path(file), plan.encoding) for file in plan.files]
        self.task_file: TaskFile | None = None  # while one of Label Studio's is being read

    def batches(self, taken: int = 0) -> Iterator[Batch[PairRows]]:
        """Up to the plan's limit, of which so many pairs were `taken` before."""
        limit, rows, read, done = self.plan.choice.limit, PairRows(), 0, self.skip
        for row, problem in () if taken == limit else self:
            read += 1
            if problem:
                rows.problems.append(problem)
            if row:
                rows.chosen.append(row)
                if (taken := taken + 1) == limit:
                    break
            if read >= (TASKS_AT_ONCE if self.task_file else RECORDS_AT_ONCE):
                done += read
                # Counting the records first would mean reading the file twice.
                yield Batch(read, rows, max(done, limit or round(done / self._share_read())))
                rows, read = PairRows(), 0
        if read:
            yield Batch(read, rows, done + read)

    def _share_read(self) -> float:
        size = sum(stream.path.stat().st_size for stream in self.streams)
        return sum(stream.bytes_read for stream in self.streams) / max(size, 1)

    def __iter__(self) -> Iterator[tuple[PairRow | None, Problem | None]]:
        choice, skip = self.plan.choice, self.skip
        takes_all = not (choice.countries or choice.languages)
        for stream in self.streams:
            country = country_of_file(stream.path.name)
            tasks = self.task_file = TaskFile.of(stream, self.plan.parts)
            for number, node in tasks or stream:
                if skip:
                    skip -= 1
                    continue
                if tasks:
                    nodes, node = node, node[0]
                try:
                    if type(node) is Broken:
                        raise Unfit(Message("It is not valid JSON: %(cause)s.", cause=node.cause))
                    row = tasks.read(nodes, country) if tasks else read_row(node, country)
                except Unfit as unfit:
                    yield None, self._problem(stream, number, node, str(unfit), Problem.Kind.REJECTED)
                    continue
                if not (takes_all or choice.takes(row)):
                    yield None, None
                elif tasks and isinstance(row, TaskRow):
                    problem = self._problem(stream, number, node, row.unread, Problem.Kind.WARNING)
                    row.place = problem.place
                    yield row, problem if row.unread else None
                elif row.published and "preamble" in row.published:
                    yield row, self._problem(stream, number, node, _PREAMBLE, Problem.Kind.WARNING)
                else:
                    yield row, None

    def _problem(self, stream: Stream, number: int, node: Any, text: str, kind: Problem.Kind) -> Problem:
        raw = node if isinstance(node, dict) else {"text": node.text if isinstance(node, Broken) else node}
        place = f"{stream.unit} {number}" + (f" ({str(raw['id'])[:60]})" if raw.get("id") else "")
        place = f"{stream.path.name}, {place}" if len(self.streams) > 1 else place
        kept = json.dumps(raw) if kind == Problem.Kind.REJECTED else ""
        return Problem(kind=kind, place=storable(place), text=storable(text), raw=kept)
