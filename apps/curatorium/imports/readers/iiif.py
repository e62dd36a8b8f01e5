"""IIIF Presentation 2 and 3: a record for a manifest, or for each manifest in a collection."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from curatorium.catalog.fields import (
    CREATOR,
    DESCRIPTION,
    ORIGIN,
    PERIOD,
    TITLE,
)
from curatorium.core.translation import Message, joined
from curatorium.imports.readers.column_names import name_rank, target_named
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.readers.makers import maker, makers_in, without_biography
from curatorium.imports.readers.targets import plain_fields
from curatorium.imports.readers.values import (
    distinct,
    english_first,
    is_url,
    knowledge_labels,
    listed,
    objects,
    once_each,
    plain_text,
    text_at,
    year_of,
)
from curatorium.imports.records import ImageRef, Record, Rejected, Value

Node = dict[str, Any]

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT(?!00:00:00)\d\d:\d\d.*")
_LICENCE = re.compile(r"https?://(?:www\.)?(?:creativecommons\.org|rightsstatements\.org)/[^\s\"'<>]+")
_IMAGE_FILE = re.compile(r"\.(jpe?g|png|webp|tiff?|gif)(\?|$)", re.IGNORECASE)
# Libraries' labels, which say less than a maker or a date of making. A contributor may be who scanned it.
_CONTRIBUTOR = re.compile(r"(contribut(or|eur)s?|mitwirkende\w?)( ?\(s\)| names?)?:?", re.IGNORECASE)
_HOLDER = re.compile(r"librar|bibliot|archiv|museum|musée|universit|college|societ", re.IGNORECASE)
_PUBLISHED = re.compile(
    r"created\W+published|publication (date|year)|(date|year)( of)? (publication|published|issued)|issued",
    re.IGNORECASE,
)
_IMPRINT_DATE = re.compile(
    r"(?:\b(?:ca?\.?|circa|between) ?)?\d{4}(?:s|(?: ?[-–/] ?| and )\d{2,4})*\??", re.IGNORECASE
)
_LAST_RANK = 10**6


def _type(node: Node) -> str:
    return text_at(node, "type", "@type").removeprefix("sc:")


def recognises(node: Node) -> bool:
    if "@context" in node and "iiif.io/api/presentation" in str(node["@context"]):
        return True
    kind = _type(node)
    return "label" in node and (kind == "Manifest" or (kind == "Collection" and bool(_members(node))))


def name_of(node: Node) -> str:
    return f"IIIF Presentation {2 if '@type' in node else 3} {_type(node).lower()}"


def what_it_is(node: Node) -> str:
    if _type(node) == "Collection" and not any(_manifests(node, [])):
        return Message(
            "it is a IIIF collection that names no manifests, and holds no object records. "
            "Import the collections that it links to."
        )
    return (
        ""
        if _type(node) in ("Manifest", "Collection")
        else Message(
            "it is a IIIF %(type)s, and holds no object records.", type=_type(node)[:40] or "resource"
        )
    )


def records(row: SourceRow, warnings: list[str]) -> Iterator[Record]:
    if _type(row.source) == "Manifest":
        yield _record(row.place, row.source, row.warnings)
        return
    linked: list[Node] = []
    manifests = {
        text_at(each, "id", "@id") or str(at): each for at, each in enumerate(_manifests(row.source, linked))
    }
    for number, manifest in enumerate(manifests.values(), 1):
        yield _record(
            joined([row.place, Message("manifest %(number)s", number=str(number))], ", "),
            manifest,
            list(row.warnings),
        )
    note = Message("The collection links to other collections or pages, which were not fetched.")
    if linked and note not in warnings:
        warnings.append(note)


def is_manifest(node: Node) -> bool:
    return _type(node) == "Manifest"


def is_stub(node: Node) -> bool:
    """A collection's link to a manifest, which gives little more than its title."""
    return is_manifest(node) and node.keys().isdisjoint(("@context", "items", "sequences"))


def without_stubs_of_others(
    rows: Iterable[Record | Rejected], warnings: list[str]
) -> Iterator[Record | Rejected]:
    """Stubs come last, and only where the full manifest did not come too."""
    stubs: dict[str, Record] = {}
    whole = set()
    for row in rows:
        address = re.sub("^https?:", "", row.external_id) if isinstance(row, Record) else ""
        if isinstance(row, Record) and is_stub(row.raw):
            stubs.setdefault(address, row)
        else:
            whole.add(address)
            yield row
    if left := [stub for address, stub in stubs.items() if address not in whole]:
        warnings.append(
            Message(
                "The collection only links to its manifests. Import those to add their details and images."
            )
        )
    yield from left


def _members(collection: Node) -> list[Node]:
    return [
        each for key in ("items", "members", "manifests", "collections") for each in objects(collection, key)
    ]


