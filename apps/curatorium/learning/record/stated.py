"""What an object's title, description and inscription, and the text read in its views, say of its making."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property, partial
from itertools import accumulate, groupby
from typing import NamedTuple

from curatorium.catalog.fields import CREATOR, CULTURE, FIELDS, TITLE
from curatorium.catalog.image_text import TextLine
from curatorium.catalog.vocabularies.thesaurus import thesaurus_of
from curatorium.core.translation import Message
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.inference.facts import GENRES, TOPICS
from curatorium.learning.record.makers import Known, Makers
from curatorium.learning.record.named import named_in
from curatorium.learning.record.wordings import Wordings
from curatorium.learning.scope import Scope
from curatorium.terms.dates import read_dating
from curatorium.terms.makers import Attribution, parse_makers
from curatorium.terms.makers.spelling import is_common_surname, is_given_name
from curatorium.terms.makers.vocabulary import PARTICLES
from curatorium.terms.mentions import Basis, Genre, Mention, Topic, find_mentions, is_personal
from curatorium.terms.places import Kind
from curatorium.terms.text import fold

_STRENGTHS = {
    Basis.STATED: 0.88,
    Basis.SIGNED: 0.85,
    Basis.SIGNATURE: 0.8,
    Basis.DESCRIBED: 0.7,
    Basis.ALONE: 0.62,
    Basis.PASSING: 0.2,
}
# Of a name that the catalogue lacks: if it looks like a person's, and if not.
_OF_A_STRANGER = {
    Basis.STATED: (0.88, 0.85),
    Basis.SIGNED: (0.85, 0.75),
    Basis.SIGNATURE: (0.7, 0.58),
    Basis.DESCRIBED: (0.7, 0.62),
    Basis.ALONE: (0.4, 0.15),
    Basis.PASSING: (0.1, 0),
}
_UNCREDITED = (Basis.SIGNATURE, Basis.ALONE, Basis.PASSING)
_LIKELY = 0.6
_HONORIFIC = re.compile(r"(?i)^(?:mr|mrs|ms|miss|dr|mme|mlle|monsieur|madame|herr|frau)\.? (?=\S+ \S)")
_MOST_MENTIONS = 30  # of one topic, in one object's texts
_LINE = 60  # characters of a quotation that a reason holds


class Said(NamedTuple):
    mention: Mention
    genre: Genre
    evidence: Evidence


def said_of(facts: Facts, topic: Topic) -> list[Said]:
    found = [
        Said(one, genre, Evidence(EvidenceKind.RECORD, text[one.start : one.end], field=name))
        for name, genre in GENRES.items()
        for text in facts.wordings(name)
        for one in find_mentions(text, genre)
        if one.topic is topic
    ]
    for _, in_view in groupby(facts.text_read, lambda line: line.image):
        lines = list(in_view)
        mentions = find_mentions("\n".join(line.text for line in lines), Genre.LABEL)
        found += [Said(one, Genre.LABEL, _on_label(lines, one)) for one in mentions if one.topic is topic]
    return sorted(found, key=lambda one: -_STRENGTHS[one.mention.basis])[:_MOST_MENTIONS]


def _on_label(lines: Sequence[TextLine], mention: Mention) -> Evidence:
    ends = accumulate(len(line.text) + 1 for line in lines)
    quoted = [
        line
        for line, end in zip(lines, ends, strict=True)
        if mention.start < end - 1 and end - 1 - len(line.text) < mention.end
    ]
    left, top, right, bottom = zip(*(line.box for line in quoted), strict=True)
    box = (min(left), min(top), max(right), max(bottom))
    return Evidence(
        EvidenceKind.LABEL, "\n".join(line.text for line in quoted), image=lines[0].image, box=box
    )


class Stated:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._wordings, self._thesaurus = cache(partial(Wordings, scope)), cache(thesaurus_of)

    @cached_property
    def _makers(self) -> Makers:
        return Makers(self._scope)

    def candidates(self, objects: Sequence[Facts], field: str) -> list[list[Candidate]]:
        stated = self._stated(objects, field)
        if thesaurus := self._thesaurus(field):
            for own, named in zip(stated, named_in(thesaurus, objects), strict=True):
                known = thesaurus.preferred(one.value for one in own).values()  # the same words count once
                own += pooled([one for one in named if one.value not in known])
        return stated

    def _stated(self, objects: Sequence[Facts], field: str) -> list[list[Candidate]]:
        if not (topic := TOPICS.get(field)):
            return [[] for _ in objects]
        said = [said_of(facts, topic) for facts in objects]
        if topic is Topic.MAKER and any(said):
            self._makers.read(one.mention.wording for own in said for one in own)
        read = {Topic.MAKER: self._names, Topic.DATE: _dates}.get(topic, partial(self._places, field))
        return [pooled(list(read(facts, own))) for facts, own in zip(objects, said, strict=True)]

    def _names(self, facts: Facts, said: Sequence[Said]) -> Iterator[Candidate]:
        found: list[Candidate] = []
        for one in said:
            best, *namesakes = self._name(facts, one)
            # "By A and B", or "designed by A and made by B", is one answer.
            if found and (one.mention.joined_by or _are_partners(found[-1], best)):
                value = f"{found[-1].value} {one.mention.joined_by or 'and'} {best.value}"
                best = replace(found.pop(), value=value)
            found.append(best)
            yield from namesakes
        yield from _with_a_favourite(found)

    def _name(self, facts: Facts, said: Said) -> list[Candidate]:
        """The likeliest maker, and any others whom the name fits."""
        mention, basis = said.mention, said.mention.basis
        name, people = self._look_up(facts, said)
        strength = _OF_A_STRANGER[basis][not is_personal(name)]
        if people:
            strength = max(strength, _STRENGTHS[basis] + (0.02 if " " in name else -0.05))
        elif not is_personal(name) and not _could_be_a_name(name, basis):
            strength = 0.4 * (basis is Basis.STATED and said.genre is Genre.LABEL)
        elif said.genre is Genre.INSCRIPTION and basis is Basis.ALONE and is_personal(mention.wording):
            strength = 0.58 if name == mention.wording else strength  # nobody signs as "Mrs"
        if basis in _UNCREDITED and any(fold(name) in fold(title) for title in facts.wordings(TITLE.name)):
            strength *= 0.4  # it is the subject's
        if said.genre is Genre.DESCRIPTION and basis in _UNCREDITED:
            strength *= 0.7 if people or basis is Basis.ALONE else 0
        name = _cased(name)
        exact = [one for one in people if one.maker.name == name]
        if exact or (len(people) == 1 and not is_common_surname(name.lower())):
            return [_named(said, (exact or people)[0], strength)]
        others = (_named(said, one, (1 - strength) * strength / len(people)) for one in people[:3])
        return [_candidate(said, _qualified(mention, name), strength), *others]

    def _look_up(self, facts: Facts, said: Said) -> tuple[str, list[Known]]:
        """The name, without any title that has run into it, and whom it could mean."""
        name = _HONORIFIC.sub("", said.mention.wording)
        people = self._makers.named(facts, name)
        if not people and said.genre is Genre.LABEL:
            people = self._makers.named(facts, self._makers.misread(name))
        if people or is_personal(name) or said.mention.basis not in _UNCREDITED:
            return name, people
        words = name.split()
        ends = (" ".join(words[start:]) for start in range(1, len(words) - 1))
        name = next((end for end in ends if is_personal(end) or self._makers.named(facts, end)), name)
        return name, self._makers.named(facts, name)

    def _places(self, field: str, facts: Facts, said: Sequence[Said]) -> Iterator[Candidate]:
        for one in said:
            mention, strength = one.mention, _STRENGTHS[one.mention.basis]
            is_listed = (thesaurus := self._thesaurus(field)) and thesaurus.meaning(mention.wording)
            wording = (
                mention.wording if is_listed else self._wordings(field).for_place(facts, mention.wording)
            )
            if mention.basis is Basis.PASSING and mention.topic is Topic.CULTURE and not mention.place:
                strength = _STRENGTHS[Basis.DESCRIBED] if wording else 0  # "Kuba mask", but not "Large mask"
            elif mention.basis is Basis.ALONE and one.genre is Genre.INSCRIPTION:
                strength /= 2  # as often the place that is shown
            if not wording and mention.place and mention.place.kind is Kind.CULTURE and field == CULTURE.name:
                wording = mention.wording if mention.wording in mention.place.also else mention.place.name
            yield _candidate(one, _qualified(mention, wording or _cased(mention.wording)), strength)


def _dates(facts: Facts, said: Sequence[Said]) -> Iterator[Candidate]:
    found = []
    is_dated = any(one.mention.basis is Basis.STATED for one in said)
    for one in said:
        wording, strength = " ".join(one.mention.wording.split()), _STRENGTHS[one.mention.basis]
        if len(wording) == 2 and wording.isdecimal():
            wording, strength = str(_in_century(facts, int(wording))), 0 if is_dated else _LIKELY
        elif wording.isupper():  # from a label
            wording = re.sub(
                r"[A-Z]{3,}(?<!BCE)(?<![XVI])|^CA?\b|(?<=\d)[A-Z]+", lambda word: word[0].lower(), wording
            )
        dating = read_dating(wording)
        if dating and not (dating.periods and one.mention.basis is Basis.PASSING):
            found.append((dating.years, _candidate(one, _qualified(one.mention, wording), strength)))
    for years, candidate in found:
        # In "Edo period, 1750" the wider date only frames the narrower.
        rivals = (theirs for theirs, other in found if other.strength >= candidate.strength)
        if not any(years != theirs and years.holds(theirs) for theirs in rivals):
            yield replace(candidate, years=years)


def _in_century(facts: Facts, year: int) -> int:
    """Two digits, in the maker's lifetime if the record gives it, and otherwise at least 30 years ago."""
    makers = [maker for wording in facts.wordings(CREATOR.name) for maker in parse_makers(wording)]
    today = date.today().year
    ends = (maker.died or (maker.born and min(maker.born + 100, today)) for maker in makers)
    latest = next(filter(None, ends), today - 30)
    return latest - (latest - year) % 100


