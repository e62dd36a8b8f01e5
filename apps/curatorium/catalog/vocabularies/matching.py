"""Which concept a value means. A match is clear where one alone accounts for all of it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vocabularies import services
from curatorium.catalog.vocabularies.keys import plain, unqualified, uri_key
from curatorium.catalog.vocabularies.models import Concept, Key, Vocabulary
from curatorium.catalog.vocabularies.namesakes import chosen_by, records_of
from curatorium.catalog.vocabularies.queries import (
    ancestors,
    broader_terms,
    by_key,
    standing,
    vocabularies_of,
)
from curatorium.catalog.vocabularies.spelling import Near, are_different_places, is_misspelling, labels_of
from curatorium.catalog.vocabularies.surroundings import Surroundings
from curatorium.catalog.vocabularies.wordings import parts_of, phrases_in, variants
from curatorium.core.batches import batches
from curatorium.core.translation import Message
from curatorium.terms.doubt import is_undecided
from curatorium.terms.text import storable

MOST_CANDIDATES = 10
_AT_ONCE = 500
_LONGEST_VALUE = 600
WITHHELD = Message("Not looked up outside, as only withheld objects have it.")


@dataclass(frozen=True)
class Candidate:
    concept: Concept
    broader: str  # what tells it from its namesakes, such as "Andalusia, Spain"
    score: float  # from 0 to 1. It orders one value's candidates, and is no probability.


@dataclass
class Match:
    concept: Concept | None = None  # only where one clearly fits
    candidates: list[Candidate] = field(default_factory=list)  # best first, the clear one among them
    failure: str = ""  # why a service gave no answer, which is not the same as no match


@dataclass
class _Named:
    """What one name, or one part of a value, may stand for."""

    meant: list[Concept] = field(default_factory=list)  # it is one of these, if any
    scores: dict[Concept, float] = field(default_factory=dict)  # with those that only resemble it
    is_exact: bool = False
    halves: list[str] = field(default_factory=list)  # two names with no comma between: "Córdoba Spain"

    def add(self, concepts: Iterable[Concept], score: float, meant: bool = False) -> None:
        for one in concepts:
            self.scores[one] = max(self.scores.get(one, 0), score)
            if meant and one not in self.meant:
                self.meant.append(one)


def match(
    field: str,
    texts: Iterable[str],
    *,
    objects: QuerySet[Object] | None = None,
    outside: bool = False,
) -> dict[str, Match]:
    """A match for every text.

    Namesakes are told apart by the records among `objects` that hold the text. Services are asked only
    with `outside`, and never about a text that only withheld `objects` hold. Without `objects`, the caller
    answers for that.
    """
    found = {text: Match() for text in texts}
    if vocabularies := [one for one in vocabularies_of(field) if outside or not one.service]:
        matcher = _Matcher(field, vocabularies, objects)
        for batch in batches((text for text in found if 0 < len(text.strip()) <= _LONGEST_VALUE), _AT_ONCE):
            found |= matcher.match(batch)
    return found


@dataclass
class _Matcher:
    field: str
    vocabularies: list[Vocabulary]
    objects: QuerySet[Object] | None

    def __post_init__(self) -> None:
        self.kind = field_kind(self.field)
        self.files = [one for one in self.vocabularies if not one.service]

    def match(self, texts: list[str]) -> dict[str, Match]:
        """A service is asked only about what the files leave unclear."""
        found = (
            self._decide(texts, self._in_files(texts)) if self.files else {text: Match() for text in texts}
        )
        for service in (one for one in self.vocabularies if one.service):
            unclear = [text for text in texts if not found[text].concept]
            sendable = self._sendable(unclear)
            named, failures = self._in_service(service, sendable)
            failures |= dict.fromkeys(set(unclear) - set(sendable), WITHHELD)
            for text, answer in self._decide([one for one in sendable if one not in failures], named).items():
                earlier = found[text].candidates
                if not any(one.score == 1 for one in earlier):  # or they are namesakes that it has not seen
                    found[text].concept = answer.concept
                found[text].candidates = (
                    answer.candidates + earlier if found[text].concept else earlier + answer.candidates
                )
            for text, failure in failures.items():
                found[text].failure = failure
        for one in found.values():
            one.failure = "" if one.concept else one.failure
        return found

    def _in_files(self, texts: list[str]) -> dict[str, _Named]:
        named = self._names(texts)
        parts = {
            part
            for text in texts
            if not named[text].is_exact
            for part in named[text].halves or parts_of(text)
        }
        return self._names(parts - set(texts)) | named

    def _by_name(self, keys: Iterable[str]) -> dict[str, list[Concept]]:
        found = by_key(self.files, Key.NAME, (key.encode() for key in keys))
        return defaultdict(list, {key.decode(): standing(concepts) for key, concepts in found.items()})

    def _names(self, texts: Iterable[str]) -> dict[str, _Named]:
        keys, named = {text: plain(text) for text in texts}, defaultdict[str, _Named](_Named)
        others = {text: set(variants(text, self.kind)) - {""} for text in keys}
        known = self._by_name({*keys.values(), *(key for some in others.values() for key in some)})
        for text, key in keys.items():
            named[text].add(known[key], 1, meant=True)
            named[text].add(
                (one for other in sorted(others[text]) for one in known[other]), 0.95, meant=not known[key]
            )
            named[text].is_exact = bool(named[text].meant)

        unknown = {text: key for text, key in keys.items() if not named[text].meant}
        labels = [labels_of(one) for one in self.files] if unknown else []
        near = {
            text: sorted(one for some in labels for one in some.near(key)) for text, key in unknown.items()
        }
        loose = {
            text: [*phrases_in(text), *(one for some in labels for one in some.continuing(key))]
            for text, key in unknown.items()
        }
        known = self._by_name({one.key for some in near.values() for one in some}.union(*loose.values()))
        for text, key in unknown.items():
            named[text].meant = _misspelt(text, near[text], known)
            for one in near[text]:
                if named[text].meant or not are_different_places(key, one.key):
                    named[text].add(known[one.key], 0.9 * (1 - one.slips / max(len(key), len(one.key))))
            for other in loose[text]:
                named[text].add(
                    known[other], 0.3 + 0.4 * min(len(key), len(other)) / max(len(key), len(other))
                )
            cuts = (
                [key[:at], key[at + 1 :]]
                for at in range(len(key))
                if key[at] == " " and parts_of(text) == [text]
            )
            named[text].halves = next((two for two in cuts if known[two[0]] and known[two[1]]), [])
        return named

    def _sendable(self, texts: list[str]) -> list[str]:
        if self.objects is None:
            return texts
        shown = self._claims(texts).filter(object__withheld=False).values_list("wording", flat=True)
        return list(filter(set(shown.distinct()).__contains__, texts))

    def _claims(self, texts: Iterable[str]) -> QuerySet[Claim]:
        assert self.objects is not None
        claims = Claim.objects.filter(field=self.field, current=True, wording__in=[*map(storable, texts)])
        return claims.filter(object__in=self.objects.order_by().values("pk")).order_by()

    def _in_service(self, service: Vocabulary, texts: list[str]) -> tuple[dict[str, _Named], dict[str, str]]:
        """ "Córdoba, Spain" is asked whole, and as "Córdoba", since few services read the rest."""
        heads = {text: (parts_of(text) or [text])[0] for text in texts}
        answers = services.look_up(service, [*texts, *heads.values()])
        named = defaultdict[str, _Named](_Named)
        for text, answer in answers.items():
            keys = {plain(text), *variants(text, self.kind)}
            alike = [
                one for one in answer.concepts if keys & {plain(one.label), plain(unqualified(one.label)[0])}
            ]
            for at, one in enumerate(answer.concepts):
                named[text].add([one], 0.7 - at / 100)
            # It knows synonyms that its answer does not show, but it calls one of two namesakes certain too.
            certain = {plain(unqualified(one.label)[0]) for one in answer.certain}
            meant = [*alike, *(one for one in answer.concepts if plain(unqualified(one.label)[0]) in certain)]
            named[text].add(meant if alike or heads.get(text, text) == text else [], 0.95, meant=True)
            named[text].is_exact = bool(alike)
        failures = {text: answers[text].failure or answers[heads[text]].failure for text in texts}
        return named, {text: failure for text, failure in failures.items() if failure}

    def _decide(self, texts: list[str], named: dict[str, _Named]) -> dict[str, Match]:
        known = {one.pk: one for one in self.vocabularies}
        parts = {text: [] if named[text].is_exact else named[text].halves or parts_of(text) for text in texts}
        placed = {
            one for text in texts for part in parts[text] if parts[text][1:] for one in named[part].meant
        }
        placed |= {one for text in texts if named[text].meant[1:] for one in named[text].meant}
        for one in placed:
            one.vocabulary = known[one.vocabulary_id]
        around = {one: Surroundings(one, above) for one, above in ancestors(placed).items()}

        fitting = {text: _one_of_each(self._fitting(text, parts[text], named, around)) for text in texts}
        shared = [text for text in texts if fitting[text][1:]]
        records = records_of(self._claims(shared)) if shared and self.objects is not None else {}
        scores: dict[str, dict[Concept, float]] = {}
        for text in texts:
            scores[text] = {
                one: 0.8 * score for part in parts[text] for one, score in named[part].scores.items()
            }
            scores[text] |= named[text].scores
            scores[text] |= {one: max(scores[text][one], 0.9) for one in fitting[text]}
            if records.get(text):
                chosen = chosen_by(records[text], text, {one: around[one] for one in fitting[text]})
                fitting[text].sort(key=lambda one: -chosen.count(one))
                if chosen[0] and len(set(chosen)) == 1:  # the link will go to all of them
                    del fitting[text][1:]
        shown = {
            text: list(dict.fromkeys([*fitting[text], *sorted(own, key=lambda one: (-own[one], one.pk))]))
            for text, own in scores.items()
        }
        shown = {
            text: some[: max(MOST_CANDIDATES, min(len(fitting[text]), 50))] for text, some in shown.items()
        }
        broader = broader_terms({one for some in shown.values() for one in some})
        return {
            text: Match(
                fitting[text][0]
                if len(fitting[text]) == 1 and not self._is_doubted(text, fitting[text][0], named)
                else None,
                [Candidate(one, broader[one], round(scores[text][one], 3)) for one in shown[text]],
            )
            for text in texts
        }

    def _fitting(
        self, text: str, parts: list[str], named: dict[str, _Named], around: dict[Concept, Surroundings]
    ) -> list[Concept]:
        """Those that one part names, and that every other part says where to find."""
        if len(parts) < 2:
            return list(named[text].meant)

        def accounts_for(concept: Concept, at: int) -> bool:
            place = around[concept]
            is_alone = len(named[parts[at]].meant) == 1
            for other, part in enumerate(parts):
                if other == at or place.holds(part):
                    continue
                if not named[part].is_exact and any(one in place.above for one in named[part].meant):
                    continue
                if is_alone and place.is_known_in(parts[at], part, or_around=self.kind is FieldKind.CULTURE):
                    continue
                # A province between a town and its country, of which the vocabulary knows nothing.
                beyond = parts[other + 1 :] if other > at else parts[:other]
                if named[part].is_exact or not any(place.holds(one, directly=True) for one in beyond):
                    return False
            return True

        found = [one for at, part in enumerate(parts) for one in named[part].meant if accounts_for(one, at)]
        # In "Greek, Attic" the narrower is meant. A town and its province of the same name stay rivals.
        wider = {
            one for other in found for one in around[other].above if plain(one.label) != plain(other.label)
        }
        return [one for one in dict.fromkeys(found) if one not in wider] or list(named[text].meant)

    def _is_doubted(self, text: str, concept: Concept, named: dict[str, _Named]) -> bool:
        """ "Maya (?)" is for a person to link. "German, probably Munich" is surely German."""
        first, *others = parts_of(text) or [text]
        if self.kind is FieldKind.CULTURE and others and "?" not in text and named[first].meant == [concept]:
            text = first
        # "Côte-d'Or" doubts nothing.
        labels = [label for label in concept.synonyms if plain(label) == plain(text)] or [concept.label]
        return is_undecided(text) and (
            "?" in text.replace(labels[0], "") or not any(map(is_undecided, labels))
        )


def _misspelt(text: str, near: list[Near], known: dict[str, list[Concept]]) -> list[Concept]:
    """The concepts of the nearest labels. In a short word, one that is a slip further off is a rival too."""
    near, name = [one for one in near if known[one.key]], plain(unqualified(text)[0])
    if not near or not is_misspelling(plain(text), name, near[0]):
        return []
    reach = near[0].slips + (len(name) < 7)
    return list(dict.fromkeys(concept for one in near if one.slips <= reach for concept in known[one.key]))


def _one_of_each(concepts: list[Concept]) -> list[Concept]:
    """Where two vocabularies say that they hold the same concept, the older one's stands for both."""
    if len({one.vocabulary_id for one in concepts}) < 2:
        return concepts
    same = {one: {uri_key(uri) for uri in (one.uri, *one.links)} for one in concepts}
    return [
        one
        for one in concepts
        if not any(other.vocabulary_id < one.vocabulary_id and same[one] & same[other] for other in concepts)
    ]
