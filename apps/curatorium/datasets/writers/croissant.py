"""A training set's description in MLCommons Croissant 1.0."""

import json
from collections.abc import Mapping
from typing import Any

from curatorium.datasets.writers.contents import CREDITS, CREDITS_COLUMNS, PROVENANCE, Contents

Node = dict[str, Any]
_TERMS = (
    "citeAs", "column", "equivalentProperty", "extract", "field", "fileObject", "fileProperty", "fileSet",
    "format", "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet",
    "references", "regex", "repeated", "replace", "samplingRate", "separator", "source", "subField",
    "transform",
)  # fmt: skip
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}
_ROW = {"id": "The row's name.", **PROVENANCE}
_MEDIA = {"parquet": "application/x-parquet", "json": "application/json", "csv": "text/csv"}


def croissant(contents: Contents) -> str:
    files = [name for names in contents.files.values() for name in names]
    distribution = [_file(name, contents.checksums[name]) for name in [*files, CREDITS]]
    if not contents.layout.is_parquet:
        images = {
            "@id": "images",
            "name": "images",
            "encodingFormat": "image/jpeg",
            "includes": "images/*.jpg",
        }
        distribution.append({"@type": "cr:FileSet", **images})
    layout = contents.layout
    rows = [
        _parquet_rows(one, layout.is_preferences) if layout.is_parquet else _json_rows(one) for one in files
    ]
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": contents.name,
        "description": " ".join([contents.layout.purpose, *(f"{a}: {b}." for a, b in contents.recipe.terms)]),
        "license": [name or "Not recorded" for name in contents.licences],
        "inLanguage": sorted(contents.summary["by"]["language"]),
        "distribution": distribution,
        "recordSet": [*rows, _records("credits", _columns("credits", CREDITS, CREDITS_COLUMNS))],
    }
    if (snapshot := contents.snapshot) and snapshot.taken:
        day = snapshot.taken.date().isoformat()
        document |= {
            "version": "1.0.0",  # a snapshot has no other
            "datePublished": day,
            "citeAs": f"{contents.name}. Curatorium snapshot {snapshot.digest}, {day}.",
        }
    return json.dumps(document, indent=1) + "\n"


def _file(name: str, sha256: str) -> Node:
    about = {"contentUrl": name, "encodingFormat": _MEDIA[name.rpartition(".")[2]], "sha256": sha256}
    return {"@type": "cr:FileObject", "@id": name, "name": name, **about}


def _records(name: str, fields: list[Node]) -> Node:
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _field(within: str, name: str, source: Node, description: str = "") -> Node:
    kind = {"reviewers": "sc:Integer", "images": "sc:ImageObject"}.get(name, "sc:Text")
    field = {"@type": "cr:Field", "@id": f"{within}/{name}", "name": name, "dataType": kind, "source": source}
    return field | ({"description": description} if description else {})


def _source(file: str, pick: str = "", **extract: str) -> Node:
    transform = {"transform": {"jsonPath": pick}} if pick else {}
    return {"fileObject": {"@id": file}, "extract": extract, **transform}


def _columns(name: str, file: str, columns: Mapping[str, str]) -> list[Node]:
    return [_field(name, column, _source(file, column=column), text) for column, text in columns.items()]


def _json_rows(file: str) -> Node:
    name = file.removesuffix(".json")
    paths = {column: (f"$[*].{column}", text) for column, text in _ROW.items()} | {
        "question": ("$[*].conversations[0].value", "The first turn. A few conversations go on."),
        "answer": ("$[*].conversations[1].value", "The second turn."),
    }
    fields = [_field(name, key, _source(file, jsonPath=path), text) for key, (path, text) in paths.items()]
    image = _field(name, "image", _source(file, "image", jsonPath="$[*]"), "Its path, if the row has one.")
    return _records(name, [*fields, image])


def _parquet_rows(file: str, is_preferences: bool) -> Node:
    name = file.removeprefix("data/").removesuffix(".parquet")
    talks = ("prompt", "chosen", "rejected") if is_preferences else ("prompt", "completion")
    conversations = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{talk}",
            "name": talk,
            "repeated": True,
            "subField": [
                _field(f"{name}/{talk}", part, _source(file, part, column=talk))
                for part in ("role", "content")
            ],
        }
        for talk in talks
    ]
    images = _field(name, "images", _source(file, "bytes", column="images")) | {"repeated": True}
    return _records(name, [*_columns(name, file, _ROW), images, *conversations])
