"""The fields of an object. All that is particular to one stands here: other code asks for its kind.

It needs no settings and no database, so that readers and the judge's rules can be used alone.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from curatorium.core.translation import Message
from curatorium.terms.text import fold


class FieldKind(StrEnum):
    """How a field's values are read, compared and broadened."""

    TEXT = "text"  # free wording
    NAME = "name"  # of a person or a firm
    CULTURE = "culture"  # a people, who have a homeland
    PLACE = "place"
    DATE = "date"
    TERM = "term"  # a word that many objects share
    PROSE = "prose"  # sentences, read for evidence: never proposed, split or scored


@dataclass(frozen=True)
class Prompt:
    """It gives no example: small models copy one, and it would favour one culture over the rest."""

    question: str
    answer_start: str  # put in the model's mouth, so that what follows is the value alone
    max_tokens: int = 16
    stop: tuple[str, ...] = ("\n",)


@dataclass(frozen=True)
class Definition:
    """One of a museum's own fields, as an admin gave it and as it is stored."""

    name: str
    label: str
    kind: str
    guidance: str = ""  # for reviewers
    question: str = ""  # for the model
    retired: bool = False


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    label: str
    kind: FieldKind
    prompt: Prompt = Prompt("", "")  # prose has none
    synonyms: str = ""  # the names of columns that fill it, best first, parted by commas
    properties: dict[str, str] = field(default_factory=dict)  # Wikidata's, with their names
    standard: bool = True  # any other is always stored, and is used once an admin switches it on
    own: Definition | None = None

    @property
    def is_proposed(self) -> bool:
        return self.kind is not FieldKind.PROSE

    @property
    def guidance(self) -> str:
        return self.own.guidance if self.own else ""

    @cached_property
    def keys(self) -> set[str]:
        return {name_key(self.name), name_key(self.label)}


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name).replace("#", "no"))


_ANSWERS = {
    FieldKind.TEXT: "Give it in a few words",
    FieldKind.NAME: "Give the name",
    FieldKind.PLACE: "Name the place",
    FieldKind.DATE: "Give the year or century",
    FieldKind.TERM: "Give one term",
}


def own_field(given: Definition) -> Field:
    kind = FieldKind(given.kind)
    usual = f"What is this museum object's “{given.label}”? {_ANSWERS[kind]}, or say unknown."
    prompt = Prompt(given.question or usual, f"{given.label}:", 24)
    return Field(given.name, given.label, kind, prompt, standard=not given.retired, own=given)


TITLE = Field(
    "title",
    Message("Title"),
    FieldKind.TEXT,
    Prompt("Give this museum object a short title. If you cannot tell, say unknown.", "Title:", 24),
    "title, titles, object title, artwork title, work title, title of work, item title, dc title, "
    "display title, titel, titre, título, titolo, tytuł, teitl, название, 作品名, 題名, タイトル, "
    "标题, 名称, 제목, العنوان, name, naam",
    {"": Message("What it is"), "P1476": Message("Title"), "P1705": Message("Native label")},
)
CREATOR = Field(
    "creator",
    Message("Maker"),
    FieldKind.NAME,
    Prompt("Who is the artist? Give the name, or say unknown.", "Artist:"),
    "creator, creators, artist, artists, maker, makers, artist maker, artist creator, "
    "maker artist, artist name, maker name, creator name, artist display name, dc creator, "
    "made by, author, authors, photographer, painter, designer, manufacturer, künstler, "
    "künstlerin, künstler in, hersteller, urheber, artiste, auteur, créateur, artista, autor, "
    "autore, creador, vervaardiger, kunstenaar, konstnär, awdur, автор, художник, 作者, 작가, الفنان",
    {
        "P170": Message("Creator"),
        "P84": Message("Architect"),
        "P50": Message("Author"),
        "P176": Message("Manufacturer"),
    },
)
CULTURE = Field(
    "culture",
    Message("Culture"),
    FieldKind.CULTURE,
    Prompt("Which people or culture is this object from? Name it, or say unknown.", "Culture:"),
    "culture, cultures, cultural group, cultural context, culture group, cultural affiliation, "
    "kultur, cultura, cultuur, культура, 文化, الثقافة",
    {"P2596": Message("Culture")},
)
ORIGIN = Field(
    "origin",
    Message("Origin"),
    FieldKind.PLACE,
    Prompt("Which country is this object from? Name it, or say unknown.", "Country:"),
    "origin, origins, place of origin, place made, place of production, production place, "
    "place of creation, creation place, place created, location created, made in, geography, "
    "place, places, country of origin, herkunft, herstellungsort, entstehungsort, origine, "
    "lieu de création, lieu de production, lieu, origen, lugar, luogo, herkomst, plaats, "
    "место создания, 制作地, 产地",
    {
        "P17": Message("Country"),
        "P495": Message("Country of origin"),
        "P1071": Message("Location of creation"),
        "P27": Message("Country of citizenship"),
    },
)
PERIOD = Field(
    "period",
    Message("Date"),
    FieldKind.DATE,
    Prompt("In which century was this object made? Name it, or say unknown.", "It dates from the"),
    "period, periods, era, dynasty, reign, time period, epoche, période, époque, periodo, época, "
    "период, 時代, 时代, 朝代",
    {"P571": Message("Inception"), "P2348": Message("Time period"), "P577": Message("Publication date")},
)
MEDIUM = Field(
    "medium",
    Message("Medium"),
    FieldKind.TERM,
    Prompt("What material is this object made of? Name it, or say unknown.", "Material:"),
    "medium, media, material, materials, materials and techniques, material and technique, "
    "medium display, material technik, materiaal, matériau, matériaux, materiale, материал, 材質, "
    "材质",
    {"P186": Message("Made from material")},
    standard=False,
)
TECHNIQUE = Field(
    "technique",
    Message("Technique"),
    FieldKind.TERM,
    Prompt("Which technique was used to make this object? Name it, or say unknown.", "Technique:"),
    "technique, techniques, technik, techniek, técnica, tecnica, техника, 技法",
    {"P2079": Message("Fabrication method")},
    standard=False,
)
STYLE = Field(
    "style",
    Message("Style"),
    FieldKind.TERM,
    Prompt("Which artistic style is this object in? Name it, or say unknown.", "Style:"),
    "style, styles, movement, art movement, stil, estilo, stile, stijl, стиль, 様式, 风格",
    {"P149": Message("Architectural style"), "P135": Message("Movement")},
    standard=False,
)
DESCRIPTION = Field(
    "description",
    Message("Description"),
    FieldKind.PROSE,
    synonyms="description, descriptions, object description, brief description, short description, "
    "physical description, dc description, dcterms description, descriptive note, summary, "
    "summary description, abstract, label text, gallery label, beschreibung, objektbeschreibung, "
    "kurzbeschreibung, beschrijving, omschrijving, descripción, descrizione, descrição, descripció, "
    "beskrivning, beskrivelse, kuvaus, opis, popis, leírás, disgrifiad, описание, 説明, 解説, 描述, "
    "简介, 설명, الوصف",
)
INSCRIPTION = Field(
    "inscription",
    Message("Inscription"),
    FieldKind.PROSE,
    synonyms="inscription, inscriptions, inscription text, inscription content, inscribed, "
    "marks and inscriptions, marks inscriptions, inscriptions and marks, inscriptions marks, "
    "précisions inscriptions, markings, marks, inschrift, inschriften, beschriftung, "
    "aufschrift, opschrift, opschriften, inscriptie, inscripción, inscripciones, iscrizione, "
    "iscrizioni, inscrição, inscrições, inskription, inskrypcja, nápis, felirat, надпись, надписи, "
    "銘文, 铭文, 款识, 명문",
)

