"""Turning the name of a model into the settings of an engine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curatorium.proposals.models import JUDGE_MODEL, Profile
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
    folder = Path(name).expanduser()
    return ModelChoice({"model": str(folder.resolve()) if folder.is_dir() else name})
