"""Turning the name of a model into the settings of an engine."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.queries import workers_on
from curatorium.core.translation import Message, joined
from curatorium.inference.proposals.models import JUDGE_MODEL, PANGEA, TRIAL_MODEL, Profile
from curatorium.terms.text import storable


@dataclass(frozen=True)
class ModelChoice:
    engine: dict[str, Any]  # empty leaves it to the worker, which alone knows whether it has a GPU
    profile: Profile | None = None


def choose_model(name: str = "", use: Profile.Use = Profile.Use.PROPOSING) -> ModelChoice:
    """`name` is a profile, a folder or a hub id. Without one, the default for that use."""
    name = storable(name)
    profiles = Profile.objects.filter(name=name) if name else Profile.objects.filter(use=use, is_default=True)
    if profile := profiles.first():
        return ModelChoice(profile.engine, profile)
    if not name:
        return ModelChoice({"model": JUDGE_MODEL} if use == Profile.Use.JUDGING else {})
    return ModelChoice({"model": as_workers_find_it(name)})


def as_workers_find_it(model: str) -> str:
    """A folder by its whole path, since workers start elsewhere. A hub id stays as it is."""
    with suppress(OSError, RuntimeError):
        if (folder := Path(model).expanduser()).is_dir():
            return str(folder.resolve())
    return model


@dataclass(frozen=True)
class Default:
    """The model that is used when none is named, as pages describe it."""

    model_name: str
    why: str
    is_trial: bool = False
    profile: Profile | None = None


def default_for(use: Profile.Use) -> Default:
    if profile := choose_model(use=use).profile:
        return Default(profile.name, Message("An admin made it the default."), profile.is_trial, profile)
    if use == Profile.Use.JUDGING:
        return Default(
            Path(JUDGE_MODEL).name, Message("It comes with Curatorium, calibrated, and needs no GPU.")
        )
    large, small = Path(PANGEA).name, Path(TRIAL_MODEL).name
    fits = set(workers_on(Queue.MODELS).values_list("fits_pangea", flat=True))
    if fits == {True}:
        return Default(large, Message("Every worker has a GPU that fits it."))
    if fits == {False}:
        why = Message(
            "No worker has a GPU that fits %(large)s, so this small model stands in. It is usually wrong.",
            large=large,
        )
        return Default(small, why, is_trial=True)
    workers = (
        Message("Only some workers have a GPU that fits %(large)s.", large=large)
        if fits
        else Message("No worker is up.")
    )
    rule = Message(
        "The first to begin chooses: %(large)s if its GPU fits it, else the trial model, "
        "which is usually wrong.",
        large=large,
    )
    return Default(Message("%(large)s or %(small)s", large=large, small=small), joined([workers, rule]))
