"""Reading lmms-eval's sample log as a run: of a task that was exported from here, or of CVQA or MaRVL."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import transaction

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Collection, Object
from curatorium.catalog.queries import open_to
from curatorium.catalog.vqa.models import Pair
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.forms import as_id
from curatorium.core.translation import Message
from curatorium.datasets.writers.lmms_task import ROW
from curatorium.evaluation.benchmarks.asking import as_put, start_scoring
from curatorium.evaluation.benchmarks.models import BenchmarkRun, Question
from curatorium.evaluation.benchmarks.published.files import json_items
from curatorium.evaluation.benchmarks.published.questions import PROMPTS, benchmark_of, entry_of
from curatorium.evaluation.benchmarks.replies import mark
from curatorium.imports.records import place_in_words
from curatorium.inference.proposals.actions import draft_proposal
from curatorium.inference.proposals.models import VQA, Run
from curatorium.inference.requests import Reply
from curatorium.review.enqueue import enqueue
from curatorium.review.workbench.answer_runs import draft_answer
from curatorium.terms.text import storable

LONGEST_NAME = 180


@dataclass(frozen=True)
class Sample:
    place: str
    task: str
    node: Any
    fault: str = ""

    @property
    def reply(self) -> str:
        """Pangea's fork wraps it in a list."""
        reply = self.node.get("filtered_resps")
        while isinstance(reply, list) and len(reply) == 1:
            reply = reply[0]
        if not isinstance(reply, str):
            raise Refused(Message("It has no single text under filtered_resps."))
        return storable(reply)

    @property
    def failure(self) -> str:
        """lmms-eval logs a server's failure in the place of its answer."""
        return self.reply if self.reply.startswith("[LMMS_EVAL_REQUEST_FAILED") else ""


@dataclass
class Arrival:
    runs: list[Run] = field(default_factory=list)  # one for each collection's fields, and one for its pairs
    benchmark_run: BenchmarkRun | None = None
    created: int = 0
    unchanged: int = 0
    rejected: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": [
                {"run": str(one.pk), "task": one.task, "collection": one.collection.name} for one in self.runs
            ],
            "benchmark_run": self.benchmark_run and self.benchmark_run.pk,
            "created": self.created,
            "unchanged": self.unchanged,
            "rejected": len(self.rejected),
            "warnings": self.rejected,
        }


def read_log(path: Path, name: str, by: User | None, collection: Collection | None = None) -> Arrival:
    """The same file under the same name adds only what it could not before.

    `collection` says where a published benchmark's questions are, should several hold them.
    """
    if by:
        by.require(Permission.IMPORT)
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise Refused(Message("A run's name needs 1 to %(most)s printable characters.", most=LONGEST_NAME))
    try:
        samples, digest = list(_samples(path)), sha256_of(path)
    except (Refused, OSError) as error:
        raise Refused(
            Message(
                "%(place)s: %(reason)s",
                place=storable(path.name),
                reason=getattr(error, "strerror", None) or error,
            )
        ) from error
    with transaction.atomic():
        return _Reader(name, digest, by, collection).read(samples, storable(path.name))


def _samples(path: Path) -> Iterator[Sample]:
    for item in json_items(path):
        if isinstance(item.node, dict) and isinstance(logs := item.node.get("logs"), list):
            config = item.node.get("model_configs")
            task = str(config.get("task", path.stem)) if isinstance(config, dict) else path.stem
            yield from (
                Sample(Message("sample %(number)s", number=str(number)), task, node)
                for number, node in enumerate(logs, 1)
            )
        else:
            yield Sample(item.place, path.stem, item.node, item.fault)


