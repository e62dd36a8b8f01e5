"""What a column can fill, and which columns fill it: the guess, a museum's layout and the user."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

from curatorium.catalog.fields import (
    BUILT_IN,
    CREATOR,
    FIELDS,
    ORIGIN,
    PERIOD,
    added_fields,
    proposed_fields,
)
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.imports.readers.column_names import column_key, own_field_named
from curatorium.imports.readers.guessing import Groups, Guess
from curatorium.imports.readers.identifiers import identifier_columns

ColumnMap = Mapping[str, Sequence[str]]

_TARGETS = {
    "id": Message("Identifier"),
    **{one.name: one.label for one in BUILT_IN.values()},
    ORIGIN.name: Message("Place of origin"),
    PERIOD.name: Message("Period"),  # in a table, the date has columns of its own
    "date": Message("Date, as written"),
    "year_begin": Message("Earliest year"),
    "year_end": Message("Latest year"),
    "image": Message("Image"),
    "accession_number": Message("Accession number"),
    "object_type": Message("Object type"),
    "credit_line": Message("Credit line"),
    "rights": Message("Rights"),
    "source_url": Message("Web page"),
    "knowledge_labels": Message("Traditional Knowledge Labels"),
    "creator_qualifier": Message("Words before the maker’s name"),
    "creator_suffix": Message("Words after the maker’s name"),
    "creator_role": Message("Maker’s role"),
    "creator_forename": Message("Maker’s first name"),
    "creator_statement": Message("Makers with their biographies"),
    "creator_caption": Message("Caption that qualifies the makers"),
    "origin_parts": Message("Parts of the place, smallest first"),
    "origin_qualifier": Message("Words before the place"),
    "image_credit": Message("Image credit"),
    "image_licence": Message("Image licence"),
}
MAKER_DETAILS = ("creator_qualifier", "creator_suffix", "creator_role", "creator_authority")
_OTHER_NAMES = {"date_text": "date", "external_id": "id", "images": "image", "maker": CREATOR.name}
_NAMESPACE = re.compile(r"[\w-]+:")


def authorities() -> dict[str, str]:
    """By field, the target that holds its values' URIs."""
    return {name: f"{name}_authority" for name in proposed_fields()}


def all_targets() -> dict[str, str]:
    """With their labels."""
    links = {
        target: Message("%(field)s’s authority id", field=FIELDS[name].label)
        for name, target in authorities().items()
    }
    return _TARGETS | {one.name: one.label for one in added_fields()} | links


def plain_fields() -> list[str]:
    """Those that one column fills as it stands. The other three are put together from several."""
    return [name for name in FIELDS if name not in (CREATOR.name, ORIGIN.name, PERIOD.name)]


class NeedsMapping(Refused):
    """No column is known to hold the id. Carries what a page needs to ask for one."""

    def __init__(self, columns: list[str], mapping: dict[str, list[str]]) -> None:
        super().__init__(
            Message(
                "no column holds an id or an accession number. Choose one with --map id=COLUMN. The "
                "columns are: %(names)s.",
                names=_listed(columns),
            )
        )
        self.columns = columns
        self.mapping = mapping


@dataclass(frozen=True)
class CellRule:
    """How one museum writes one column. The steps apply in this order."""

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
    """A file in mappings/museums. It holds only what the guess would miss or get wrong."""

    name: str = ""
    recognised_by: Sequence[Sequence[str]] = ()  # any one of these sets of columns
    columns: ColumnMap = field(default_factory=dict)
    ignored: Sequence[str] = ()  # columns that are not what they seem
    cells: Mapping[str, CellRule] = field(default_factory=dict)  # by "column", or by "target: column"
    first_of: Sequence[str] = ()  # targets whose columns are alternatives, best first
    labels: Mapping[str, str] = field(default_factory=dict)  # per target, which label/content pairs count
    repeats_first_maker: bool = False
    check_years: bool = False  # its years are known to contradict its dates at times
    verbatim: bool = False  # its texts hold no HTML, whatever they look like


_UNRECOGNISED = Layout()
# Those in mappings/museums, where no message is looked for.
_NAMES = (
    Message("the Art Institute of Chicago’s fields"),
    Message("the Cleveland Museum of Art’s fields"),
    Message("exported by Curatorium"),
    Message("the Met’s API"),
    Message("the Met’s columns"),
    Message("MoMA’s columns"),
    Message("the Smithsonian’s fields"),
    Message("Tate’s fields"),
)


@cache
def _layouts() -> list[Layout]:
    layouts = []
    for file in sorted(files(__package__).joinpath("mappings/museums").iterdir(), key=lambda file: file.name):
        data = tomllib.loads(file.read_text(encoding="utf-8"))
        cells = {column_key(name): CellRule(**rule) for name, rule in data.pop("cells", {}).items()}
        data["name"] = next((name for name in _NAMES if name == data["name"]), data["name"])
        layouts.append(Layout(**data, cells=cells))
    return layouts


@lru_cache(maxsize=64)
def recognise(columns: tuple[str, ...]) -> Layout:
    keys = set(map(column_key, columns))
    for layout in _layouts():
        if any(keys.issuperset(map(column_key, names)) for names in layout.recognised_by):
            return layout
    return _UNRECOGNISED


