"""Takes a model through its epochs, from the last checkpoint, and saves the result."""

import math
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from curatorium.catalog.images import original_path
from curatorium.core.errors import Refused
from curatorium.core.jobs.leases import Lease
from curatorium.core.pictures import UnreadableImage
from curatorium.core.storage import fetched, share, stored_path
from curatorium.core.translation import Message
from curatorium.datasets.snapshots.queries import read_rows
from curatorium.evaluation.training.examples import Example, ExampleFile, examples_in
from curatorium.evaluation.training.models import Step, Training
from curatorium_workers.engines.base import EngineSpec
from curatorium_workers.training.distributed import DistributedLearner, learning
from curatorium_workers.training.learner import Learner, Loss
from curatorium_workers.training.packing import Teaching
from curatorium_workers.training.tuning import write_model

CHECKPOINT_SECONDS = 60
MOST_VALIDATED = 256
SAVING_SHARE = 0.05  # of the time, at most: a large model's checkpoint takes minutes


class TrainingLoop:
    def __init__(self, lease: Lease, training: Training, spec: EngineSpec) -> None:
        self._lease, self._training, self._spec, self._plan = lease, training, spec, training.plan
        self._checkpoint = training.work_folder / "checkpoint.pt"

    def learn(self) -> None:
        examples, validation = self._examples("train"), self._examples("validation")
        if not len(examples):
            raise Refused(
                Message(
                    "The training split of “%(snapshot)s” has nothing to learn from.",
                    snapshot=self._training.snapshot,
                )
            )
        per_epoch = math.ceil(len(examples) / self._plan.batch)
        steps = per_epoch * self._plan.epochs
        with learning(self._spec, self._plan, stored_path("encodings")) as learner:
            done = learner.resume(self._checkpoint) if self._latest_checkpoint().exists() else 0
            with self._lease.checkpoint(total=steps, done=done):
                self._training.steps.filter(number__gt=done or -1).delete()
            if not done:
                self._record(0, None, self._validate(learner, validation))
            save_at = time.monotonic() + CHECKPOINT_SECONDS
            for step, batch in self._batches(examples, per_epoch, done):
                loss = learner.learn(_teachings(batch), self._plan.rate_at(step, steps))
                self._record(step, loss, None if step % per_epoch else self._validate(learner, validation))
                if step == steps or time.monotonic() >= save_at:
                    save_at = self._save(learner, step)
        if not self._training.steps.exclude(loss=None).exists():
            raise Refused(Message("Nothing was learned: every example was withheld, unreadable or too long."))

    def save_model(self) -> None:
        if not self._training.model_folder.exists():
            write_model(self._spec, self._plan, self._latest_checkpoint(), self._training.model_folder)
        share(self._training.model_folder)

    def _latest_checkpoint(self) -> Path:
        """A worker on another host may have gone further."""
        return fetched(self._checkpoint, afresh=True)

    def _examples(self, split: str) -> ExampleFile:
        """Written once, so that a resumed training meets them in the same order."""
        file = ExampleFile(self._training.work_folder / f"{split}.jsonl")
        if not file.exists():
            examples = examples_in(read_rows(self._training.snapshot, split), self._plan)
            file.write(examples, self._training.held_path if split == "train" else None)
        return file

    def _batches(self, file: ExampleFile, per_epoch: int, done: int) -> Iterator[tuple[int, list[Example]]]:
        size = self._plan.batch
        for epoch in range(done // per_epoch, self._plan.epochs):
            order = file.shuffled(self._plan.seed, epoch)
            for at in range(max(0, done - epoch * per_epoch), per_epoch):
                yield epoch * per_epoch + at + 1, file.read(order[at * size : (at + 1) * size])

    def _validate(self, learner: Learner | DistributedLearner, file: ExampleFile) -> float | None:
        chosen, size = file.shuffled(self._plan.seed)[:MOST_VALIDATED], self._plan.batch
        total, tokens = 0.0, 0
        for at in range(0, len(chosen), size):
            loss = learner.measure(_teachings(file.read(chosen[at : at + size])))
            total, tokens = total + loss.total, tokens + loss.tokens
            self._lease.report()
        return total / tokens if tokens else None

    def _record(self, step: int, loss: Loss | None, validation_loss: float | None) -> None:
        learned = {"loss": loss.mean, "left_out": loss.left_out} if loss else {}
        with self._lease.checkpoint(done=step):
            Step.objects.create(
                training=self._training, number=step, validation_loss=validation_loss, **learned
            )

    def _save(self, learner: Learner | DistributedLearner, step: int) -> float:
        """Returns when to save again."""
        began = time.monotonic()
        learner.save(self._checkpoint, step)
        share(self._checkpoint)
        with self._lease.checkpoint():
            self._lease.row.update(attempts=1)  # a crash before this point is not held against the job
        return time.monotonic() + max(CHECKPOINT_SECONDS, (time.monotonic() - began) / SAVING_SHARE)


def _teachings(examples: Iterable[Example]) -> list[Teaching]:
    """In plain values, which a process without Django can receive."""
    teachings = []
    for example in examples:
        try:
            path = example.image.path if example.image else None
        except (UnreadableImage, FileNotFoundError):
            assert example.image
            path = original_path(example.image.sha256)  # the learner will count it as left out
        teachings.append(Teaching(path, [(*one,) for one in example.exchanges]))
    return teachings
