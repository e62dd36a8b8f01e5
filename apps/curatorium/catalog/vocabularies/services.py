"""A client for the Reconciliation API 0.2. Only a value's own words are sent, never its record."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.utils import timezone

from curatorium.catalog.vocabularies.authorities import known_authority
from curatorium.catalog.vocabularies.keys import uri_key
from curatorium.catalog.vocabularies.models import Concept, Key, Lookup, Vocabulary
from curatorium.catalog.vocabularies.readers.reading import LONGEST_LABEL, LONGEST_URI, is_uri, tidy
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.fetching import Fetcher, FetchFailed
from curatorium.core.options import allowed_hosts
from curatorium.core.translation import Message

REMEMBERED_FOR = timedelta(days=30)
CANDIDATES = 10
LONGEST_QUERY = 300
_USUAL_BATCH, _LARGEST_BATCH = 10, 50
_REPLY_BYTES = 8 * 1024**2
_FAILURES_IN_A_ROW = 3


class Offer(NamedTuple):
    name: str
    address: str
    type: str = ""


_GETTY = "https://services.getty.edu/vocab/reconcile/"
OFFERED = {
    "getty-aat": Offer("Getty AAT", _GETTY, "/aat"),
    "getty-tgn": Offer("Getty TGN", _GETTY, "/tgn"),
    "getty-ulan": Offer("Getty ULAN", _GETTY, "/ulan"),
    "wikidata": Offer("Wikidata", "https://wikidata.reconci.link/en/api"),
}


class Answer(NamedTuple):
    concepts: list[Concept] = []  # in the service's order
    certain: list[Concept] = []  # those that it calls a match
    failure: str = ""


def service_of(manifest: Any, address: str) -> dict[str, Any] | None:
    """What we keep of a manifest. None for what is not one."""
    if not isinstance(manifest, dict) or not {"identifierSpace", "versions", "defaultTypes"} & set(manifest):
        return None
    versions = manifest.get("versions", ["0.1"])  # whose queries and results are the same
    if not isinstance(versions, list) or not any(one in ("0.1", "0.2") for one in versions):
        raise Refused(Message("The service does not speak version 0.2 of the Reconciliation API."))
    size = manifest.get("batchSize")
    suggest = _text(manifest, "suggest", "entity", "service_path")
    return {
        "address": address,
        "name": _text(manifest, "name"),
        "space": _text(manifest, "identifierSpace"),
        "view": _text(manifest, "view", "url"),
        "suggest": suggest and (_text(manifest, "suggest", "entity", "service_url") or address) + suggest,
        "batch": min(size, _LARGEST_BATCH) if type(size) is int and size > 0 else _USUAL_BATCH,
    }


def _text(node: Any, *path: str) -> str:
    for step in path:
        node = node.get(step) if isinstance(node, dict) else None
    return tidy(str(node))[:LONGEST_LABEL] if type(node) in (str, int) else ""


def uri_of(service: dict[str, Any], name: str) -> str:
    """An entity's id is often no URI by itself."""
    if is_uri(name):
        return known_authority(name) or name
    space, page = service["space"], service["view"].replace("{{id}}", name).replace("${id}", name)
    if space.endswith(("/", "#", "=", ":")):
        uri = space + name
    else:
        uri = page if page != service["view"] else f"{(space or service['address']).rstrip('/')}/{name}"
    return known_authority(uri) or uri.replace(" ", "%20")


def query_batch(service: dict[str, Any], texts: Sequence[str]) -> dict[str, dict[str, Any]]:
    shared = {"limit": CANDIDATES} | ({"type": service["type"]} if service.get("type") else {})
    return {f"q{at}": {"query": text, **shared} for at, text in enumerate(texts)}


@lru_cache(maxsize=8)
def _fetcher(hosts: tuple[str, ...], seconds: float) -> Fetcher:
    """Kept, since it remembers each host's pace."""
    return Fetcher(hosts, seconds=seconds, requests_per_second=10)


def _reply(service: dict[str, Any], address: str, form: dict[str, str] | None, seconds: float) -> Any:
    fetcher = _fetcher((*allowed_hosts(), *service.get("allowed", ())), seconds)
    try:
        return json.loads(fetcher.get(address, _REPLY_BYTES, form))
    except (ValueError, RecursionError):
        return None


def _results(service: dict[str, Any], reply: Any) -> list[dict[str, Any]] | None:
    """None where it is not as the protocol has it, which must not pass for an empty list."""
    if not isinstance(found := reply.get("result") if isinstance(reply, dict) else None, list):
        return None
    if not all(_text(one, "id") and _text(one, "name") for one in found):
        return None
    results = (
        {
            "uri": uri_of(service, _text(one, "id")),
            "name": _text(one, "name"),
            "description": _text(one, "description"),
            "match": one.get("match") is True,
        }
        for one in found[:CANDIDATES]
    )
    return [one for one in results if len(str(one["uri"]).encode()) <= LONGEST_URI]


def _failed(vocabulary: Vocabulary, why: str = "") -> Answer:
    why = why or Message("Its reply is not that of a reconciliation service.")
    return Answer(failure=Message("The look-up in %(service)s failed. %(why)s", service=vocabulary, why=why))


