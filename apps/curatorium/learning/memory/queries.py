"""What pages show of memory. Nobody sees a withheld object here, or one in a collection closed to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.queries import objects_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.jobs.models import Job
from curatorium.inference.proposals.models import Proposal
from curatorium.learning.memory.actions import EMBED
from curatorium.learning.memory.similarity import Gallery
from curatorium.learning.memory.vectors import encoder_in_use, vectors_of

SIMILAR_OBJECTS = 12


@dataclass(frozen=True)
class Precedent:
    object: Object
    claims: list[Claim]  # as they were when it was recalled

    @property
    def has_changed(self) -> bool:
        return not all(claim.current for claim in self.claims)


@dataclass(frozen=True)
class Evidence:
    """For the value shown, or for the best guess where none is."""

    basis: str
    weak_lead: bool
    precedents: list[Precedent]
    is_broadened: bool
    best_guess_confidence: float
    model_answer: str


def evidence_for(user: User | None, proposals: Iterable[Proposal]) -> dict[int, Evidence]:
    """By proposal, for those that memory had a say in, in one query."""
    offers = {one: _offer(one) for one in proposals if one.evidence.get("best_guess")}
    wanted = {pk for offer in offers.values() for pks in offer["precedents"] for pk in pks}
    claims = Claim.objects.filter(pk__in=wanted, object__withheld=False).select_related("object")
    visible = open_to(user, claims, "object__collection").in_bulk()
    found = {}
    for proposal, offer in offers.items():
        held = [[visible[pk] for pk in pks if pk in visible] for pks in offer["precedents"]]
        best = proposal.evidence["best_guess"]
        found[proposal.pk] = Evidence(
            offer["basis"],
            offer["weak_lead"],
            [Precedent(own[0].object, own) for own in held if own],
            is_broadened=proposal.evidence["broadened"],
            best_guess_confidence=best["confidence"],
            model_answer=proposal.evidence["model_answer"],
        )
    return found


def _offer(proposal: Proposal) -> dict[str, Any]:
    return proposal.evidence["shown"] or proposal.evidence["best_guess"]


def similar_objects(user: User | None, obj: Object) -> list[Object] | None:
    """Most alike first, or None where this object's image has not been embedded."""
    encoder, image = encoder_in_use(), obj.cover_id
    if encoder is None or image is None or (vector := vectors_of(encoder, [image]).get(image)) is None:
        return None
    gallery = Gallery(encoder, objects_of(user))
    found = gallery.nearest(vector, SIMILAR_OBJECTS, lambda other: other.object != obj.pk)
    objects = Object.objects.defer("raw", "search_text").in_bulk([other.object for other in found])
    return [objects[other.object] for other in found]


def latest_embedding_job(collection_id: int) -> Job | None:
    return Job.objects.filter(kind=EMBED, params__collection=collection_id).order_by("pk").last()