def _manifests(collection: Node, linked: list[Node]) -> Iterator[Node]:
    if not (members := _members(collection)) or "next" in collection:
        linked.append(collection)
    for member in members:
        yield from _manifests(member, linked) if _type(member) == "Collection" else [member]


def _marked_up(node: Any, language: str = "") -> Iterator[tuple[str, str]]:
    """Texts and their languages, from a string, a value object, a language map or a list of these."""
    for item in listed(node):
        if not isinstance(item, dict):
            if item is not None and not isinstance(item, list):
                yield str(item), language
        elif "@value" in item or "value" in item:
            yield from _marked_up(
                item.get("@value", item.get("value")), text_at(item, "@language", "language")
            )
        elif "@id" in item:
            yield text_at(item, "@id"), ""
        else:
            for tag, texts in item.items():
                yield from _marked_up(texts, "" if tag in ("none", "@none") else tag)


def _texts(node: Any) -> list[Value]:
    values = distinct(Value(plain_text(text), language) for text, language in _marked_up(node))
    return sorted(values, key=lambda value: english_first(value.language))


def _first(values: list[Value]) -> str:
    return " ".join(values[0].wording.split()) if values else ""


def _metadata(manifest: Node) -> dict[str, list[Value]]:
    """The values for each target, from the entries whose labels suggest it most surely."""
    ranked: dict[str, dict[int, list[Value]]] = defaultdict(lambda: defaultdict(list))
    for entry in objects(manifest, "metadata") + objects(manifest, "requiredStatement"):
        # A time of day belongs to the record's own history.
        values = [value for value in _texts(entry.get("value")) if not _TIMESTAMP.fullmatch(value.wording)]
        labels = [label.wording[:100] for label in _texts(entry.get("label"))]
        if any(map(_CONTRIBUTOR.fullmatch, labels)):
            if people := [value for value in values if not _HOLDER.search(value.wording)]:
                ranked[CREATOR.name][_LAST_RANK] += people
            continue
        if any(map(_PUBLISHED.fullmatch, labels)):
            if dates := [Value(date[0]) for value in values if (date := _IMPRINT_DATE.search(value.wording))]:
                ranked["date"][_LAST_RANK] += dates
            continue
        if label := next(filter(target_named, labels), ""):
            target = target_named(label)
            if values:  # a painter and a designer are both makers
                ranked[target][0 if target == CREATOR.name else name_rank(label)] += values
            continue
        parts = re.split(r" *(?:&|/|,| and ) *", "".join(labels[:1]))
        if len(parts) == 2 and all(map(target_named, parts)):  # "Culture & Date": "French, 1718–1719"
            for value in values:
                for part, text in _halves(parts, value.wording):
                    ranked[target_named(part)][name_rank(part)].append(Value(text, value.language))
    return {target: by_rank[min(by_rank)] for target, by_rank in ranked.items()}


def _halves(labels: list[str], text: str) -> list[tuple[str, str]]:
    if target_named(labels[1]) not in ("date", PERIOD.name):
        return [(labels[0], text)]
    pieces = text.split(", ")
    at = next((at for at, piece in enumerate(pieces) if re.search(r"\d", piece)), len(pieces))
    halves = ", ".join(pieces[:at]), ", ".join(pieces[at:])
    return [(label, half) for label, half in zip(labels, halves, strict=True) if half]


