"""Episodes of teaching, and after each the fit on objects that the learner has never met."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from curatorium.learning.lessons.sandbox.languages import plainly
from curatorium.learning.lessons.sandbox.reviewer import HOUSES, OWN_LANGUAGE, Reviewer
from curatorium.learning.lessons.sandbox.subjects import FIELDS, Sight, Subject
from curatorium.learning.lessons.style.induction import draw, observations_on
from curatorium.learning.lessons.style.rules import Rule, apply_rules
from curatorium.learning.lessons.style.support import Example, State, state_of
from curatorium.learning.memory.voting.broader_terms import Hierarchy, Value, ladders_of, peer_fields
from curatorium.learning.memory.voting.confidence import NEIGHBOURS, TrackRecord, kernel_weights
from curatorium.learning.memory.voting.vote import Ballot, vote
from curatorium.terms.phrases import words_of

Count = tuple[int, int]  # how many, of how many
Slot = tuple[Subject, str]  # an object's field
_EXCHANGES_KEPT = 4


@dataclass(frozen=True)
class Setting:
    label: str
    precedents: bool
    lessons: bool


SETTINGS = {
    "none": Setting("No memory", precedents=False, lessons=False),
    "precedents": Setting("Precedents", precedents=True, lessons=False),
    "lessons": Setting("Lessons", precedents=False, lessons=True),
    "both": Setting("Both", precedents=True, lessons=True),
}


class Learner:
    """Precedents and lessons, over one reviewer's decisions. It sees no norm and no catalogue."""

    def __init__(self, setting: Setting, prior: tuple[float, float]) -> None:
        """`prior` is the trust that the model starts with: see TrackRecord."""
        self._setting = setting
        self._records = {field: TrackRecord(field, *prior) for field in FIELDS}
        self._precedents: defaultdict[str, dict[Sight, list[Hierarchy]]] = defaultdict(dict)
        self._examples: defaultdict[str, list[Example]] = defaultdict(list)
        self._drawn: defaultdict[str, list[Rule]] = defaultdict(list)
        self.lessons: dict[str, list[Rule]] = {field: [] for field in FIELDS}  # those in use

    def offers(self, sight: Sight, field: str) -> list[str]:
        """The best guess and then the alternatives. An abstention would fit any norm, so there is none."""
        styled = (apply_rules(self.lessons[field], field, one)[0] for one in self._unstyled(sight, field))
        return list(dict.fromkeys(styled))

    def remember(self, sight: Sight, settled: Mapping[str, str]) -> None:
        """What the reviewer settled on, by field. As a precedent it counts for the very next object."""
        values = {field: [Value(wording)] for field, wording in settled.items()}
        for field in FIELDS:
            if self._setting.lessons and field in settled:
                unstyled = next(iter(self._unstyled(sight, field)), "")
                shown = apply_rules(self.lessons[field], field, unstyled)[0]
                before = unstyled if unstyled != shown else ""
                self._examples[field].append(Example(sight.key, sight.key, shown, settled[field], before))
            if self._setting.precedents and any(peer in settled for peer in peer_fields(field)):
                self._precedents[field][sight] = hierarchies = ladders_of(field, values)
                if answer := sight.answers.get(field):
                    self._records[field].add(answer, hierarchies)

    def end_episode(self) -> None:
        """No curator is there to approve a suggested lesson, so none is used."""
        for field, examples in self._examples.items():
            known = self._rules_in(field, State.IN_USE, State.SUGGESTED)
            self._drawn[field] += [
                rule for rule in draw(field, examples, known) if rule not in self._drawn[field]
            ]
            self.lessons[field] = self._rules_in(field, State.IN_USE)

    def _rules_in(self, field: str, *states: State) -> list[Rule]:
        marks = {rule: observations_on(rule, field, self._examples[field]) for rule in self._drawn[field]}
        standing = [rule for rule in marks if state_of(rule, marks[rule]) in states]
        return sorted(standing, key=lambda rule: -sum(mark.supports for mark in marks[rule]))

    def _unstyled(self, sight: Sight, field: str) -> list[str]:
        answer, precedents = sight.answers.get(field), self._precedents[field]
        if not precedents:
            return [answer] if answer else []
        weighed = _weighed(sight, tuple(precedents))
        ballots = [Ballot(other.key, weight, precedents[other]) for other, weight in weighed]
        outcome = vote(field, ballots, self._records[field].answer(answer) if answer else None)
        offers = (outcome.best_guess, *outcome.alternatives)
        return [offer.wording for offer in offers if offer]


@lru_cache(maxsize=4096)
def _weighed(sight: Sight, others: tuple[Sight, ...]) -> list[tuple[Sight, float]]:
    vectors = np.stack([other.vector for other in others])
    nearest = np.argsort(-(vectors @ sight.vector), kind="stable")[:NEIGHBOURS]
    weights = kernel_weights(sight.vector, vectors[nearest])
    return [(others[at], float(weight)) for at, weight in zip(nearest, weights, strict=True)]