def _is_copied(candidate: Candidate) -> bool:
    return any(maker.attribution is Attribution.AFTER for maker in parse_makers(candidate.value))


def _are_partners(one: Candidate, other: Candidate) -> bool:
    is_same = set(one.value.split()) & set(other.value.split())
    is_together = one.basis == other.basis == Basis.STATED and one.evidence == other.evidence
    return is_together and not (is_same or _is_copied(one) or _is_copied(other))


def _with_a_favourite(found: Sequence[Candidate]) -> Iterator[Candidate]:
    """Beside a likely maker, another name is more often a title, an owner or the artist who was copied."""
    surest = max((one.strength for one in found if not _is_copied(one)), default=0)
    for one in found:
        is_lesser = surest > 0.5 and (one.strength < surest or _is_copied(one))
        yield replace(one, strength=one.strength * (1 - surest)) if is_lesser else one


def _could_be_a_name(name: str, basis: Basis) -> bool:
    """Of one that neither the catalogue nor a list of given names knows."""
    is_code = (
        len(name) < 4
        or set(name) <= set("IVXLCD")
        or (basis in _UNCREDITED and is_given_name(name) and " " not in name)
    )
    return not (is_code or name.islower() or (name.endswith("ing") and basis is Basis.DESCRIBED))


def _cased(wording: str) -> str:
    """A label's capitals are not the name's own."""
    words = re.sub(r"\.(?=\w{2})|(?<=\w{2})\.(?=\w)", ". ", wording).split()
    if wording.islower() or (wording.isupper() and len(wording) > 3):
        small = {word: word.lower() for word in words[1:-1] if word.lower() in PARTICLES}
        words = [
            small.get(word) or (word if word in ("II", "III", "USA") else word.title()) for word in words
        ]
    return " ".join(words)


