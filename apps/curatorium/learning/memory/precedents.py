"""What a run may recall. Values are read live, so a decision counts at once and an undo takes it out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from PIL import ImageOps

from curatorium.catalog.broader_terms import Hierarchy, Value, hierarchies_of, peer_fields
from curatorium.catalog.duplicates import are_duplicates
from curatorium.catalog.fields import CULTURE
from curatorium.catalog.images import SIZES, original
from curatorium.catalog.models import Claim, Image, Object, Source
from curatorium.catalog.splits import TEST_FROM
from curatorium.core.pictures import open_picture, perceptual_hash
from curatorium.inference.proposals.models import TRIAL_MODEL, Proposal, Run
from curatorium.inference.proposals.queries import image_replaced
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.similarity import Gallery, LookAlike
from curatorium.learning.memory.vectors import vectors_of
from curatorium.learning.memory.voting.confidence import NEIGHBOURS, TrackRecord, kernel_weights
from curatorium.learning.memory.voting.vote import Ballot, Offer, Outcome, vote
from curatorium.terms.dates import YearRange

# Above this lie slightly cropped copies, which the catalogue's hashes miss.
SAME_PHOTOGRAPH = 0.985
_PERHAPS_THE_SAME = 0.9
_ANSWERS_MARKED, _RUNS_MARKED = 1000, 5


def precedent_claims(run: Run) -> QuerySet[Claim]:
    """A model's words that no person has seen are no precedent: it would learn from itself."""
    scope = Q(object__collection=run.collection_id)
    if run.memory_from_id not in (None, run.collection_id):
        scope = Q(object__collection=run.memory_from_id) | (scope & Q(confirmed=True))
    stated = Claim.objects.filter(scope, current=True, object__withheld=False)
    return stated.exclude(source__kind=Source.Kind.POLICY, confirmed=False)


def holders(run: Run, claims: QuerySet[Claim]) -> QuerySet[Object]:
    collections = {run.collection_id, run.memory_from_id or run.collection_id}
    return Object.objects.filter(Exists(claims.filter(object=OuterRef("pk"))), collection__in=collections)


class Catalogued:
    """The values of precedents, each read once."""

    def __init__(self, run: Run) -> None:
        self._stated = precedent_claims(run)
        self._claims: dict[int, defaultdict[str, list[Claim]]] = {}
        self._hierarchies: dict[tuple[int, str], list[Hierarchy]] = {}

    def read(self, objects: Iterable[int]) -> None:
        if new := set(objects) - self._claims.keys():
            self._claims |= {pk: defaultdict(list) for pk in new}
            for claim in self._stated.filter(object__in=new):
                self._claims[claim.object_id][claim.field].append(claim)

    def hierarchies(self, pk: int, field: str) -> list[Hierarchy]:
        if (pk, field) not in self._hierarchies:
            values = {name: [_value(one) for one in self._claims[pk][name]] for name in peer_fields(field)}
            self._hierarchies[pk, field] = hierarchies_of(field, values)
        return self._hierarchies[pk, field]

    def claim_ids(self, pk: int, field: str) -> list[int]:
        """Those by which it voted. An origin may be implied by a culture."""
        return [claim.pk for claim in self._claims[pk][field] or self._claims[pk][CULTURE.name]]


def _value(claim: Claim) -> Value:
    if claim.year_begin is None or claim.year_end is None:
        return Value(claim.wording)
    return Value(claim.wording, YearRange(claim.year_begin, claim.year_end))


@dataclass
class Recall:
    """Precedents for a few objects of one run."""

    run: Run
    encoder: Encoder
    objects: Sequence[Object]

    def __post_init__(self) -> None:
        self.catalogued = Catalogued(self.run)
        self._galleries: dict[tuple[str, ...], Gallery] = {}
        self._images: dict[int, Image] = {}
        self._vectors = vectors_of(self.encoder, [obj.cover_id for obj in self.objects if obj.cover_id])

    def ballots(self, obj: Object, field: str) -> list[Ballot]:
        vector = self._vectors.get(obj.cover_id or 0)
        if vector is None:
            return []
        # What can be scored learns nothing from the test split that it may be scored on.
        is_scored = obj.split_group >= TEST_FROM or (obj.pk, field) in self._with_references

        def admit(other: LookAlike) -> bool:
            in_test = other.collection == self.run.collection_id and other.split_group >= TEST_FROM
            return not (is_scored and in_test) and not self._shows_the_same(obj, other)

        found = self._gallery(peer_fields(field)).nearest(vector, NEIGHBOURS, admit)
        if not found:
            return []
        self.catalogued.read(other.object for other in found)
        weights = kernel_weights(vector, np.stack([other.vector for other in found]))
        return [
            Ballot(other.object, float(weight), self.catalogued.hierarchies(other.object, field))
            for other, weight in zip(found, weights, strict=True)
        ]

    @cached_property
    def _with_references(self) -> set[tuple[int, str]]:
        return set(Claim.objects.filter(object__in=self.objects, current=True).values_list("object", "field"))

    def _gallery(self, fields: tuple[str, ...]) -> Gallery:
        if fields not in self._galleries:
            claims = precedent_claims(self.run).filter(field__in=fields)
            self._galleries[fields] = Gallery(self.encoder, holders(self.run, claims))
        return self._galleries[fields]

    def _shows_the_same(self, obj: Object, other: LookAlike) -> bool:
        """An object is in its own split group, with every other that shares any of its images."""
        if other.split_group == obj.split_group or other.similarity >= SAME_PHOTOGRAPH:
            return True
        assert obj.cover
        if other.similarity >= _PERHAPS_THE_SAME and are_duplicates(obj.cover, self._image(other.image)):
            return True
        # The stored colours rule out nearly every other image, so that the file is seldom opened.
        if not _has_mirrored_colours(obj.cover, other.colours):
            return False
        return are_duplicates(_mirrored(obj.cover), self._image(other.image))

    def _image(self, pk: int) -> Image:
        if pk not in self._images:
            self._images[pk] = Image.objects.get(pk=pk)
        return self._images[pk]


