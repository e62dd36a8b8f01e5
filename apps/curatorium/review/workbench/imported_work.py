"""Recording the reviews that came with imported pairs. They never outweigh what was done here."""

from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import blake2b

from django.db.models import QuerySet

from curatorium.catalog.vqa import facts
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import WAITING, Pair, Status
from curatorium.catalog.vqa.outside_reviews import OutsideReview, Recorded
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.accounts.actions import imported_person
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.review.workbench import decisions, edits, reviews
from curatorium.review.workbench.models import Action, PairDecision, Reason, Way
from curatorium.review.workbench.siblings import note_new_fact


def record_reviews(given: Mapping[int, Sequence[OutsideReview]]) -> Recorded:
    """By the pair's id. Call with the collection locked."""
    recorded, person, applied = Recorded(set(), {}), cache(imported_person), []
    for pair in Pair.objects.filter(pk__in=given).select_related("bucket", "object").order_by("pk"):
        known = set(pair.decisions.filter(user__is_imported=True).values_list("request_key", flat=True))
        latest = {one.id: one for one in given[pair.pk]}
        if not (new := {key: one for one in latest.values() if (key := _key(pair, one)) not in known}):
            continue
        try:
            _check_open(pair)
            made = [_read(pair, one, key) for key, one in new.items()]
            if pair.flags & Flag.DUPLICATE and all(one.action == Action.ACCEPT for one in made):
                raise Refused(
                    Message("Another pair here asks the same of this image, so it waits for review.")
                )
        except Refused as refusal:
            recorded.passed_over[pair.pk] = str(refusal)
            continue
        for decision, review in zip(made, new.values(), strict=True):
            decision.user = person(review.author)
        _conclude(pair, made)
        recorded.changed.add(pair.pk)
        applied += [one for one in made if one.revision]
    for decision in applied:  # only now, or a correction would hold back its siblings' own reviews
        _doubt_siblings(decision)
    return recorded


def _key(pair: Pair, review: OutsideReview) -> str:
    content = blake2b(ascii(review.wording).encode(), digest_size=8).hexdigest()
    return f"{pair.pk}:{review.id.encode(errors='replace').hex()[:150]}:{content}"


def _which(decision: PairDecision) -> str:
    """The same for each version of one outside review."""
    return decision.request_key.rpartition(":")[0]


def _done_here() -> QuerySet[PairDecision]:
    return decisions.standing_decisions().filter(user__is_imported=False).exclude(way=Way.CHECK)


def _check_open(pair: Pair) -> None:
    if _done_here().filter(pair=pair).exists():
        raise Refused(Message("Someone has worked on the pair here, and that stands."))
    if pair.flags & facts.TO_FOLLOW and (
        pair.flags & Flag.BY_CATALOGUE or _done_here().filter(pair__in=facts.same_fact(pair)).exists()
    ):
        raise Refused(Message("Its fact has been corrected here, so it waits for review."))


def _read(pair: Pair, review: OutsideReview, key: str) -> PairDecision:
    if review.wording is None:
        ruling = decisions.Ruling(
            Action.REJECT, None, Reason.OTHER, review.note or Message("No reason was given.")
        )
    else:
        ruling = decisions.Ruling(Action.CORRECT, review.wording._asdict(), note=review.note)
    decisions.read_ruling(decision := PairDecision(request_key=key), pair, ruling)
    return decision


def _conclude(pair: Pair, made: Sequence[PairDecision]) -> None:
    """They are held against the earlier imported ones, as blind reviews are against each other."""
    earlier = decisions.standing_decisions().filter(pair=pair, user__is_imported=True).order_by("pk")
    given = list({_which(one): one for one in [*earlier, *made]}.values())
    is_agreed, people = reviews.agree(given), len({one.user_id for one in given})
    is_decided = is_agreed and (pair.status not in WAITING or people >= reviews.reviews_needed(pair))
    round = next((one.round for one in given if one.round), pair.version)
    for decision in made[: -1 if is_decided else None]:
        decision.way, decision.round = Way.BLIND, round
        decision.save()
    blind = [one for one in given if one.way == Way.BLIND]
    if is_decided:
        last = made[-1]
        last.way, last.round = (Way.AGREED, round) if blind else (Way.IMPORTED, None)
        last.stood_before = [one.pk for one in blind]
        decisions.apply_decision(last, fact_changed=False)
    else:
        pair.status = pair.status if is_agreed else Status.DISPUTED
        # One person's several annotations count once towards the reviews that the pair needs.
        standing = {(one.user_id, one.outcome): one.pk for one in blind}
        decisions.save_version(pair, list(standing.values()))


def _doubt_siblings(decision: PairDecision) -> None:
    """Only those that wait. Without a property, nothing says that an image's pairs share a fact."""
    pair, revision = decision.pair, decision.revision
    assert revision
    if pair.property and edits.changes_fact(pair.kind, Wording.of(**revision.before), pair.wording):
        note_new_fact(pair.kind, revision)
        siblings = facts.same_fact(pair).filter(status__in=WAITING)
        decision.flagged = facts.flag_for_fact(siblings.exclude(pk__in=reviews.pending().values("pair")))
        decision.save(update_fields=["flagged"])
