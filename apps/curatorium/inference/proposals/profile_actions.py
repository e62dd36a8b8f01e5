"""Saving, trying and deleting model profiles. A user of None is the command line."""

from django.db import transaction

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job, stop
from curatorium.core.jobs.models import Job, Queue
from curatorium.inference.proposals.models import Profile, Run, Tryout
from curatorium.inference.proposals.profile_form import ProfileForm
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
    profile.name, profile.use, profile.engine = given["name"], given["use"], form.engine()
    profile.save()
    _forget_tryouts(profile)
    return profile


@transaction.atomic
def set_default(use: str, profile: Profile | None, by: User | None) -> None:
    """Without a profile, the built-in choice applies again."""
    _require_admin(by)
    if profile and profile.use != use:
        raise Refused(f"“{profile}” is a profile for {profile.use}.")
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
        raise Refused(f"{run} still needs “{profile}”. Let it finish, or cancel it first.")
    _forget_tryouts(profile)
    profile.delete()


@transaction.atomic
def try_profile(profile: Profile, obj: Object | None, by: User | None) -> Tryout:
    """A judge reads no image, and so is tried without an object."""
    _require_admin(by)
    if profile.use == Profile.Use.JUDGING:
        obj = None
    elif obj is None:
        raise Refused("No such object has an image that a model may look at.")
    else:
        check_askable(obj)
    _forget_tryouts(profile)
    job = start_job("tryout", Queue.MODELS, {}, by, urgent=True)
    return Tryout.objects.create(profile=profile, engine=profile.engine, object=obj, job=job)


def _forget_tryouts(profile: Profile) -> None:
    for tryout in Tryout.objects.filter(profile=profile).select_related("job"):
        stop(tryout.job, Job.State.CANCELLED)
        tryout.delete()
        tryout.job.delete()