def look_up(vocabulary: Vocabulary, texts: Iterable[str], seconds: float = 60) -> dict[str, Answer]:
    """An answer for every text. A failure is not remembered, so asking again tries again."""
    service, asked = vocabulary.service, {text: tidy(text)[:LONGEST_QUERY] for text in texts}
    found = _remembered(vocabulary, "query", asked.values())
    found[""] = []
    failures: dict[str, Answer] = {}
    in_a_row: list[Answer] = []
    for batch in batches(dict.fromkeys(one for one in asked.values() if one not in found), service["batch"]):
        if len(in_a_row) >= _FAILURES_IN_A_ROW:  # or each of a thousand batches would wait its time
            failures |= dict.fromkeys(batch, in_a_row[-1])
            continue
        queries, failure = query_batch(service, batch), _failed(vocabulary)
        try:
            reply = _reply(service, service["address"], {"queries": json.dumps(queries)}, seconds)
        except FetchFailed as error:
            reply, failure = None, _failed(vocabulary, str(error))
        given = (_results(service, reply.get(key)) if isinstance(reply, dict) else None for key in queries)
        fresh = {text: results for text, results in zip(batch, given, strict=True) if results is not None}
        _remember(vocabulary, "query", fresh)
        found |= fresh
        failures |= {text: failure for text in batch if text not in fresh}
        in_a_row = [] if fresh else [*in_a_row, failure]
    answers = _answers(vocabulary, found) | failures
    return {text: answers[query] for text, query in asked.items()}


def complete(vocabulary: Vocabulary, typed: str, seconds: float = 5) -> Answer:
    """For a word that is still being typed, where the service has an address for that."""
    service, prefix = vocabulary.service, tidy(typed)[:LONGEST_QUERY]
    if not service["suggest"]:
        return look_up(vocabulary, [typed], seconds)[typed]
    if not (found := _remembered(vocabulary, "prefix", [prefix])):
        address = (
            f"{service['suggest']}{'&' if '?' in service['suggest'] else '?'}{urlencode({'prefix': prefix})}"
        )
        try:
            results = _results(service, _reply(service, address, None, seconds))
        except FetchFailed as error:
            return _failed(vocabulary, str(error))
        if results is None:
            return _failed(vocabulary)
        _remember(vocabulary, "prefix", found := {prefix: results})
    return _answers(vocabulary, found)[prefix]


def _digest(vocabulary: Vocabulary, kind: str, text: str) -> str:
    return hashlib.blake2b(json.dumps([vocabulary.edition, kind, text]).encode(), digest_size=16).hexdigest()


def _remembered(vocabulary: Vocabulary, kind: str, texts: Iterable[str]) -> dict[str, list[dict[str, Any]]]:
    named = {_digest(vocabulary, kind, text): text for text in texts}
    kept = Lookup.objects.filter(vocabulary=vocabulary, created__gt=timezone.now() - REMEMBERED_FOR)
    return {
        named[digest]: results
        for batch in batches(named, 900)
        for digest, results in kept.filter(digest__in=batch).values_list("digest", "results")
    }


def _remember(vocabulary: Vocabulary, kind: str, found: dict[str, list[dict[str, Any]]]) -> None:
    Lookup.objects.bulk_create(
        [
            Lookup(vocabulary=vocabulary, digest=_digest(vocabulary, kind, text), results=results)
            for text, results in found.items()
        ],
        update_conflicts=True,
        update_fields=["results", "created"],
        unique_fields=["vocabulary", "digest"],
    )


def _answers(vocabulary: Vocabulary, found: dict[str, list[dict[str, Any]]]) -> dict[str, Answer]:
    """Entities are kept as concepts, and found by URI alone: by name, one would hide its unseen namesakes."""
    results = {one["uri"]: one for some in found.values() for one in some}
    concepts: dict[str, Concept] = {}
    for batch in batches(results, 900):
        held = vocabulary.concepts.filter(uri__in=batch)
        if new := set(batch) - set(held.values_list("uri", flat=True)):
            Concept.objects.bulk_create(
                [
                    Concept(
                        vocabulary=vocabulary,
                        uri=uri,
                        label=results[uri]["name"],
                        preferred=[[results[uri]["name"], ""]],
                        note=results[uri]["description"],
                    )
                    for uri in sorted(new)
                ],
                ignore_conflicts=True,
            )
        if keyless := list(held.filter(keys=None)):
            Key.objects.bulk_create(
                Key(vocabulary=vocabulary, concept=one, kind=Key.URI, key=uri_key(one.uri)) for one in keyless
            )
        concepts |= {one.uri: one for one in held}
    for uri, concept in concepts.items():
        if not concept.note and results[uri]["description"]:  # which a suggestion may have lacked
            concept.note = results[uri]["description"]
            concept.save(update_fields=["note"])
    return {
        text: Answer(
            list(dict.fromkeys(concepts[one["uri"]] for one in some)),
            [concepts[one["uri"]] for one in some if one["match"]],
        )
        for text, some in found.items()
    }
