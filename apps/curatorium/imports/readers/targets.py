"""What a column can fill, and which columns fill it: guessed from their names, then corrected by the user."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

from curatorium.catalog.fields import (
    CREATOR,
    FIELDS,
    ORIGIN,
    PERIOD,
)
from curatorium.core.errors import Refused
from curatorium.terms.text import fold

ColumnMap = Mapping[str, Sequence[str]]

TARGETS = {
    "id": "Identifier",
    **{one.name: one.label for one in FIELDS.values()},
    ORIGIN.name: "Place of origin",
    PERIOD.name: "Period",  # in a table, the date has columns of its own
    "date": "Date, as written",
    "year_begin": "Earliest year",
    "year_end": "Latest year",
    "image": "Image",
    "accession_number": "Accession number",
    "object_type": "Object type",
    "credit_line": "Credit line",
    "rights": "Rights",
    "source_url": "Web page",
    "knowledge_labels": "Traditional Knowledge Labels",
    "creator_qualifier": "Words before the maker’s name",
    "creator_suffix": "Words after the maker’s name",
    "creator_role": "Maker’s role",
    "creator_authority": "Maker’s authority id",
    "creator_statement": "Makers with their biographies",
    "creator_caption": "Caption that qualifies the makers",
    "origin_parts": "Parts of the place, smallest first",
    "origin_qualifier": "Words before the place",
    "image_credit": "Image credit",
    "image_licence": "Image licence",
}
MAKER_DETAILS = ("creator_qualifier", "creator_suffix", "creator_role", "creator_authority")
# The fields that one column fills as it stands. The other three are put together from several.
PLAIN_FIELDS = [name for name in FIELDS if name not in (CREATOR.name, ORIGIN.name, PERIOD.name)]
_NUMBERED = (*PLAIN_FIELDS, CREATOR.name, *MAKER_DETAILS, ORIGIN.name, "image")
# JSON often nests its fields one level down, as the `jsonl` export does.
_NESTED = re.compile(r"^(fields|metadata|attributes|properties|_source)\.")
_OFTEN_ADDED = (*FIELDS, "date", "knowledge_labels")
_OTHER_NAMES = {"date_text": "date", "external_id": "id", "images": "image", "maker": CREATOR.name}


class NeedsMapping(Refused):
    """No column is known to hold the id. Carries what a page needs to ask for one."""

    def __init__(self, columns: list[str], mapping: dict[str, list[str]]) -> None:
        super().__init__(
            "no column holds an id or an accession number. Choose one with --map id=COLUMN. "
            f"The columns are: {_listed(columns)}."
        )
        self.columns = columns
        self.mapping = mapping


@dataclass(frozen=True)
class CellRule:
    """How one museum writes one column. The steps apply in this order."""

    html: bool = False
    remove: str = ""  # a pattern to delete
    split: str = ""  # a pattern between values, or "never"
    counted_by: str = ""  # a column with one entry for each value, where a value can hold the separator
    extract: str = ""  # a pattern whose group is the value
    biography: bool = False  # names have life dates and nationality attached
    rename: Mapping[str, str] = field(default_factory=dict)
    template: str = ""  # the value goes where {} stands, and the base where {base} does
    base: Sequence[str] = ()  # where an API's reply gives the base, and what to use when it doesn't
    otherwise: str = ""  # a column that fills this one's empty slots
    damaged: str = ""  # a pattern for values that a spreadsheet has spoiled


@dataclass(frozen=True)
class Layout:
    """A file in mappings/museums. The layout of an unrecognised table has no name and no rules."""

    name: str = ""
    recognised_by: Sequence[Sequence[str]] = ()  # any one of these sets of columns
    columns: ColumnMap = field(default_factory=dict)
    cells: Mapping[str, CellRule] = field(default_factory=dict)  # by "column", or by "target: column"
    first_of: Sequence[str] = ()  # targets whose columns are alternatives, best first
    labels: Mapping[str, str] = field(default_factory=dict)  # per target, which label/content pairs count
    repeats_first_maker: bool = False
    check_years: bool = False  # its years are known to contradict its dates at times


_UNRECOGNISED = Layout()


@lru_cache(maxsize=8192)
def column_key(name: str) -> str:
    """What is left of a column's name without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name).replace("#", "no"))


@cache
def _layouts() -> list[Layout]:
    layouts = []
    for file in sorted(files(__package__).joinpath("mappings/museums").iterdir(), key=lambda file: file.name):
        data = tomllib.loads(file.read_text(encoding="utf-8"))
        cells = {column_key(name): CellRule(**rule) for name, rule in data.pop("cells", {}).items()}
        layouts.append(Layout(**data, cells=cells))
    return layouts