def choose_mapping(guess: Guess, layout: Layout, column_map: ColumnMap) -> dict[str, Groups]:
    columns = list(guess.columns)
    guessed = _with_layout(guess, layout) if layout.name else dict(guess.groups)
    for target in guessed.keys() & {*BUILT_IN, "date", "origin_parts"} if guess.claimed else ():
        left = ([name for name in group if name not in guess.claimed] for group in guessed[target])
        guessed[target] = list(filter(None, left))
    guessed |= {target: [names] for target, names in guess.own.items()}
    chosen = {
        target_for(name): [find_column(one, columns) for one in names] for name, names in column_map.items()
    }
    chosen = {target: names for target, names in chosen.items() if names != flat(guessed.get(target, []))}
    taken = {name for target, names in chosen.items() if target in (*FIELDS, "date") for name in names}
    for target, groups in list(guessed.items()):
        # Roles and qualifiers describe the guessed column, and would be wrong beside another.
        if target not in FIELDS and target.rpartition("_")[0] in chosen:
            del guessed[target]
        elif target in (*FIELDS, "date", "origin_parts") and not layout.name:
            guessed[target] = [kept for group in groups if (kept := [n for n in group if n not in taken])]
    merged = guessed | {target: [names] for target, names in chosen.items()}
    if not flat(merged.get("id", [])):
        merged["id"] = [flat(merged.get("accession_number", []))[:1]]
    _add_identifiers(merged, chosen, guess, layout)
    mapping = {target: merged[target] for target in all_targets() if flat(merged.get(target, []))}
    if "id" not in mapping:
        raise NeedsMapping(columns, {target: flat(groups) for target, groups in mapping.items()})
    if len(ids := flat(mapping["id"])) > 1:
        raise Refused(Message("only one column can be the id, not %(names)s.", names=_listed(ids)))
    return mapping


def flat(groups: Groups) -> list[str]:
    return list(chain(*groups))


def _with_layout(guess: Guess, layout: Layout) -> dict[str, Groups]:
    present = {column_key(column): column for column in reversed(list(guess.columns))}
    known = {
        target: [present[key] for key in map(column_key, names) if key in present]
        for target, names in layout.columns.items()
    }
    taken = {*chain(*known.values()), *(present.get(column_key(name)) for name in layout.ignored)}
    taken |= {name for name, column in guess.columns.items() if column.path[1:] and known}
    mapping = {
        target: [[name for name in group if name not in taken] for group in groups]
        for target, groups in guess.groups.items()
    }
    mapping = {target: list(filter(None, groups)) for target, groups in mapping.items()}
    for target, names in known.items():
        added = flat(mapping.get(target, []))  # people add columns of their own to a museum's export
        names = added + names if target == "image" else names or added
        mapping[target] = [[name] for name in names] if target in layout.first_of else [names]
    return mapping


def worded_columns(name: str, mapping: Mapping[str, Groups]) -> list[str]:
    """Those that a field's wordings are read from."""
    targets = ["date"] * (name == PERIOD.name) + [name, f"{name}_parts"]
    return [column for target in targets for column in flat(mapping.get(target, []))]


def _add_identifiers(
    merged: dict[str, Groups], chosen: Collection[str], guess: Guess, layout: Layout
) -> None:
    """A column of a field's identifiers fills nothing else, though its name or its cells suggested that."""
    for name, target in authorities().items():
        if target in chosen or (flat(merged.get(target, [])) and (layout.name or name == CREATOR.name)):
            continue
        named = identifier_columns(name, worded_columns(name, merged), guess.sample)
        taken = {column for one in ("id", *chosen) for column in flat(merged.get(one, []))}
        if free := [column for column in named if column not in taken]:
            for other, groups in merged.items():
                merged[other] = [kept for group in groups if (kept := [n for n in group if n not in free])]
            merged[target] = [free]


def target_for(name: str) -> str:
    key = name.strip().lower().replace(" ", "_")
    target = _OTHER_NAMES.get(key, key)
    if target not in all_targets() and not (target := own_field_named(name)):
        raise Refused(
            Message(
                "there is no field “%(name)s” to map. The fields are: %(names)s.",
                name=name,
                names=", ".join(all_targets()),
            )
        )
    return target


def find_column(name: str, columns: Collection[str]) -> str:
    """As it is written, or without its punctuation, its XML prefixes or the start of its path."""
    if name in columns:
        return name
    bare, step = column_key(_NAMESPACE.sub("", name)), "/" + _NAMESPACE.sub("", name)
    for alike in (
        [one for one in columns if column_key(one) == column_key(name)],
        [one for one in columns if column_key(_NAMESPACE.sub("", one)) == bare],
        [
            one
            for one in columns
            if (own := "/" + _NAMESPACE.sub("", one)).endswith(step) or step.endswith(own)
        ],
    ):
        if len(alike) == 1:
            return alike[0]
    raise Refused(
        Message(
            "there is no column “%(name)s”. The columns are: %(names)s.",
            name=name,
            names=_listed(list(columns)),
        )
    )


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"“{name[:60]}”" for name in names[:100])
    return (
        shown
        if len(names) <= 100
        else Message("%(name)s and %(count)s more", name=shown, count=len(names) - 100)
    )