BUILT_IN = {
    one.name: one
    for one in (TITLE, CREATOR, CULTURE, ORIGIN, PERIOD, MEDIUM, TECHNIQUE, STYLE, DESCRIPTION, INSCRIPTION)
}
TOMBSTONE = (CREATOR.name, CULTURE.name, ORIGIN.name, PERIOD.name)  # what a label gives under the title
# A column of the object itself, which follows the museum's own field of this name once there is one.
OBJECT_TYPE = "object_type"
RESERVED = frozenset(
    # Imports' targets, and exports' columns.
    "id external_id accession_number credit_line rights source_url knowledge_labels image images "  # noqa: SIM905
    "image_credit image_licence date date_text year_begin year_end maker field fields old new who when "
    "source machine_made languages identifiers curatorium_details "
    # Parameters of Browse and of the API.
    "q from to collection region country century type review verdict withheld sort after view within "
    "cursor page_size limit format missing contentious "
    # What stands beside fields in runs, pairs and scores.
    "vqa other mean accuracy exact_match partial_match ctx acc baseline "
    # Parts of an object's page.
    "main history comments withholding".split()
)


class OnSite(NamedTuple):
    """What admins have set."""

    own: dict[str, Field]
    switched_on: Sequence[str]  # of the built-in fields that are not standard


# A request, a chunk of a job or a command sees one state throughout: see `queries.reread_fields`.
ON_SITE: ContextVar[Callable[[], OnSite] | None] = ContextVar("fields", default=None)


def _own() -> dict[str, Field]:
    return read().own if (read := ON_SITE.get()) else {}


class _Fields(Mapping[str, Field]):
    """The built-in fields, then the museum's own. Asking for a built-in one by name makes no query."""

    def __getitem__(self, name: str) -> Field:
        return BUILT_IN.get(name) or _own()[name]

    def __contains__(self, name: object) -> bool:
        return name in BUILT_IN or (bool(name) and name not in RESERVED and name in _own())

    def __iter__(self) -> Iterator[str]:
        return chain(BUILT_IN, _own())

    def __len__(self) -> int:
        return len(BUILT_IN) + len(_own())


FIELDS = _Fields()  # never copy it as a module loads: it changes while the program runs


def added_fields() -> list[Field]:
    """The museum's own, retired ones too."""
    return list(_own().values())


def in_order(names: Iterable[str]) -> list[Field]:
    """These fields, as pages list them."""
    wanted = set(names)
    return [FIELDS[name] for name in (BUILT_IN if wanted <= BUILT_IN.keys() else FIELDS) if name in wanted]


def field_kind(name: str) -> FieldKind | None:
    """None for what is no field, such as the answer to a question."""
    if built_in := BUILT_IN.get(name):
        return built_in.kind
    return FIELDS[name].kind if name in FIELDS else None


def proposed_fields() -> list[str]:
    """The names of those that a run may be asked for, switched on or not."""
    return [one.name for one in FIELDS.values() if one.is_proposed]


def fields_of(*kinds: FieldKind) -> list[str]:
    """Their names."""
    fields = BUILT_IN if _ANSWERS.keys().isdisjoint(kinds) else FIELDS  # an own field has one of those
    return [one.name for one in fields.values() if one.kind in kinds]