@cache
def _synonyms() -> dict[str, list[str]]:
    data = tomllib.loads(files(__package__).joinpath("mappings/synonyms.toml").read_text(encoding="utf-8"))
    data |= {one.name: f"{one.synonyms or one.label}, {one.name}" for one in FIELDS.values()}
    return {target: [column_key(name) for name in names.split(",")] for target, names in data.items()}


@cache
def _targets_by_key() -> dict[str, str]:
    return {key: target for target, keys in _synonyms().items() for key in keys}


@lru_cache(maxsize=8192)
def target_named(name: str) -> str:
    """The target that a column's name or a free-text label suggests, or "". "Image 2" is an image."""
    known, key = _targets_by_key(), column_key(_NESTED.sub("", name))
    if key in known:
        return known[key]
    target = known.get(key.rstrip("0123456789"), "")
    return target if target in _NUMBERED else ""


@lru_cache(maxsize=64)
def recognise(columns: tuple[str, ...]) -> Layout:
    keys = set(map(column_key, columns))
    for layout in _layouts():
        if any(keys.issuperset(map(column_key, names)) for names in layout.recognised_by):
            return layout
    return _UNRECOGNISED


def choose_mapping(columns: list[str], layout: Layout, column_map: ColumnMap) -> dict[str, list[str]]:
    guessed = _from_layout(columns, layout) if layout.name else _from_names(columns)
    chosen = {
        _target(name): [_column(column, columns) for column in names] for name, names in column_map.items()
    }
    for target, names in chosen.items():
        if names != guessed.get(target, []):
            # Roles and qualifiers describe the guessed column, and would be wrong beside another.
            details = [other for other in guessed if other.startswith(f"{target}_") and other not in FIELDS]
            guessed = {other: kept for other, kept in guessed.items() if other not in details}
    merged = guessed | chosen
    if not merged.get("id"):
        merged["id"] = merged.get("accession_number", [])[:1]
    mapping = {target: merged[target] for target in TARGETS if merged.get(target)}
    if "id" not in mapping:
        raise NeedsMapping(columns, mapping)
    if len(mapping["id"]) > 1:
        raise Refused(f"only one column can be the id, not {_listed(mapping['id'])}.")
    return mapping


def _from_layout(columns: list[str], layout: Layout) -> dict[str, list[str]]:
    present = {column_key(column): column for column in reversed(columns)}
    mapping = {
        target: [present[key] for key in map(column_key, names) if key in present]
        for target, names in layout.columns.items()
    }
    # People add columns of their own to a museum's export.
    used = {column for names in mapping.values() for column in names}
    added = _from_names([column for column in columns if "." not in column and column not in used])
    own = [column for column in added.get("image", ()) if column_key(column) != "images"]
    mapping["image"] = own + mapping.get("image", [])
    return mapping | {name: added[name] for name in _OFTEN_ADDED if name in added and not mapping.get(name)}


def _from_names(columns: list[str]) -> dict[str, list[str]]:
    mapping: dict[str, list[str]] = {}
    for column in columns:
        if target := target_named(column):
            mapping.setdefault(target, []).append(column)
    for target, names in mapping.items():
        names.sort(key=name_rank)
        if target in (PERIOD.name, "image", "origin_parts", "knowledge_labels"):
            continue
        # "Maker 2" continues "Maker", but "Name" beside "Title" is something else.
        alike = [name for name in names if name_rank(name) == name_rank(names[0])]
        names[:] = alike if target in (*_NUMBERED, "date") else names[:1]
    return mapping


def name_rank(name: str) -> int:
    """How surely a name means the target that it suggests. The surest is 0."""
    keys, key = _synonyms()[target_named(name)], column_key(_NESTED.sub("", name))
    return keys.index(key if key in keys else key.rstrip("0123456789"))


def _target(name: str) -> str:
    key = name.strip().lower().replace(" ", "_")
    target = _OTHER_NAMES.get(key, key)
    if target not in TARGETS:
        raise Refused(f"there is no field “{name}” to map. The fields are: {', '.join(TARGETS)}.")
    return target


def _column(name: str, columns: list[str]) -> str:
    alike = [column for column in columns if column_key(column) == column_key(name)]
    if name in columns:
        return name
    if len(alike) == 1:
        return alike[0]
    raise Refused(f"there is no column “{name}”. The columns are: {_listed(columns)}.")


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name[:60]}”" for name in names[:100])
    return shown if len(names) <= 100 else f"{shown} and {len(names) - 100} more"
