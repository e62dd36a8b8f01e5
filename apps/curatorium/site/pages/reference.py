"""The API's reference, drawn from its OpenAPI schema on the server, so that it needs no script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, resolve
from django.utils.html import format_html, format_html_join
from django.utils.translation import get_language
from drf_spectacular.generators import SchemaGenerator

from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import GRANTS, Permission
from curatorium.core.api import permission_for
from curatorium.core.translation import Message, either, translated

Schema = dict[str, Any]
_WORDS = {
    "string": Message("text"),
    "integer": Message("whole number"),
    "boolean": Message("true or false"),
    "object": Message("object"),
    "number": Message("number"),
    "date-time": Message("date and time"),
    "binary": Message("a file"),
}
_LIMITS = {
    "minimum": Message("at least %(limit)s", limit="{}"),
    "maximum": Message("at most %(limit)s", limit="{}"),
    "maxLength": Message("up to %(limit)s characters", limit="{}"),
}


@dataclass(frozen=True)
class Entry:
    """A parameter, or a field of a record."""

    name: str
    kind: str
    note: str
    is_required: bool


def _kind(schema: Schema, records: dict[str, Schema]) -> str:
    if name := schema.get("$ref", "").rpartition("/")[2]:
        kind = format_html('<a href="#record-{0}" translate="no">{0}</a>', name)
    elif parts := schema.get("allOf") or schema.get("oneOf") or schema.get("anyOf"):
        kind = format_html(translated(either(["{}"] * len(parts))), *(_kind(part, records) for part in parts))
    elif "enum" in schema:
        kind = format_html_join(
            ", ", "<code>{}</code>", ([value if value != "" else '""'] for value in schema["enum"])
        )
    elif schema.get("type") == "array":
        kind = format_html(
            translated(Message("list of %(kind)s", kind="{}")), _kind(schema.get("items", {}), records)
        )
    elif inner := schema.get("additionalProperties"):
        kind = format_html(
            translated(Message("%(kind)s by name", kind="{}")),
            _kind(inner if isinstance(inner, dict) else {}, records),
        )
    else:
        words: list[str] = [
            _WORDS.get(schema.get("format", "")) or _WORDS.get(schema.get("type", ""), Message("any JSON"))
        ]
        words += [
            translated(text).format(schema[limit])
            for limit, text in _LIMITS.items()
            if abs(schema.get(limit, 2**31)) < 2**31 - 1
        ]
        kind = format_html("{}", ", ".join(map(translated, words)))
    return (
        format_html(translated(Message("%(kind)s, or null", kind="{}")), kind)
        if schema.get("nullable")
        else kind
    )


def _fields(record: Schema, records: dict[str, Schema]) -> list[Entry]:
    return [
        Entry(name, _kind(field, records), _note(field), name in record.get("required", []))
        for name, field in record.get("properties", {}).items()
    ]


def _note(schema: Schema) -> str:
    return schema.get("description", "")


def _body(message: Schema, records: dict[str, Schema]) -> str:
    return next((_kind(one.get("schema", {}), records) for one in message.get("content", {}).values()), "")


def _operations(schema: Schema, records: dict[str, Schema]) -> Iterator[dict[str, Any]]:
    for address, methods in schema["paths"].items():
        view = vars(resolve(re.sub(r"{\w+}", "1", address)).func)["cls"]
        for method, operation in methods.items():
            permission = permission_for(view, method.upper())
            yield {
                "id": operation["operationId"],
                "topic": operation["tags"][0],
                "method": method.upper(),
                "address": address,
                "description": operation.get("description", ""),
                "roles": [role for role, granted in GRANTS.items() if permission in granted],
                "parameters": [
                    Entry(one["name"], _kind(one["schema"], records), _note(one), one.get("required", False))
                    for one in operation.get("parameters", [])
                ],
                "body": _body(operation.get("requestBody", {}), records),
                "replies": [
                    (status, _body(reply, records), reply.get("description", ""))
                    for status, reply in operation["responses"].items()
                    if status != "4XX"
                ],
            }


@cache
def _contents(language: str) -> dict[str, Any]:
    """Kept for each language, in which the types are worded."""
    schema = SchemaGenerator().get_schema(public=True)
    records = schema["components"]["schemas"]
    return {
        "operations": sorted(_operations(schema, records), key=lambda operation: operation["topic"]),
        "records": {name: _fields(one, records) for name, one in records.items()},
    }


@requires(Permission.VIEW)
def reference(request: SignedIn) -> HttpResponse:
    return render(request, "site/reference.html", _contents(get_language()))


urlpatterns = [path("api/v1/", reference, name="api_reference")]
