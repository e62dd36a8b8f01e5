"""Saving, trying and deleting model profiles. A user of None is the command line."""

from django.db import transaction
from django.db.models import Q

from curatorium.catalog.models import Object
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message
from curatorium.inference.proposals.confirmations import check_may_send
from curatorium.inference.proposals.models import AskedOfModel, Profile, Question, Run, Tryout
from curatorium.inference.proposals.profile_form import ProfileForm
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.questions import check_askable


def _require_admin(by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)


@transaction.atomic
def save_profile(form: ProfileForm, by: User | None) -> Profile:
    _require_admin(by)
    if not form.is_valid():
        raise Refused(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    profile, given = form.profile, form.cleaned_data
    profile.is_default = profile.is_default and profile.use == given["use"]
    profile.encrypted_key = form.encrypted_key()
    before, engine = profile.engine, form.engine()
    changed = {name for name in {*before, *engine} if before.get(name) != engine.get(name)}
    if changed & {"base_url", "model"}:
        profile.followed = False
    if changed - {"concurrency", "timeout"}:
        profile.support = {}
    profile.name, profile.use, profile.engine = given["name"], given["use"], engine
    for name, value in form.spending().items():
        setattr(profile, name, value)
    profile.save()
    _forget_tryouts(profile)
    return profile


def left_behind(profile: Profile) -> list[AskedOfModel]:
    """Runs and benchmarks that have more to ask, and began at another of this profile's addresses."""
    kinds = [kind for kind in AskedOfModel.__subclasses__() if kind not in (Question, Tryout)]
    unfinished = Q(job__state__in=set(Job.State) - {Job.State.DONE}) | Q(job__failed__gt=0)
    work = (
        kind._default_manager.filter(unfinished, profile=profile).select_related("profile") for kind in kinds
    )
    return [one for rows in work for one in rows if one.is_left_behind]


def confirm_address(profile: Profile, address: str, by: User | None) -> None:
    """That the same model is served there, so that work which began elsewhere may go on with it."""
    _require_admin(by)
    if not Profile.objects.filter(pk=profile.pk, engine__base_url=address).update(followed=True):
        raise Stale(Message("“%(profile)s” is no longer at that address.", profile=profile))


@transaction.atomic
def set_default(use: str, profile: Profile | None, by: User | None) -> None:
    """Without a profile, the built-in choice applies again."""
    _require_admin(by)
    if profile and profile.use != use:
        raise Refused(
            Message(
                "“%(profile)s” is a profile for %(use)s.",
                profile=profile,
                use=profile.get_use_display().lower(),
            )
        )
    list(Profile.objects.select_for_update().order_by("pk"))  # so that two admins take turns
    Profile.objects.filter(use=use).update(is_default=False)
    if profile:
        Profile.objects.filter(pk=profile.pk).update(is_default=True)


@transaction.atomic
def delete_profile(profile: Profile, by: User | None) -> None:
    """Its runs stay, with their own record of the model."""
    _require_admin(by)
    if run := Run.objects.filter(
        profile=profile, job__state__in=[Job.State.RUNNING, Job.State.PAUSED]
    ).first():
        raise Refused(
            Message(
                "%(run)s still needs “%(profile)s”. Let it finish, or cancel it first.",
                run=run,
                profile=profile,
            )
        )
    _forget_tryouts(profile)
    audit.record(audit.Event.DELETION, by, Message("Deleted the model profile “%(name)s”.", name=profile))
    profile.delete()


@transaction.atomic
def try_profile(profile: Profile, obj: Object | None, by: User | None) -> Tryout:
    """A judge reads no image, and so is tried without an object."""
    _require_admin(by)
    if profile.use == Profile.Use.JUDGING:
        obj = None
    elif obj is None:
        raise Refused(Message("No such object has an image that a model may look at."))
    else:
        check_askable(obj)
        check_may_send(ModelChoice(profile.engine, profile), obj.collection_id)
    _forget_tryouts(profile)
    job = start_job("tryout", Queue.MODELS, {}, by, urgent=True)
    return Tryout.objects.create(profile=profile, engine=profile.engine, object=obj, job=job)


def _forget_tryouts(profile: Profile) -> None:
    for tryout in Tryout.objects.filter(profile=profile).select_related("job"):
        stop(tryout.job, Job.State.CANCELLED)
        tryout.delete()
        tryout.job.delete()
