"""A training set's description in MLCommons Croissant 1.0."""

import json
from collections.abc import Mapping
from typing import Any

from curatorium.datasets.writers.contents import CREDITS, CREDITS_COLUMNS, PROVENANCE, Contents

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
    columns = {"id": "The row's name.", **PROVENANCE}
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": contents.name,
        "description": " ".join([contents.layout.purpose, *(f"{a}: {b}." for a, b in contents.recipe.terms)]),
        "license": [name or "Not recorded" for name in contents.licences],
        "inLanguage": sorted(contents.summary["by"]["language"]),
        "distribution": distribution,
        "recordSet": [
            *(
                _records(name.removeprefix("data/").partition(".")[0], name, columns, contents)
                for name in files
            ),
            _records("credits", CREDITS, CREDITS_COLUMNS, contents),
        ],
    }
    if (snapshot := contents.snapshot) and snapshot.taken:
        day = snapshot.taken.date().isoformat()
        document |= {
            "version": "1.0.0",  # a snapshot has no other
            "datePublished": day,
            "citeAs": f"{contents.name}. Curatorium snapshot {snapshot.digest}, {day}.",
        }
    return json.dumps(document, indent=1) + "\n"


def _file(name: str, sha256: str) -> dict[str, Any]:
    about = {"contentUrl": name, "encodingFormat": _MEDIA[name.rpartition(".")[2]], "sha256": sha256}
    return {"@type": "cr:FileObject", "@id": name, "name": name, **about}


def _records(name: str, file: str, columns: Mapping[str, str], contents: Contents) -> dict[str, Any]:
    def field(column: str, description: str) -> dict[str, Any]:
        extract = {"jsonPath": f"$[*].{column}"} if file.endswith(".json") else {"column": column}
        return {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "description": description,
            "dataType": "sc:Integer" if column == "reviewers" else "sc:Text",
            "source": {"fileObject": {"@id": file}, "extract": extract},
        }

    fields = [field(*column) for column in columns.items()]
    if file != CREDITS:
        talks = (
            ["prompt", "chosen", "rejected"] if contents.layout.is_preferences else ["prompt", "completion"]
        )
        parts = ("role", "content") if contents.layout.is_parquet else ("from", "value")
        fields += [
            _messages(field(talk, "The turns of a conversation."), parts)
            for talk in (talks if contents.layout.is_parquet else ["conversations"])
        ]
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _messages(field: dict[str, Any], parts: tuple[str, str]) -> dict[str, Any]:
    source, kind = field.pop("source"), field.pop("dataType")
    inner = [
        {
            "@type": "cr:Field",
            "@id": f"{field['@id']}/{part}",
            "name": part,
            "dataType": kind,
            "source": source | {"transform": {"jsonPath": part}},
        }
        for part in parts
    ]
    return field | {"repeated": True, "subField": inner}
