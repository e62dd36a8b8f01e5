"""Which values still lack an identifier, and the links that a person can choose for them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.core import signing
from rapidfuzz.distance import OSA

from curatorium.catalog.models import Collection
from curatorium.catalog.vocabularies.keys import plain, unqualified
from curatorium.catalog.vocabularies.matching import WITHHELD, Candidate, Match, match
from curatorium.catalog.vocabularies.models import Concept
from curatorium.catalog.vocabularies.queries import vocabularies_of
from curatorium.catalog.vocabularies.suggestions import suggest
from curatorium.catalog.vocabularies.thesaurus import unless_contentious
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review import decision_core
from curatorium.review.models import Replacement
from curatorium.review.rewording import Rewording
from curatorium.review.values.actions import start_replacement, under_way
from curatorium.review.values.queries import Value, claims_in, values_among

_DOUBT = re.compile("[?？؟]")


class Waiting(NamedTuple):
    undecided: list[Value]
    unmatched: list[Value]  # of which a person has said that no concept fits


def waiting_values(collection: Collection, field: str) -> Waiting:
    """The commonest first. Each counts only its objects without an identifier."""
    passed = decision_core.standing(Replacement).filter(
        collection=collection, field=field, kind=Replacement.Kind.NO_MATCH
    )
    unmatched = {one[0] for rewordings in passed.values_list("rewordings", flat=True) for one in rewordings}
    busy = {old for one in under_way(collection, field) for old, *_ in one.rewordings}
    waiting = Waiting([], [])
    for value in values_among(claims_in(collection, field).filter(authority="")):
        if value.wording not in busy:
            (waiting.unmatched if value.wording in unmatched else waiting.undecided).append(value)
    return waiting


def described(text: str, objects: int, found: Match) -> dict[str, Any]:
    """For the command and the API."""
    if found.failure:
        status = "withheld" if found.failure == WITHHELD else "failed"
    else:
        status = "clear" if found.concept else "unclear" if found.candidates else "none"
    return {
        "value": text,
        "objects": objects,
        "status": status,
        "uri": found.concept and found.concept.uri,
        "label": found.concept and found.concept.label,
        "candidates": [
            {"uri": one.concept.uri, "label": one.concept.label, "broader": one.broader, "score": one.score}
            for one in found.candidates
        ],
        "error": found.failure or None,
    }


def search(collection: Collection, field: str, value: Value, typed: str) -> Match:
    """The concepts that bear these words as a label, and then those that merely start with them."""
    may_be_sent = claims_in(collection, field).filter(wording=value.wording, object__withheld=False).exists()
    found = match(field, [typed], outside=may_be_sent)[typed]
    if not (may_be_sent or found.concept) and any(one.service for one in vocabularies_of(field)):
        found.failure = WITHHELD
    starting = (Candidate(one.concept, one.hint, 0) for one in suggest(vocabularies_of(field), typed))
    named = {one.concept.uri for one in found.candidates}
    return Match(
        None, found.candidates + [one for one in starting if one.concept.uri not in named], found.failure
    )


def preferred_wording(value: str, concept: Concept) -> str:
    """The value itself where it says more than a label does, as "Probably Inuit" and "Cordoba, Spain" do."""
    words = plain(value)
    labels = [*concept.synonyms, *(text for text, _ in concept.hidden)]
    names = {plain(form) for label in labels for form in (label, unqualified(label)[0])}
    is_label = any(
        sorted(name.split()) == sorted(words.split())
        or (name.count(" ") == words.count(" ") and OSA.distance(name, words) <= len(name) // 5)
        for name in names
    )
    return concept.label if is_label and not _DOUBT.search(value) else value


class Offer(NamedTuple):
    """A link as a page shows it. Its token brings back just that, whatever the vocabulary says by then."""

    value: Value
    candidate: Candidate
    wording: str
    token: str


def offer(collection: Collection, field: str, value: Value, candidate: Candidate) -> Offer:
    concept = candidate.concept
    wording = unless_contentious(field, value.wording, preferred_wording(value.wording, concept))
    link = [value.wording, wording, concept.uri, concept.language]
    return Offer(value, candidate, wording, signing.dumps(link, salt=f"link {collection.pk} {field}"))


def link_values(
    user: User,
    collection: Collection,
    field: str,
    tokens: Sequence[str],
    takes_wording: bool,
    request_key: str,
) -> Replacement:
    try:
        links = [signing.loads(token, salt=f"link {collection.pk} {field}") for token in tokens]
    except signing.BadSignature as error:
        raise Refused(Message("That is not a link that this page offered. Load it again.")) from error
    if not links:
        raise Refused(Message("Tick at least one value."))
    rewordings = [
        Rewording(old, new if takes_wording else old, uri, language, is_link=True)
        for old, new, uri, language in links
    ]
    return start_replacement(
        user, collection, field, rewordings, kind=Replacement.Kind.LINK, request_key=request_key
    )


def note_no_match(
    user: User, collection: Collection, field: str, value: str, request_key: str
) -> Replacement:
    unchanged, kind = [Rewording(value, value)], Replacement.Kind.NO_MATCH
    return start_replacement(user, collection, field, unchanged, kind=kind, request_key=request_key)