def _mirrored_colours(image: Image) -> bytes:
    return np.frombuffer(image.colours, np.uint8).reshape(6, 6, -1)[:, ::-1].tobytes()


def _has_mirrored_colours(image: Image, colours: bytes) -> bool:
    return all(abs(a - b) <= 6 for a, b in zip(_mirrored_colours(image), colours, strict=True))


def _mirrored(image: Image) -> Image:
    """Unsaved, with what `are_duplicates` compares."""
    pixels = ImageOps.mirror(open_picture(original(image), SIZES["thumb"]).pixels)
    return Image(perceptual_hash=perceptual_hash(pixels), colours=_mirrored_colours(image))


def prior_of(model: str) -> tuple[float, float]:
    """The share right that is assumed, and how many answers that counts as. Only the trial's is measured."""
    return (0.1, 10) if model == TRIAL_MODEL else (0.4, 2)


def advise(run: Run, encoder: Encoder, proposals: Sequence[Proposal]) -> None:
    """Rewrite unsaved proposals, which hold the model's own answers. A failure stays a failure."""
    answered = [proposal for proposal in proposals if proposal.status != Proposal.Status.FAILED]
    objects = list({proposal.object for proposal in answered})
    recall = Recall(run, encoder, objects)
    records = _track_records(run, objects, recall.catalogued)
    for proposal in answered:
        answer = records[proposal.field].answer(proposal.value) if proposal.value else None
        outcome = vote(proposal.field, recall.ballots(proposal.object, proposal.field), answer)
        proposal.evidence = {"encoder": encoder.name, "model_answer": proposal.value}
        _rewrite(proposal, outcome, recall.catalogued)


def _rewrite(proposal: Proposal, outcome: Outcome, catalogued: Catalogued) -> None:
    best, shown = outcome.best_guess, outcome.shown
    if best is None:
        return

    def described(offer: Offer) -> dict[str, Any]:
        # Claims never change, and their ids show nothing to someone who may not see their collection.
        precedents = [catalogued.claim_ids(pk, proposal.field) for pk in offer.precedents]
        facts = {"confidence": round(offer.confidence, 4), "basis": offer.basis, "weak_lead": offer.weak_lead}
        return {**facts, "precedents": precedents}

    proposal.status = Proposal.Status.PROPOSED if shown else Proposal.Status.ABSTAINED
    proposal.value, proposal.best_guess = shown.wording if shown else "", best.wording
    proposal.confidence = round((shown or best).confidence, 4)
    proposal.alternatives = [offer.wording for offer in outcome.alternatives]
    proposal.note = "" if shown else "Too unsure."
    proposal.evidence |= {
        "shown": described(shown) if shown else None,
        "broadened": outcome.is_broadened,
        "best_guess": described(best),
        "alternatives": [described(offer) for offer in outcome.alternatives],
    }


def _track_records(run: Run, apart_from: Sequence[Object], catalogued: Catalogued) -> dict[str, TrackRecord]:
    """From this model's latest answers about objects that are precedents for this run."""
    same_model = Run.objects.filter(engine__model=run.engine["model"], revision=run.revision)
    runs = same_model.filter(collection__in={run.collection_id, run.memory_from_id or run.collection_id})
    reference = precedent_claims(run).filter(object=OuterRef("object"), field=OuterRef("field"))
    markable = (
        Proposal.objects.filter(Exists(reference), ~image_replaced(), field__in=list(run.prompts))
        .filter(object__split_group__lt=TEST_FROM)
        .exclude(object__split_group__in=[obj.split_group for obj in apart_from])
        .order_by("-object_id")
        .values_list("object", "field", "value", "evidence")
    )
    answers: dict[tuple[int, str], str] = {}
    for earlier in runs.order_by("-pk").values_list("pk", flat=True)[:_RUNS_MARKED]:
        for pk, field, value, evidence in markable.filter(run=earlier)[: _ANSWERS_MARKED - len(answers)]:
            answers.setdefault((pk, field), evidence.get("model_answer", value))
    catalogued.read(pk for pk, _ in answers)
    records = {field: TrackRecord(field, *prior_of(run.engine["model"])) for field in run.prompts}
    for (pk, field), wording in answers.items():
        if wording:
            records[field].add(wording, catalogued.hierarchies(pk, field))
    return records
