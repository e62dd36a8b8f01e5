"""What an upload would become: its format, its mapping and its first records. Nothing is written."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from curatorium.catalog.fields import CREATOR, CULTURE, FIELDS, ORIGIN, TITLE, added_fields
from curatorium.catalog.models import Collection
from curatorium.catalog.queries import is_open_to, open_to
from curatorium.catalog.vqa.models import Pair
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.culturalground.importer import PairImporter
from curatorium.imports.culturalground.label_studio import RESULT_PARTS
from curatorium.imports.culturalground.plans import Choice, PairReading, Plan
from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.merge_plan import known_objects
from curatorium.imports.models import Import, Problem, Upload
from curatorium.imports.pipeline import importer_for, problems_in
from curatorium.imports.readers import NeedsMapping, all_targets
from curatorium.imports.records import Record, is_url
from curatorium.imports.remembered import remembered
from curatorium.imports.uploads import material_of

ROWS_READ, CARDS, PROBLEMS = 500, 6, 8
_ALWAYS_OFFERED = (
    "id",
    TITLE.name,
    CREATOR.name,
    CULTURE.name,
    ORIGIN.name,
    "date",
    "image",
    "accession_number",
)
_MAY_HAVE_SEVERAL = ("date", "image", "origin_parts", "knowledge_labels")


@dataclass(frozen=True)
class Card:
    record: Record
    images: list[str]  # relative to the upload's folder
    addresses: int

    @property
    def fields(self) -> list[tuple[str, list[str]]]:
        stated = ((one.label, self.record.fields.get(name, [])) for name, one in FIELDS.items())
        return [(label, [value.wording for value in values[:4]]) for label, values in stated if values]


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that fill one target."""

    target: str
    label: str
    chosen: list[str]
    example: str

    @property
    def is_main(self) -> bool:
        return self.target in _ALWAYS_OFFERED or any(
            one.name == self.target and one.standard for one in added_fields()
        )

    @property
    def slots(self) -> list[str]:
        takes_several = self.target in FIELDS or self.target in _MAY_HAVE_SEVERAL
        return [*self.chosen, ""] if takes_several or not self.chosen else self.chosen


@dataclass
class Preview:
    refusal: str = ""
    needs_id: bool = False
    plan: Plan | None = None  # if the upload holds pairs
    results: list[str] = field(default_factory=list)  # of Label Studio's annotations
    meanings: dict[str, str] = field(default_factory=dict)  # which of them gives each part of a review
    format: str = ""
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, list[str]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    examples: dict[str, str] = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)  # unsaved
    problems: list[Problem] = field(default_factory=list)
    unmatched: list[Problem] = field(default_factory=list)
    has_more: bool = False
    rejected: int = 0
    known: int = 0
    pictured: int = 0
    addressed: int = 0

    @property
    def is_ready(self) -> bool:
        return not (self.refusal or self.needs_id)

    @property
    def new(self) -> int:
        return len(self.records) - self.known

    @property
    def choices(self) -> list[ColumnChoice]:
        filled = ((target, label, self.mapping.get(target, [])) for target, label in all_targets().items())
        return [ColumnChoice(target, label, names, self._example(names)) for target, label, names in filled]

    @property
    def unmapped(self) -> list[tuple[str, str]]:
        return [(name, self._example([name])) for name in self.unused]

    def _example(self, columns: list[str]) -> str:
        return next(filter(None, map(self.examples.get, columns)), "")


def preview(upload: Upload) -> Preview:
    if not upload.name:
        return Preview(refusal=Message("Not all of the files arrived. Upload them again."))
    try:
        importer = importer_for(material_of(upload), Choice())
        return _pairs(importer.plan) if isinstance(importer, PairImporter) else _records(upload)
    except NeedsMapping as need:
        shown = Preview(needs_id=True, columns=need.columns, mapping=need.mapping)
        with suppress(Refused):  # any id will do for a look at the cells
            material = replace(material_of(upload), column_map={"id": need.columns[:1]})
            reading = material.read()
            shown.examples, shown.unused = (
                reading.examples,
                [*dict.fromkeys(need.columns[:1] + reading.unused)],
            )
        return shown
    except Refused as refusal:
        return Preview(refusal=_named(str(refusal), upload))


def _named(said: Any, upload: Upload) -> Any:
    """With the upload's name wherever a reader gave that of its folder."""
    if isinstance(said, Message):
        parameters = {name: _named(one, upload) for name, one in said.parameters.items()}
        return Message.of(said.template, said.many, parameters, said.is_lower)
    if said == upload.key:
        return upload.name
    return said.replace(upload.key, upload.name) if isinstance(said, str) else said


def _pairs(plan: Plan) -> Preview:
    first = list(islice(reading := PairReading(plan), ROWS_READ))
    tasks = reading.task_file
    rows = [row for row, _ in first if row][:CARDS]
    return Preview(
        plan=plan,
        results=list(tasks.kinds) if tasks else [],
        meanings={part: tasks.meaning.get(part, "") for part in RESULT_PARTS} if tasks else {},
        pairs=[Pair(language=row.language, kind=row.kind, **row.wording.as_columns()) for row in rows],
        problems=[problem for _, problem in first if problem][:PROBLEMS],
    )


def _records(upload: Upload) -> Preview:
    material = material_of(upload)
    reading = material.read()
    rows = list(islice(reading.records, ROWS_READ))
    has_more = next(reading.records, None) is not None
    collection = Collection.objects.named(upload.collection)
    collection = collection if collection and is_open_to(upload.user, collection.pk) else None
    finder = material.image_finder(collection, rows)
    rows = finder.with_known_objects(rows)
    records = [row for row in rows if isinstance(row, Record)]
    cards = [_card(upload, record, finder) for record in records]
    problems = sorted(problems_in(rows), key=lambda problem: problem.kind != Problem.Kind.REJECTED)
    return Preview(
        format=reading.format,
        columns=reading.columns,
        mapping=reading.mapping,
        unused=reading.unused,
        examples=reading.examples,
        records=records,
        cards=cards[:CARDS],
        has_more=has_more,
        unmatched=[] if has_more else material.unmatched(finder),
        problems=[Problem(text=text) for text in reading.warnings[:PROBLEMS]] + problems[:PROBLEMS],
        rejected=len(rows) - len(records),
        known=len(known_objects(collection, records, lock=False)),
        pictured=sum(bool(card.images) for card in cards),
        addressed=sum(bool(card.addresses) for card in cards),
    )


def _card(upload: Upload, record: Record, finder: ImageFinder) -> Card:
    files, warnings = finder.find(record)
    record.warnings += warnings
    names = [path.relative_to(upload.folder.resolve()).as_posix() for _, path in files]
    return Card(record, names, sum(is_url(ref.location) for ref in record.images))


def earlier_choices(upload: Upload, collection: str = "") -> dict[str, list[str]]:
    """Those for the collection's earlier files, or until it is named, for any file with the same columns."""
    imports = open_to(upload.user, Import.objects.all())
    imports = imports.filter(collection=Collection.objects.named(collection)) if collection else imports
    with suppress(Refused):
        return remembered(material_of(upload), imports, same_objects=bool(collection))
    return {}
