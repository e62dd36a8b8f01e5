from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from curatorium.catalog.fields import FIELDS, Field
from curatorium.catalog.models import Claim, Note
from curatorium.catalog.queries import comments_of, open_to
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission, Role
from curatorium.inference.proposals.models import Proposal
from curatorium.review.models import Action, Decision, Suggestion
from curatorium.review.queries import latest_decisions, standing_decisions


class Outcome(NamedTuple):
    """What has become of a suggestion."""

    suggestion: Suggestion
    decision: Decision | None
    has_changed: bool  # it entered the catalogue, and has been replaced since

    @property
    def field(self) -> Field:
        return FIELDS[self.suggestion.proposal.field]

    @property
    def state(self) -> str:
        if self.decision is None:
            return "waiting"
        if self.decision.action == Action.REJECT:
            return "declined"
        return "accepted" if self.decision.value == self.suggestion.proposal.value else "amended"


def suggestions_of(user: User | None) -> QuerySet[Suggestion]:
    """Curators read them all and a community its own. Nobody else does: a reason may hold its knowledge."""
    made = Suggestion.objects.exclude(proposal__status=Proposal.Status.WITHDRAWN)
    if user and Permission.REVIEW not in user.may:
        made = (
            made.filter(community__memberships__user=user) if Permission.SUGGEST in user.may else made.none()
        )
    return open_to(user, made, "object__collection").select_related("proposal", "user", "community")


def unanswered(suggestions: QuerySet[Suggestion]) -> QuerySet[Suggestion]:
    return suggestions.filter(~Exists(standing_decisions().filter(proposal=OuterRef("proposal"))))


def comments_to_answer(user: User) -> QuerySet[Note]:
    """Communities' last words on an object. Not every one needs an answer, so they lapse after a month."""
    later = Note.objects.filter(
        object=OuterRef("object"), community=OuterRef("community"), pk__gt=OuterRef("pk")
    )
    lately = comments_of(user).filter(created__gt=timezone.now() - timedelta(days=30))
    return lately.filter(~Exists(later), community__isnull=False, user__role=Role.COMMUNITY)


def outcomes(suggestions: Iterable[Suggestion]) -> list[Outcome]:
    listed = list(suggestions)
    decisions = latest_decisions(one.proposal for one in listed)
    entered = {pk: set(one.result["vouched"]) for pk, one in decisions.items()}
    retired = Claim.objects.filter(pk__in=set[int]().union(*entered.values()), current=False)
    # Giving it an identifier makes another claim, of the same words.
    same = Claim.objects.filter(
        current=True, **{one: OuterRef(one) for one in ("object", "field", "wording")}
    )
    gone = set(retired.filter(~Exists(same)).values_list("pk", flat=True))
    return [
        Outcome(one, decisions.get(one.proposal_id), not gone.isdisjoint(entered.get(one.proposal_id, ())))
        for one in listed
    ]
