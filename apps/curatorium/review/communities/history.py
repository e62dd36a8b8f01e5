"""What suggestions and holds add to an object's history."""

from collections.abc import Iterator
from datetime import datetime

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.holds import holds_on
from curatorium.catalog.models import Object
from curatorium.catalog.queries import sees_withheld
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, joined
from curatorium.review.communities.queries import suggestions_of
from curatorium.review.models import Decision, Suggestion


def answered_by(decision: Decision) -> Suggestion | None:
    return getattr(decision.proposal, "suggestion", None)


def credit_for(decision: Decision, user: User | None) -> str:
    if not (suggestion := answered_by(decision)):
        return ""
    said = Message("Suggested by %(person)s for %(name)s.", person=suggestion.user, name=suggestion.community)
    is_shown = decision.reply and sees_withheld(user)
    return joined([said, Message("Reply: %(reply)s", reply=decision.reply) if is_shown else ""])


def events_for_curators(obj: Object, user: User | None) -> Iterator[tuple[datetime, str, str]]:
    """When, who and what."""
    for one in suggestions_of(user).filter(object=obj):
        said = Message(
            "Suggested “%(value)s” (%(field)s): %(reason)s",
            value=one.proposal.value,
            field=FIELDS[one.proposal.field].label,
            reason=one.reason,
        )
        yield one.created, f"{one.user}, {one.community}", said
    command = Message("A command")
    for hold in holds_on(obj, user):
        made = hold.withholding
        who = joined([str(made.user or command), str(made.community or "")], ", ")
        yield made.created, who, Message("Withheld it: %(reason)s", reason=made.reason)
        if hold.lifted:
            said = Message("Lifted the withholding by %(who)s.", who=who)
            yield hold.lifted, str(hold.lifted_by or command), joined([said, hold.lifted_reason])
