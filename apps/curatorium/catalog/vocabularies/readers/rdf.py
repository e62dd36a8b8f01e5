"""Parsing RDF, with nothing fetched from elsewhere. The syntax is told by the content."""

import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.parsers import expat
from xml.sax import SAXParseException

from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.terms.encodings import BAD_BYTES, open_text, unicode_encoding

if TYPE_CHECKING:
    from rdflib import Graph

RELATIVE = "http://relative.invalid/"  # the base of a file that declares none, in place of its path
_LONGEST_ENTITY = 300
_COMMENTS = re.compile(r"(?:\s*+(?:#.*)?+\n)*+\s*+")
_OPENINGS = {
    "RDF/XML": re.compile(r"<(?:[?!]|[\w.-]+(?::[\w.-]+)?\s)"),
    "JSON-LD": re.compile(r"\{|\[\s*[{\]]"),
    "N-Triples": re.compile(r"(?:<[^\s>]*>|_:\S+)\s*<[^\s>]*>\s*[<\"_].*\.\s*(?:\n|$)"),
    "Turtle": re.compile(r"(?i:@prefix|@base|prefix\s+[\w.-]*:|base\s+<)|<\w+:[^\s>]*>\s+(?:a\s|<\w+:)"),
}

logging.getLogger("rdflib").setLevel(logging.ERROR)  # it logs a traceback for every misspelt date


def syntax_of(path: Path) -> str:
    """Empty for what is not RDF."""
    with open_text(path, unicode_encoding(path)) as file:
        opening = _COMMENTS.sub("", file.read(256 * 1024).replace("\r", "\n"), count=1)
    return next((name for name, pattern in _OPENINGS.items() if pattern.match(opening)), "")


def read_graph(path: Path, into: "Graph | None" = None) -> "Graph":
    """Turtle, RDF/XML, N-Triples or JSON-LD. What cannot be read is refused, with its place."""
    from rdflib import Graph  # slow to import

    graph, syntax = Graph() if into is None else into, syntax_of(path) or "Turtle"
    try:
        if syntax == "RDF/XML":
            _parse_xml(path, graph)
        elif syntax == "JSON-LD":
            _parse_json(path, graph)
        else:
            _parse_turtle(path, graph, is_lines=syntax == "N-Triples")
    except (Refused, OSError, MemoryError):
        raise
    except Exception as error:  # rdflib's parsers raise every kind
        raise _unreadable(syntax, error) from error
    return graph


def _unreadable(syntax: str, error: Exception) -> Refused:
    from rdflib.plugins.parsers.notation3 import BadSyntax

    if isinstance(error, BadSyntax):
        line, why = error.lines + 1, error._why
    elif isinstance(error, SAXParseException):
        line, why = error.getLineNumber() or 1, error.getMessage()
    elif isinstance(error, json.JSONDecodeError):
        line, why = error.lineno, error.msg
    else:
        is_cut = syntax == "Turtle" and isinstance(error, IndexError | AssertionError)
        why = Message("it ends in the middle of a statement") if is_cut else str(error)[:200]
        return Refused(Message("The file cannot be read as %(syntax)s: %(why)s.", syntax=syntax, why=why))
    return Refused(
        Message(
            "Line %(line)s cannot be read as %(syntax)s: %(why)s.",
            line=str(line),
            syntax=syntax,
            why=why[:200],
        )
    )


def _text_of(path: Path) -> str:
    with open_text(path, unicode_encoding(path)) as file:
        text = file.read().replace("\r\n", "\n").replace("\r", "\n")
    if (at := text.find(BAD_BYTES)) >= 0:
        line = str(text.count("\n", 0, at) + 1)
        raise Refused(Message("Line %(line)s is not UTF-8. Save the file as UTF-8.", line=line))
    return text


def _parse_turtle(path: Path, graph: "Graph", is_lines: bool) -> None:
    from rdflib.exceptions import ParserError

    if is_lines:  # which has a quicker parser. What that gives up on may still be Turtle.
        with suppress(ParserError, ValueError), path.open("rb") as file:
            graph.parse(file, format="nt")
            return
    graph.parse(data=_text_of(path), format="turtle", publicID=RELATIVE)


class _PrologRead(Exception):
    pass


def _parse_xml(path: Path, graph: "Graph") -> None:
    """Editors abbreviate namespaces by entities, so those pass. One that nests or names a file does not."""

    def check(name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        if is_parameter or value is None or len(value) > _LONGEST_ENTITY or "&" in value or "<" in value:
            raise Refused(
                Message(
                    "The XML entity “%(name)s” is more than an abbreviation, so it is refused.", name=name
                )
            )

    def stop(*_: Any) -> None:
        raise _PrologRead

    prolog = expat.ParserCreate()
    prolog.EntityDeclHandler, prolog.StartElementHandler = check, stop
    with path.open("rb") as file:
        with suppress(_PrologRead, expat.ExpatError):  # rdflib meets the same error, and gives its line
            prolog.ParseFile(file)
        file.seek(0)
        graph.parse(file, format="xml", publicID=RELATIVE)


def _parse_json(path: Path, graph: "Graph") -> None:
    from rdflib.plugins.parsers.jsonld import to_rdf

    def check(context: Any) -> None:
        if isinstance(context, str):
            raise Refused(
                Message(
                    "The file's context is kept at “%(address)s”, which is not fetched. "
                    "Export it as Turtle or RDF/XML, or with its context inside it.",
                    address=context[:200],
                )
            )
        for part in context if isinstance(context, list) else ():
            check(part)

    def self_contained(node: dict[str, Any]) -> dict[str, Any]:
        check([node.get("@context"), node.get("@import")])
        return node

    graph.context_aware = False  # or named graphs would be kept apart
    to_rdf(json.loads(_text_of(path), object_hook=self_contained), graph, base=RELATIVE, version=1.1)