def _record(place: str, manifest: Node, warnings: list[str]) -> Record:
    found = _metadata(manifest)
    dates = found.get("date", []) + found.get(PERIOD.name, [])
    makers = found.get(CREATOR.name, [])
    labels = [_without_caption(label, makers, dates) for label in _texts(manifest.get("label"))]
    titles = [*found[TITLE.name], *_translations(labels, found)] if TITLE.name in found else labels
    fields = {name: once_each(found[name]) for name in plain_fields() if name in found}
    fields[TITLE.name] = once_each(titles)
    if summary := _texts(manifest.get("summary") or manifest.get("description")):
        fields[DESCRIPTION.name] = once_each(fields.get(DESCRIPTION.name, []) + summary)
    if places := found.get(ORIGIN.name) or found.get("origin_parts"):
        fields[ORIGIN.name] = once_each(places)
    if makers:
        fields[CREATOR.name] = once_each(each for value in makers for each in _makers(value))
    if dates := dates or _date_elsewhere(manifest, _first(labels), _first(fields.get(CREATOR.name, []))):
        fields[PERIOD.name] = once_each(dates)

    statement = [
        manifest.get("attribution"),
        *(each.get("value") for each in objects(manifest, "requiredStatement")),
    ]
    credit = _first(_texts([text for each in statement for text in listed(each)]))
    stated = _first(_texts(manifest.get("rights") or manifest.get("license")))
    in_markup = _LICENCE.search(str([manifest.get("license"), statement, manifest.get("metadata")]))
    licence = stated if is_url(stated) else in_markup[0] if in_markup else stated
    rights = _first(found.get("rights", []))
    entries = objects(manifest, "metadata") + objects(manifest, "requiredStatement")
    notices = [
        value.wording for entry in entries for value in _texts(entry.get("value")) if len(value.wording) < 300
    ]
    pages = [*objects(manifest, "homepage"), *objects(manifest, "related"), *objects(manifest, "rendering")]
    links = [text_at(page, "id", "@id") for page in pages if text_at(page, "format") in ("", "text/html")]
    return Record(
        place,
        text_at(manifest, "id", "@id"),
        fields,
        [ImageRef(url, credit, licence if stated or not rights else rights) for url in _images(manifest)],
        accession_number=_first(found.get("accession_number") or found.get("id", [])),
        object_type=_first(found.get("object_type", [])),
        credit_line=_first(found.get("credit_line", [])) or credit,
        rights=licence if stated else rights or licence,
        source_url=next(filter(is_url, [*links, text_at(manifest, "related")]), ""),
        knowledge_labels=[value.wording for value in found.get("knowledge_labels", [])]
        or knowledge_labels(notices),
        raw=manifest,
        warnings=warnings,
    )


def _translations(labels: list[Value], found: dict[str, list[Value]]) -> list[Value]:
    """Beside a stated title, a label is often a shelfmark or a sort key, unless it adds a language."""
    languages = {title.language for title in found[TITLE.name]}
    return [
        label
        for label in labels
        if label.language not in languages and "" not in languages | {label.language}
    ]


def _makers(value: Value) -> list[Value | None]:
    if "\n" in value.wording:
        return makers_in(value.wording, language=value.language)
    names = re.split(r";(?![^()]{0,200}\))", value.wording)
    return [maker(without_biography(name.strip()), language=value.language) for name in names]


def _without_caption(label: Value, makers: list[Value], dates: list[Value]) -> Value:
    """Gives "La Surprise" for "La Surprise (1718–1719), Jean-Antoine Watteau (French, 1684 - 1721)"."""
    title, found, rest = label.wording.rpartition(f", {without_biography(_first(makers))}")
    if not (makers and found and title and re.fullmatch(r"( \(.*\))?", rest)):
        return label
    return Value(title.removesuffix(f" ({_first(dates)})"), label.language)


def _date_elsewhere(manifest: Node, title: str, name: str) -> list[Value]:
    for canvas in _canvases(manifest)[:1] if title and name else ():
        caption = _first(_texts(canvas.get("label")))  # "Title, 1884/86. Maker"
        date, found, _ = caption.removeprefix(f"{title}, ").partition(f". {name}")
        if found and caption.startswith(f"{title}, ") and re.search(r"\d", date):
            return [Value(date)]
    # A navigation date must have a month and a day, known or not, so only its year can be trusted.
    year = year_of(text_at(manifest, "navDate"))
    return [Value(str(year), year_begin=year, year_end=year)] if year and year > 0 else []


def _canvases(manifest: Node) -> list[Node]:
    return objects(objects(manifest, "sequences")[:1], "canvases") or objects(manifest, "items")


def _images(manifest: Node) -> list[str]:
    urls: list[str] = []
    for canvas in _canvases(manifest):
        bodies = objects(canvas, "images", "resource") + objects(canvas, "items", "items", "body")
        urls += map(_image_url, bodies)
    thumbnails = [text_at(manifest, "thumbnail"), *map(_image_url, objects(manifest, "thumbnail"))]
    return list(dict.fromkeys(filter(is_url, urls))) or list(filter(is_url, thumbnails))[:1]


def _image_url(body: Node) -> str:
    # A choice offers its default first, and a specific resource is a part of its source.
    for key in ("default", "items", "item", "source", "full"):
        if inner := objects(body, key):
            return _image_url(inner[0])
    if not re.search("^$|Image", _type(body)):
        return ""
    url = text_at(body, "id", "@id")
    services = objects(body, "service")
    if not services:
        return url
    # Version 3 names a level where version 2 gave an address, and has no size `full`.
    said = " ".join(text_at(services[0], key) for key in ("type", "@type", "@context", "profile"))
    size = "max" if re.search(r"Service3|/image/3/|^ +level\d$", said) else "full"
    if _IMAGE_FILE.search(url):
        return url.replace("/full/full/0/", f"/full/{size}/0/")
    base = text_at(services[0], "id", "@id").removesuffix("/info.json").rstrip("/")
    return f"{base}/full/{size}/0/default.jpg" if base else url
