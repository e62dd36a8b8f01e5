"""Starting, steering and promoting fine-tunings. A person of None is the command line."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import IntegrityError, transaction

from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.storage import remove
from curatorium.core.translation import Message
from curatorium.datasets.models import Snapshot
from curatorium.datasets.withheld import describe_withheld
from curatorium.evaluation.training.models import Training
from curatorium.evaluation.training.plans import Plan
from curatorium.evaluation.training.queries import withheld_since
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profile_actions import set_default
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.terms.text import storable

TRAIN = "train"


def check_request(name: str, base: ModelChoice, plan: Plan) -> tuple[str, Plan]:
    """The name and the plan as they are stored."""
    name, plan = " ".join(storable(name).split()), plan.checked()
    if not 0 < len(name) <= 100:
        raise Refused(Message("The tuned model needs a name of 1 to 100 characters."))
    if Profile.objects.filter(name=name).exists() or Training.objects.filter(name=name).exists():
        raise Refused(
            Message(
                "There is already a model or a training called “%(name)s”. Choose another name.", name=name
            )
        )
    if base.engine.get("base_url"):
        raise Refused(
            Message(
                "“%(profile)s” runs on a server. Training needs a hub id or a folder.", profile=base.profile
            )
        )
    if base.engine.get("four_bit") and plan.method == "full":
        raise Refused(Message("Weights in 4 bits cannot learn. Use LoRA, or a profile without 4-bit."))
    return name, plan


@transaction.atomic
def start_training(
    name: str,
    snapshot: Snapshot,
    base: ModelChoice,
    plan: Plan,
    by: User | None,
    benchmarks: Sequence[Snapshot] = (),
) -> Training:
    if by:
        by.require(Permission.ADMINISTER)
    name, plan = check_request(name, base, plan)
    if not rows_in(snapshot, "train"):
        raise Refused(
            Message(
                "“%(snapshot)s” has no training rows. Freeze more objects, or a lower level of trust.",
                snapshot=snapshot,
            )
        )
    others = [one for one in benchmarks if one != snapshot]
    if empty := [one for one in others if not rows_in(one, "test")]:
        raise Refused(
            Message("“%(snapshot)s” has no test rows, so a model cannot be scored on it.", snapshot=empty[0])
        )
    try:
        training = Training.objects.create(
            name=name,
            snapshot=snapshot,
            profile=base.profile,
            engine=base.engine,
            settings=asdict(plan),
            job=jobs.start_job(TRAIN, Queue.MODELS, {}, by),
        )
    except IntegrityError:
        raise Refused(Message("Somebody has just started a training called “%(name)s”.", name=name)) from None
    training.benchmarks.set(others)
    return training


def rows_in(snapshot: Snapshot, split: str) -> int:
    return snapshot.summary["splits"][split]


def add_result(training: Training) -> None:
    """A profile like its base's. It is no default until an admin says so."""
    engine = training.engine | {"model": training.model, "revision": ""}
    is_taken = Profile.objects.filter(name=training.name).exists()
    name = f"{training.name[:70]} (training {training.pk})" if is_taken else training.name
    training.result = Profile.objects.create(name=name, engine=engine)
    training.save(update_fields=["result"])


class TrainingControls(JobControls[Training]):
    permission = Permission.ADMINISTER
    allowed = ("pause", "resume", "promote", "discard")
    parameter = "change"
    resume_label = Message("Resume from the last checkpoint")

    @transaction.atomic
    def discard(self) -> None:
        """Its files go too, so not while a profile names them."""
        training, job = self.owner, self.locked_job()
        if job.is_running:
            raise Refused(Message("“%(training)s” is running. Pause it first.", training=training))
        if profile := Profile.objects.filter(engine__model=training.model).first():
            raise Refused(
                Message(
                    "The profile “%(profile)s” uses this model. Delete it first, under Models.",
                    profile=profile,
                )
            )
        folder = training.folder
        jobs.stop(job, Job.State.CANCELLED)
        audit.record(
            audit.Event.DELETION, self.by, Message("Deleted the tuned model “%(name)s”.", name=training)
        )
        training.delete()
        transaction.on_commit(lambda: remove(folder))

    @transaction.atomic
    def promote(self) -> None:
        self.locked_job()
        training = self.owner
        if training.stage != Training.Stage.DONE:
            raise Refused(
                Message("“%(training)s” has not been scored against its base yet.", training=training)
            )
        if training.result is None:
            raise Refused(Message("The profile of “%(training)s” has been deleted.", training=training))
        if withheld := withheld_since(training):
            raise Refused(
                Message(
                    "“%(training)s” learned from %(objects)s. Train again to leave that out.",
                    training=training,
                    objects=describe_withheld(withheld),
                )
            )
        set_default(Profile.Use.PROPOSING, training.result, self.by)
