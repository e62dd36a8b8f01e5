"""A fine-tuning, stage by stage. Each stage goes on from where it was stopped."""

import gc
from dataclasses import replace

from django.utils import timezone

from curatorium.core.errors import Refused
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.storage import remove
from curatorium.core.translation import Message
from curatorium.evaluation.training import actions
from curatorium.evaluation.training.comparison import summarise
from curatorium.evaluation.training.models import Training
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.loaded import engine_for, located, spec_of


@handles(actions.TRAIN)
def train(lease: Lease) -> None:
    from curatorium_workers.training.evaluation import evaluate
    from curatorium_workers.training.loop import TrainingLoop

    training = Training.objects.select_related("snapshot").get(job=lease.job)
    base = _base_of(lease, training)
    loop = TrainingLoop(lease, training, base)
    if training.stage == Training.Stage.LEARNING:
        _make_room()
        loop.learn()
        _enter(lease, training, Training.Stage.SAVING)
    if training.stage == Training.Stage.SAVING:
        _make_room()
        loop.save_model()
        with lease.checkpoint():
            actions.add_result(training)
            _enter(lease, training, Training.Stage.SCORING)
    remove(training.work_folder)
    evaluate(lease, training, base, replace(base, model=located(training.model), revision=""))
    training.scores = summarise(training)
    with lease.checkpoint():
        training.save(update_fields=["scores"])
        _enter(lease, training, Training.Stage.DONE)


def _base_of(lease: Lease, training: Training) -> EngineSpec:
    """The first worker's choice of model and weights binds any that goes on after it."""
    from curatorium_workers.engines.checkpoint import Checkpoint

    spec = spec_of(ModelChoice(training.engine))
    revision = Checkpoint.find(spec.model, spec.revision).revision()
    if training.revision not in ("", revision):
        raise Refused(
            Message(
                "%(model)s has changed since this training began, from “%(before)s” to “%(now)s”. Put "
                "it back and resume, or train again.",
                model=training.model_name,
                before=training.revision,
                now=revision,
            )
        )
    training.engine, training.revision = training.engine or {"model": spec.model}, revision
    with lease.checkpoint():
        training.save(update_fields=["engine", "revision"])
    return spec


def _make_room() -> None:
    engine_for.cache_clear()
    gc.collect()


def _enter(lease: Lease, training: Training, stage: Training.Stage) -> None:
    training.stage = stage
    with lease.checkpoint(paced_from=timezone.now()):
        training.save(update_fields=["stage"])