@dataclass
class _Reader:
    name: str
    digest: str
    by: User | None
    collection: Collection | None
    arrival: Arrival = field(default_factory=Arrival)
    seen: dict[Any, str] = field(default_factory=dict)

    def read(self, samples: Sequence[Sample], file_name: str) -> Arrival:
        arrival = self.arrival
        for sample in samples:
            try:
                is_new = self._record(sample)
            except _Taken:
                raise
            except Refused as refusal:
                arrival.rejected.append(
                    Message("%(place)s: %(reason)s", place=place_in_words(sample.place), reason=refusal)
                )
            else:
                arrival.created += is_new
                arrival.unchanged += not is_new
        if not self.seen:
            first = arrival.rejected[0] if arrival.rejected else Message("It is empty.")
            raise Refused(
                Message("%(file)s holds no answer that can be used. %(reason)s", file=file_name, reason=first)
            )
        for run in arrival.runs:
            if run.task != VQA:
                enqueue(run)
        if arrival.benchmark_run and arrival.created:
            start_scoring(arrival.benchmark_run, self.by)
        return arrival

    def _record(self, sample: Sample) -> bool:
        if sample.fault or not isinstance(sample.node, dict):
            raise Refused(sample.fault or Message("It is not a JSON object."))
        if ROW in sample.node:
            return self._proposal(sample, _row(sample.node[ROW]))
        if benchmark := benchmark_of(sample.node.get("doc")):
            return self._answer(sample, benchmark)
        raise Refused(
            Message(
                "It is not a sample of a task that Curatorium wrote, nor of CVQA or MaRVL. Give the "
                "file that lmms-eval writes with --log_samples, not its results."
            )
        )

    def _once(self, key: Any, sample: Sample) -> None:
        if key in self.seen:
            raise Refused(
                Message("The same question was answered at %(place)s.", place=place_in_words(self.seen[key]))
            )
        self.seen[key] = sample.place

    def _proposal(self, sample: Sample, row: dict[str, str]) -> bool:
        objects = open_to(self.by, Object.objects.select_related("collection").defer("raw", "search_text"))
        place = self.collection.name if self.collection else row["collection"]
        if not (
            obj := objects.filter(
                collection=self.collection or Collection.objects.named(place), external_id=row["external_id"]
            ).first()
        ):
            raise Refused(
                Message(
                    "“%(collection)s” has no object with the id “%(external_id)s”.",
                    collection=place[:200],
                    external_id=row["external_id"][:200],
                )
            )
        if obj.withheld:
            raise Refused(Message("Its object has been withheld."))
        pair = Pair.objects.filter(pk=as_id(row["pair"]) or 0, object=obj).first()
        if not pair and row["field"] not in FIELDS:
            raise Refused(Message("It answers no field, and no question that its object has here."))
        name = VQA if pair else row["field"]
        self._once((obj.pk, name, pair and pair.pk), sample)
        run = self._run(obj.collection, VQA if pair else "metadata")
        if run.proposals.filter(object=obj, field=name, pair=pair).exists():
            return False
        reply = Reply(error=sample.failure) if sample.failure else Reply(sample.reply)
        if pair:
            proposal = draft_answer(run, pair, reply)
            proposal.evidence = {"question": row["asked"]}  # the pair's may have been corrected since
        else:
            proposal = draft_proposal(name, reply, run=run, object=obj, image_id=obj.cover_id)
        proposal.save()
        return True

    def _run(self, collection: Collection, task: str) -> Run:
        for run in self.arrival.runs:
            if (run.collection_id, run.task) == (collection.pk, task):
                return run
        name = f"{self.name} (questions)" if task == VQA else self.name
        about = {"digest": self.digest, "task": task, "started_by": self.by}
        run, _ = collection.runs.get_or_create(name=name, defaults=about)
        if (run.digest, run.task) != (self.digest, task):
            raise _Taken(name)
        self.arrival.runs.append(run)
        return run

    def _answer(self, sample: Sample, benchmark: str) -> bool:
        entry = entry_of(sample.node["doc"], benchmark, sample.task)
        questions = open_to(self.by, Question.objects.filter(benchmark=benchmark, key=entry.key))
        if self.collection:
            questions = questions.filter(collection=self.collection)
        question = questions.select_related("object", "collection").order_by("pk").first()
        setting = "english" if "translated" in sample.task.lower() else "local"
        if not question or question.wordings.get(setting) != entry.wordings.get(setting, {}):
            raise Refused(
                Message(
                    "No such question as “%(key)s” is here. Add the benchmark's own files first.",
                    key=entry.key,
                )
            )
        if question.object.withheld:
            raise Refused(Message("Its picture has been withheld."))
        reply = sample.reply
        self._once(question.pk, sample)
        run = self.arrival.benchmark_run or self._benchmark_run(question, setting)
        if earlier := run.answers.filter(object=question.object, setting=setting, key=question.key).first():
            if earlier.reply != reply:
                raise _Taken(self.name)
            return False
        answer = as_put(run, question, setting)
        answer.reply, answer.error = reply, sample.failure
        mark(answer, benchmark).save()
        return True

    def _benchmark_run(self, question: Question, setting: str) -> BenchmarkRun:
        """A model's logs of several tasks, one for each language perhaps, make one run."""
        self.collection = question.collection
        run, _ = BenchmarkRun.objects.get_or_create(
            collection=question.collection,
            name=self.name,
            defaults={"benchmark": question.benchmark, "settings": [], "prompts": {}},
        )
        run.prompts[setting] = PROMPTS[question.benchmark][setting]
        run.settings = [one for one in PROMPTS[question.benchmark] if one in run.prompts]
        run.save()
        self.arrival.benchmark_run = run
        return run


class _Taken(Refused):
    """The fault of the whole log, and of no one sample."""

    def __init__(self, name: str) -> None:
        super().__init__(
            Message(
                "A run called “%(name)s” came from another file, and runs never change. Choose a new name.",
                name=name,
            )
        )


def _row(given: Any) -> dict[str, str]:
    with suppress(TypeError, ValueError, RecursionError):
        row = json.loads(given)
        if isinstance(row, dict):
            names = ("collection", "external_id", "field", "pair", "asked")
            return {name: storable(str(row.get(name) or "")) for name in names}
    raise Refused(Message("Its %(row)s is not as the exported task writes it.", row=ROW))
