"""The engines that this process holds, each loaded once."""

from dataclasses import replace
from functools import lru_cache

from curatorium.proposals.models import PANGEA, TRIAL_MODEL
from curatorium.proposals.profiles import ModelChoice
from curatorium_workers import engines
from curatorium_workers.engines.base import Engine, EngineSpec
from curatorium_workers.reply_cache import CachingEngine


def spec_of(choice: ModelChoice) -> EngineSpec:
    if not choice.engine:
        return EngineSpec(PANGEA if engines.gpu_fits_pangea() else TRIAL_MODEL)
    spec = EngineSpec(**choice.engine)
    # A key goes only to the server that it was given for, should the profile have changed since.
    if choice.profile and choice.profile.engine.get("base_url") == spec.base_url:
        return replace(spec, api_key=choice.profile.api_key)
    return spec


@lru_cache(maxsize=2)  # the proposing model and the judge
def engine_for(spec: EngineSpec) -> Engine:
    return CachingEngine(engines.open_engine(spec), spec)
