"""Episodes of teaching, and after each the fit on objects that the learner has never met."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from curatorium.learning.lessons.sandbox.languages import plainly
from curatorium.learning.lessons.sandbox.learner import SETTINGS, Learner
from curatorium.learning.lessons.sandbox.reviewer import HOUSES, OWN_LANGUAGE, Reviewer
from curatorium.learning.lessons.sandbox.subjects import FIELDS, Subject
from curatorium.terms.phrases import words_of

Count = tuple[int, int]  # how many, of how many
Slot = tuple[Subject, str]  # an object's field
_EXCHANGES_KEPT = 4


@dataclass(frozen=True)
class Curriculum:
    episodes: Sequence[Sequence[Subject]]
    unseen: Sequence[Subject]
    prior: float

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
        "exchanges": [
            {"turns": [(offer, reaction.value) for offer, reaction in one.turns], "settled": one.settled}
            for one in exchanges[:_EXCHANGES_KEPT]
        ],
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