def _qualified(mention: Mention, wording: str) -> str:
    qualifier = mention.qualifier
    if qualifier and mention.topic is Topic.MAKER:
        qualifier = qualifier[0].upper() + qualifier[1:]
    return f"{qualifier} {wording}".strip()


def _named(said: Said, known: Known, strength: float) -> Candidate:
    return _candidate(said, _qualified(said.mention, known.wording), strength)


def _candidate(said: Said, value: str, strength: float) -> Candidate:
    field = said.evidence.field
    words = _excerpt(said.evidence.text, said.mention.wording)
    if field:
        reason = Message("The %(field)s says “%(words)s”.", field=FIELDS[field].label.lower(), words=words)
    else:
        reason = Message("Text in a view reads “%(words)s”.", words=words)
    return Candidate(value, [said.evidence], strength, said.mention.basis.value, reason=reason)


def _excerpt(quotation: str, wording: str) -> str:
    """As much as fits on a line: the wording, and what leads to it."""
    text = " ".join(quotation.split())
    if len(text) <= _LINE:
        return text
    before, found, after = text.partition(" ".join(wording.split()))
    if not found:
        return f"{text[:_LINE]}…"
    lead = before if len(before) < _LINE // 2 else "…" + before[-_LINE // 2 :].partition(" ")[2]
    return lead + found + "…" * bool(after)


def pooled(found: Sequence[Candidate]) -> list[Candidate]:
    """Each value once for a basis, whose rivals together are no more than certain."""
    kept: dict[tuple[str, str], Candidate] = {}
    totals: defaultdict[str, float] = defaultdict(float)
    for one in sorted(found, key=lambda one: -one.strength):
        if one.strength and kept.setdefault((one.basis, one.value), one) is one:
            totals[one.basis] += one.strength
    return [replace(one, strength=one.strength / max(1, totals[one.basis])) for one in kept.values()]
