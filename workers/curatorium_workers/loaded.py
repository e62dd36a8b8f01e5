"""The engines that this process holds, each loaded once."""

import gc
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.db import transaction

from curatorium.core.jobs.actions import warn
from curatorium.core.logs import conceal
from curatorium.core.storage import fetched_folder, stored_path
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.models import BenchmarkRun
from curatorium.evaluation.training.queries import check_usable
from curatorium.inference.proposals.models import PANGEA, TRIAL_MODEL, Run
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium_workers import engines
from curatorium_workers.asking import CachingEngine
from curatorium_workers.engines.base import SERVED_BY, EngineSpec, EngineUnavailable
from curatorium_workers.engines.server import ServerEngine
from curatorium_workers.served import ServedEngine, borrowing

MOST_HELD = 2  # the proposing model and the judge
TUNED = re.compile(r"trainings/[0-9]+/tuned-[0-9]+")  # see Training.model


def located(model: str) -> str:
    """A model that this site has tuned, as a folder on this host. Any other stays as it is named."""
    return str(fetched_folder(stored_path(model))) if TUNED.fullmatch(model) else model


def spec_of(choice: ModelChoice) -> EngineSpec:
    if not choice.engine:
        return EngineSpec(PANGEA if engines.gpu_fits_pangea() else TRIAL_MODEL)
    spec = EngineSpec(**choice.engine)
    if not spec.base_url:
        check_usable(spec.model)
        return replace(spec, model=located(spec.model))
    if choice.profile is None:
        return spec
    now, spec = EngineSpec(**choice.profile.engine), replace(spec, profile=choice.profile.pk)
    if choice.profile.followed and now.base_url and now.model == spec.model:
        spec = replace(spec, base_url=now.base_url)
    # A key goes only to the server that it was given for, should the profile have changed since.
    if now.base_url != spec.base_url:
        return spec
    # An admin may since have slowed the pace, or said that the server holds other weights.
    revision = now.revision if now.model == spec.model else spec.revision
    pace = replace(spec, concurrency=now.concurrency, timeout=now.timeout)
    conceal(key := choice.profile.api_key)
    return replace(pace, api_key=key, revision=revision)


class _HeldEngines:
    """Gives the engine for a spec, and loads a folder again once its files have changed."""

    def __init__(self) -> None:
        self._held: dict[EngineSpec, CachingEngine] = {}  # the longest unused first

    def __call__(self, spec: EngineSpec) -> CachingEngine:
        files = _folder_state(spec)
        if spec in self._held and self._held[spec].files == files:
            self._held[spec] = self._held.pop(spec)
        else:
            self._make_room(spec)
            engine = engines.open_engine(spec)
            self._held[spec] = CachingEngine(
                ServedEngine(engine, spec) if isinstance(engine, ServerEngine) else engine, spec, files
            )
        return self._held[spec]

    def _make_room(self, spec: EngineSpec) -> None:
        """Before loading, or the memory would have to hold both. A server never displaces weights."""
        alike = [one for one in self._held if one != spec and bool(one.base_url) == bool(spec.base_url)]
        leaving = {spec, *alike[: 1 - MOST_HELD]} & self._held.keys()
        for one in leaving:
            del self._held[one]
        if leaving:
            gc.collect()

    def cache_clear(self) -> None:
        self._held.clear()


engine_for = _HeldEngines()


def _folder_state(spec: EngineSpec) -> str:
    """Empty for a model that is no folder."""
    with suppress(OSError, RuntimeError, ValueError):
        if not spec.base_url:
            files = {path.name: path.stat() for path in Path(spec.model).expanduser().iterdir()}
            return repr(sorted((name, file.st_size, file.st_mtime_ns) for name, file in files.items()))
    return ""


def engine_of_run(run: Run | BenchmarkRun) -> CachingEngine:
    """The first worker's choice of model and weights binds the others, so that a run never mixes two."""
    runs = type(run).objects.filter(pk=run.pk)
    if not run.engine:
        runs.filter(engine={}).update(engine={"model": spec_of(ModelChoice({})).model})
        run.refresh_from_db(fields=["engine"])
    engine = engine_for(spec := spec_of(ModelChoice(run.engine, run.profile)))
    if spec.base_url != run.engine.get("base_url", ""):
        _follow(run, spec.base_url, engine.revision)
    if isinstance(run, Run):
        borrowing(Run.objects.filter(pk=run.pk))
    if not run.revision:
        runs.filter(revision="").update(revision=engine.revision)
        run.refresh_from_db(fields=["revision"])
    if engine.revision != run.revision:
        raise EngineUnavailable(
            Message(
                "%(model)s has changed since this run began, from “%(before)s” to “%(now)s”. Put it "
                "back and resume, or start a new run on what was not proposed.",
                model=run.model_name,
                before=run.revision,
                now=engine.revision,
            )
        )
    return engine


@transaction.atomic
def _follow(run: Run | BenchmarkRun, address: str, revision: str) -> None:
    """A stated version still binds the run. One that only named the old address does not."""
    old, is_stated = run.engine["base_url"], run.revision and not run.revision.startswith(SERVED_BY)
    moved = {
        "engine": run.engine | {"base_url": address},
        "revision": run.revision if is_stated else revision,
    }
    if type(run).objects.filter(pk=run.pk, engine__base_url=old).update(**moved):
        note = Message(
            "This began at %(old)s. An admin confirmed that %(new)s serves the same model.",
            old=old,
            new=address,
        )
        warn(run.job_id or 0, note)
    run.refresh_from_db(fields=["engine", "revision"])
