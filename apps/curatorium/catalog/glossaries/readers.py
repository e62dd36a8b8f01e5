"""Reading a glossary: RDF as Words Matter has it, plain SKOS, or a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rdflib import DCTERMS, RDF, SKOS, Graph, Literal, Namespace

from curatorium.catalog.glossaries.finder import EVERYWHERE, LONGEST_TERM, Term
from curatorium.catalog.vocabularies.readers.rdf import read_graph, syntax_of
from curatorium.catalog.vocabularies.readers.reading import LONGEST_NOTE, tidy
from curatorium.catalog.vocabularies.readers.rows import read_rows
from curatorium.catalog.vocabularies.readers.skos import XL
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.languages import language_code
from curatorium.terms.text import fold

CULCO = Namespace("https://w3id.org/culco#")
MOST_TERMS, MOST_MEGABYTES = 20_000, 20
_COLUMNS = {
    "wording": "term, terms, contentious term, word, label, wording, begriff, terme, termino, woord",
    "language": "language, lang, taal, sprache, langue, idioma",
    "explanation": "explanation, description, definition, note, notes, context, reason, why, toelichting",
    "advice": "advice, guidance, suggestion, suggestions",
    "alternatives": "alternatives, alternative, use, use instead, instead, preferred, preferred term, "
    "replacement, alternative terms, alternatieven",
    "variants": "variants, variant, forms, spellings",
}
_PART_OF = {name: part for part, names in _COLUMNS.items() for name in names.split(", ")}
Label = tuple[str, str]  # a text and its language


class Contents(NamedTuple):
    terms: list[Term]
    credit: str = ""


def read_glossary(path: Path) -> Contents:
    """All of it, or a refusal that says what is wrong and where."""
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise Refused(Message("A glossary's file may have %(most)s MB at most.", most=MOST_MEGABYTES))
    if syntax_of(path):
        graph = read_graph(path)
        terms, credit = [*_issues(graph)] or [*_concepts(graph)], _credit(graph)
    else:
        terms, credit = [*_table(path)], ""
    if not terms:
        raise Refused(Message("The file holds no terms."))
    if len(terms) > MOST_TERMS:
        raise Refused(Message("A glossary may hold %(most)s terms at most.", most=MOST_TERMS))
    for term in terms:
        if len(term.wording) > LONGEST_TERM or not any(map(str.isalnum, term.key)):
            raise Refused(Message("“%(text)s” is no word or short phrase.", text=term.wording[:80]))
    return Contents(_merged(terms), credit)


def _text(text: object) -> str:
    return tidy(str(text).replace("\u00ad", ""))[:LONGEST_NOTE]


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _merged(terms: Sequence[Term]) -> list[Term]:
    """One for each word and language, with all that is said of it."""
    alike = defaultdict(list)
    for term in terms:
        alike[term.key, term.language].append(term)
    return [
        replace(
            same[0],
            explanation="\n\n".join(_once(one.explanation for one in same)),
            advice=_once(text for one in same for text in one.advice),
            alternatives=_once(text for one in same for text in one.alternatives if Term(text).key != key),
            variants=_once(text for one in same for text in one.variants),
        )
        for (key, _), same in sorted(alike.items())
    ]


def _labels(graph: Graph, subject: Any, *links: Any) -> list[Label]:
    """A label may be a record of its own, as in SKOS-XL."""
    values = (value for link in links for value in graph.objects(subject, link))
    literals = (one for value in values for one in [value, *graph.objects(value, XL.literalForm)])
    return sorted((_text(one), (one.language or "").lower()) for one in literals if isinstance(one, Literal))


def _in(language: str, labels: Sequence[Label]) -> list[str]:
    """Failing any in that language, all."""
    return [text for text, tag in labels if tag == language] or [text for text, _ in labels]


def _issues(graph: Graph) -> Iterator[Term]:
    """An entry discusses its own term, and often others. Its advice is for the terms that it names."""
    advising = CULCO.hasSuggestedLabel, CULCO.hasAltLabelExample
    advised = [f"{fold(text)} " for text, _ in _labels(graph, None, *advising)]
    for label in sorted(set(graph.objects(None, CULCO.hasContentiousLabel)), key=str):
        issues = sorted(graph.subjects(CULCO.hasContentiousLabel, label), key=str)
        suggestions = sorted(graph.subjects(CULCO.suggestedFor, label), key=str)
        for wording, language in _labels(graph, label, XL.literalForm):
            titled = [
                one
                for one in issues
                if fold(wording) in map(fold, _in("", _labels(graph, one, DCTERMS.title)))
            ]
            said = [text for one in titled or issues for text in _labels(graph, one, DCTERMS.description)]
            is_advised = any(phrase.startswith(f"{fold(wording)} ") for phrase in advised)
            yield Term(
                wording,
                language,
                "\n\n".join(_in(language, said)),
                _in(language, [text for one in suggestions for text in _labels(graph, one, RDF.value)]),
                _in(language, [text for one in suggestions for text in _labels(graph, one, *advising)]),
                # "Inuit" is only mentioned under "Aboriginal", and "Inuit peoples" is advised for "Eskimo".
                not_in=[EVERYWHERE] if is_advised and not titled else [],
            )


def _concepts(graph: Graph) -> Iterator[Term]:
    """Each concept is a contentious term. Its other labels are variants, and its successors are advised."""
    preferred = SKOS.prefLabel, XL.prefLabel
    successors = set(graph.objects(None, DCTERMS.isReplacedBy))
    for concept in sorted(set(graph.subjects(RDF.type, SKOS.Concept)) - successors, key=str):
        notes = _labels(graph, concept, SKOS.definition, SKOS.scopeNote, SKOS.note, DCTERMS.description)
        others = _labels(graph, concept, SKOS.altLabel, XL.altLabel, SKOS.hiddenLabel, XL.hiddenLabel)
        following = graph.objects(concept, DCTERMS.isReplacedBy)
        advised = [label for one in following for label in _labels(graph, one, *preferred)]
        for wording, language in _labels(graph, concept, *preferred):
            variants = [text for text, tag in others if tag in (language, "")]
            explanation = "\n\n".join(_in(language, notes))
            yield Term(wording, language, explanation, (), _in(language, advised), variants)


def _credit(graph: Graph) -> str:
    said = (
        one
        for link in (DCTERMS.rightsHolder, DCTERMS.license)
        for one in sorted(graph.objects(None, link), key=str)
    )
    return ", ".join(_once(map(_text, said))[:4])


def _parts(header: Sequence[str]) -> list[str]:
    return [_PART_OF.get(fold(name).replace("_", " ").replace("(s)", "s"), "") for name in header]


def _table(path: Path) -> Iterator[Term]:
    _, ((_, header), *rows) = read_rows(path, lambda header: len({*_parts(header)} - {""}))
    if "wording" not in (parts := _parts(header)):
        raise Refused(
            Message(
                "The first row must name a column “term”. The others may be “explanation”, “alternatives”, "
                "“advice”, “variants” and “language”."
            )
        )
    for line, cells in rows:
        row: defaultdict[str, list[str]] = defaultdict(list)
        for part, cell in zip(parts, cells, strict=False):
            row[part] += [cell] if cell.strip() else []
        if not row["wording"]:
            if any(row[part] for part in _COLUMNS):
                raise Refused(Message("Line %(line)s has no term.", line=str(line)))
            continue
        written = _text("".join(row["language"][:1]))
        if (language := language_code(written) if written else "") is None:
            raise Refused(
                Message("Line %(line)s: “%(text)s” is no language.", line=str(line), text=written[:40])
            )
        wording, *variants = _listed(row["wording"]) or [row["wording"][0]]
        yield Term(
            wording,
            language,
            _text(" ".join(row["explanation"])),
            _once(map(_text, row["advice"])),
            _listed(row["alternatives"]),
            variants + _listed(row["variants"]),
        )


def _listed(cells: Iterable[str]) -> list[str]:
    return _once(_text(part) for cell in cells for part in re.split(r"[;|\n]", cell))