@dataclass(frozen=True)
class Curriculum:
    episodes: Sequence[Sequence[Subject]]
    unseen: Sequence[Subject]
    prior: tuple[float, float]

    @property
    def of_unseen_types(self) -> set[int]:
        """Keys. The type shares no word with a taught one: "Tile fragment" is not new after "Tile"."""
        taught = {word for episode in self.episodes for one in episode for word in _type_words(one)}
        return {
            one.sight.key for one in self.unseen if _type_words(one) and taught.isdisjoint(_type_words(one))
        }


def _type_words(subject: Subject) -> set[str]:
    return {word.removesuffix("s") for word in words_of(subject.object_type)}


def teach(curriculum: Curriculum, language: str) -> dict[str, Any]:
    """One language's figures, under each setting."""
    spoken = replace(
        curriculum,
        episodes=[[_spoken(one, language) for one in episode] for episode in curriculum.episodes],
        unseen=[_spoken(one, language) for one in curriculum.unseen],
    )
    norms = [{"name": norm.name, "beyond": norm.beyond} for norm in HOUSES[language]]
    if language != "en":
        norms.append({"name": OWN_LANGUAGE, "beyond": False})
    settings = {
        name: _teach(spoken, Reviewer(language), Learner(one, curriculum.prior))
        for name, one in SETTINGS.items()
    }
    return {"language": language, "norms": norms, "settings": settings}


def _spoken(subject: Subject, language: str) -> Subject:
    answers = {field: plainly(field, wording, language) for field, wording in subject.sight.answers.items()}
    return replace(subject, sight=replace(subject.sight, answers=answers))


def _teach(curriculum: Curriculum, reviewer: Reviewer, learner: Learner) -> dict[str, Any]:
    # The same values are measured under every setting: those that the model answered.
    slots = [(one, field) for one in curriculum.unseen for field in FIELDS if one.sight.answers.get(field)]
    new_types = curriculum.of_unseen_types

    def first_offers() -> dict[Slot, str]:
        return {(one, field): learner.offers(one.sight, field)[0] for one, field in slots}

    offered, episodes = [first_offers()], []
    for episode in curriculum.episodes:
        episodes.append(_episode(episode, reviewer, learner))
        offered.append(first_offers())
    fits = [{slot: reviewer.fits(*slot, value) for slot, value in offers.items()} for offers in offered]
    kept = [reviewer.norms_kept(*slot, value) for slot, value in offered[-1].items()]
    right = (reviewer.is_right(*slot, value) for slot, value in offered[-1].items())
    return {
        "in_episode": [one["fit"] for one in episodes],
        "turns": [one["turns"] for one in episodes],
        "unseen": [_count(fit.values()) for fit in fits],
        "unseen_types": [
            _count(fit[slot] for slot in slots if slot[0].sight.key in new_types) for fit in fits
        ],
        "rise": _rise(fits[0], fits[-1]),
        "by_norm": {name: _count(one[name] for one in kept if name in one) for name in set().union(*kept)},
        "facts_right": _count(one for one in right if one is not None),
        "lessons": [str(rule) for rules in learner.lessons.values() for rule in rules],
        "exchanges": [told for one in episodes[:1] + episodes[1:][-1:] for told in one["exchanges"]],
    }


def _episode(subjects: Sequence[Subject], reviewer: Reviewer, learner: Learner) -> dict[str, Any]:
    fits, exchanges = [], []
    for subject in subjects:
        settled = {}
        for field in FIELDS:
            offers = learner.offers(subject.sight, field)
            exchange = reviewer.meet(subject, field, offers)
            if subject.sight.answers.get(field):
                fits.append(reviewer.fits(subject, field, offers[0]))
                exchanges.append(exchange)
            if exchange.settled:
                settled[field] = exchange.settled
        learner.remember(subject.sight, settled)
    learner.end_episode()
    return {
        "fit": _count(fits),
        "turns": round(fmean(len(one.turns) for one in exchanges), 2) if exchanges else None,
        "exchanges": [{"turns": one.turns, "settled": one.settled} for one in exchanges[:_EXCHANGES_KEPT]],
    }


def _count(marks: Iterable[bool]) -> Count:
    listed = list(marks)
    return sum(listed), len(listed)


def _rise(before: dict[Slot, bool], after: dict[Slot, bool]) -> list[float] | None:
    """The change in fit, and its 95% interval from resampling objects."""
    by_object: dict[Subject, list[int]] = {}
    for slot, fitted in before.items():
        by_object.setdefault(slot[0], []).append(after[slot] - fitted)
    if not by_object:
        return None
    totals = np.array([(sum(changes), len(changes)) for changes in by_object.values()])
    draws = totals[np.random.default_rng(0).integers(len(totals), size=(2000, len(totals)))].sum(axis=1)
    low, high = np.percentile(draws[:, 0] / draws[:, 1], [2.5, 97.5])
    return [round(float(one), 4) for one in (totals[:, 0].sum() / totals[:, 1].sum(), low, high)]
