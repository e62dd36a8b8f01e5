"""Making a suggestion and taking it back. It is queued as a proposal, and decided like any other."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef

from curatorium.catalog.holds import checked_reason
from curatorium.catalog.models import Object
from curatorium.catalog.queries import community_of, objects_of, shown_fields
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import Message, locale
from curatorium.inference.proposals.models import SUGGESTION_TASK, Proposal, Run
from curatorium.review.communities.queries import suggestions_of, unanswered
from curatorium.review.decisions import lock_objects
from curatorium.review.models import Item, Suggestion
from curatorium.review.statements import LONGEST_VALUE
from curatorium.terms.languages import language_called
from curatorium.terms.text import storable


@transaction.atomic
def suggest(
    user: User, obj: Object, field: str, wording: str, language: str, reason: str, replaces: str = ""
) -> Suggestion:
    """`language` is a name or a code. `replaces` is the wording that it corrects, if it corrects one."""
    user.require(Permission.SUGGEST)
    if not (community := community_of(user)) or not objects_of(user).filter(pk=obj.pk).exists():
        raise PermissionDenied
    if field not in (one.name for one in shown_fields()):
        raise Refused(Message("Choose what your suggestion is about."))
    if not 0 < len(wording := storable(wording).replace("\r\n", "\n").strip()) <= LONGEST_VALUE:
        raise Refused(Message("A suggestion needs 1 to %(most)s characters.", most=LONGEST_VALUE))
    if not 0 < len(language := " ".join(storable(language).split())) <= 100:
        raise Refused(Message("Say which language your suggestion is in, in 100 characters at most."))
    said = {"reason": checked_reason(reason), "replaces": replaces, "language_name": language}
    lock_objects(None, [obj.pk])
    held = set(obj.claims.filter(field=field, current=True).values_list("wording", flat=True))
    if replaces and replaces not in held:
        raise Stale(Message("The record has changed since you opened it. Choose again what to correct."))
    if wording == replaces or (wording in held and not replaces):
        raise Refused(Message("The record already says that."))
    waiting = unanswered(suggestions_of(user)).filter(object=obj, user=user)
    if sent_twice := waiting.filter(proposal__field=field, proposal__value=wording, **said).first():
        return sent_twice
    run = _run_for(obj)
    proposal = Proposal.objects.create(
        run=run, object=obj, field=field, status=Proposal.Status.PROPOSED, value=wording, best_guess=wording
    )
    return Suggestion.objects.create(
        object=obj,
        proposal=proposal,
        item=Item.objects.create(run=run, object=obj, collection_id=obj.collection_id, from_source=True),
        community=community,
        user=user,
        language=language_called(language, locale()),
        **said,
    )


def _run_for(obj: Object) -> Run:
    """A run has one item for an object, so the nth suggestion on any object goes in the nth run."""
    runs = Run.objects.filter(collection=obj.collection_id, task=SUGGESTION_TASK)
    free = runs.filter(~Exists(Item.objects.filter(run=OuterRef("pk"), object=obj))).order_by("pk").first()
    return free or Run.objects.create(collection_id=obj.collection_id, task=SUGGESTION_TASK)


@transaction.atomic
def take_back(user: User, suggestion: Suggestion) -> None:
    """One's own, until a curator has answered it. Curators then no longer see it."""
    user.require(Permission.SUGGEST)
    if suggestion.user_id != user.pk:
        raise PermissionDenied(Message("Only the person who made a suggestion can take it back."))
    lock_objects(None, [suggestion.object_id])
    if not unanswered(Suggestion.objects.filter(pk=suggestion.pk)).exists():
        raise Stale(Message("A curator has already answered this suggestion. You can leave a comment."))
    Proposal.objects.filter(pk=suggestion.proposal_id).update(status=Proposal.Status.WITHDRAWN)
    Item.objects.filter(pk=suggestion.item_id).update(state=Item.State.REPLACED, fields=[], replaced=True)
