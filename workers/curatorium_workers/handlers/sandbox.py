"""A trial in the sandbox. Beside its report it writes only to the caches of replies and embeddings."""

from collections.abc import Sequence
from pathlib import PurePath

from curatorium.catalog.fields import CREATOR, ORIGIN, PERIOD
from curatorium.catalog.models import Object
from curatorium.catalog.queries import current_claims
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Profile, Proposal
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.queries import proposable
from curatorium.learning.lessons.actions import SANDBOX
from curatorium.learning.lessons.models import Trial
from curatorium.learning.lessons.sandbox.episodes import Curriculum, teach
from curatorium.learning.lessons.sandbox.languages import LANGUAGES
from curatorium.learning.lessons.sandbox.subjects import FIELDS, Sight, Subject
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.precedents import SAME_PHOTOGRAPH
from curatorium.learning.memory.vectors import vectors_of
from curatorium.learning.weighing.proposals import prior_of
from curatorium.terms.dates import YearRange, describe_years
from curatorium_workers import recall
from curatorium_workers.asking import ask_by_image, asks_about
from curatorium_workers.engines.base import Engine
from curatorium_workers.loaded import engine_for, spec_of

_OBJECTS_PER_CALL = 16


@handles(SANDBOX)
def sandbox(lease: Lease) -> None:
    params = lease.job.params
    spec = spec_of(ModelChoice(params["engine"], Profile.objects.filter(pk=params["profile"]).first()))
    chosen = params["taught"] + params["unseen"]
    lease.report(done=0, total=len(chosen) + len(LANGUAGES))
    engine, encoder = engine_for(spec), recall.choose_encoder()
    subjects: dict[int, Subject] = {}
    for at, batch in enumerate(batches(chosen, _OBJECTS_PER_CALL)):
        subjects |= _subjects(lease, engine, encoder, batch)
        lease.report(done=at * _OBJECTS_PER_CALL + len(batch))
    unseen = [subjects[pk] for pk in params["unseen"] if pk in subjects]
    taught = [
        subjects[pk] for pk in params["taught"] if pk in subjects and not _is_copy(subjects[pk], unseen)
    ]
    if not taught or not any(one.sight.answers for one in unseen):
        raise Refused(Message("The model answered about too few objects for anything to be measured."))
    prior = prior_of(spec.model, engine.briefing.gives_reason)
    curriculum = Curriculum(list(batches(taught, params["plan"]["objects_per_episode"])), unseen, prior)
    languages = []
    for language in LANGUAGES:
        languages.append(teach(curriculum, language))
        lease.report(done=len(chosen) + len(languages))
    report = {
        "model": PurePath(spec.model).name,
        "encoder": PurePath(encoder.name).name,
        "episodes": len(curriculum.episodes),
        "taught": len(taught),
        "unseen": len(unseen),
        "of_unseen_types": len(curriculum.of_unseen_types),
        "left_out": len(chosen) - len(taught) - len(unseen),
        "languages": languages,
    }
    with lease.checkpoint():
        Trial.objects.filter(job=lease.job).update(report=report)


def _is_copy(subject: Subject, others: Sequence[Subject]) -> bool:
    return any(subject.sight.vector @ other.sight.vector >= SAME_PHOTOGRAPH for other in others)


@asks_about(lambda lease, engine, encoder, ids: Object.objects.filter(pk__in=ids))
def _subjects(lease: Lease, engine: Engine, encoder: Encoder, ids: Sequence[int]) -> dict[int, Subject]:
    """Without those that were withheld meanwhile, or that a model failed on."""
    objects = proposable(Object.objects.filter(pk__in=ids)).select_related("cover")
    list(recall.embed_missing(lease, encoder, objects))
    vectors = vectors_of(encoder, [obj.cover_id for obj in objects if obj.cover_id])
    claims, subjects = current_claims(ids), {}
    for obj, answers in _answers(engine, [obj for obj in objects if obj.cover_id in vectors]).items():
        assert obj.cover_id
        makers = [claim.wording for claim in claims[obj.pk][CREATOR.name] if not claim.machine_made]
        facts, year = {CREATOR.name: makers[0] if makers else "", ORIGIN.name: obj.country}, None
        if obj.year_begin is not None and obj.year_end is not None:
            facts[PERIOD.name] = describe_years(YearRange(obj.year_begin, obj.year_end))
            year = (obj.year_begin + obj.year_end) // 2
        subjects[obj.pk] = Subject(
            Sight(obj.pk, vectors[obj.cover_id], answers), facts, obj.object_type, year
        )
    return subjects


def _answers(engine: Engine, objects: Sequence[Object]) -> dict[Object, dict[str, str]]:
    proposals = ask_by_image(engine, [(obj, field) for obj in objects for field in FIELDS])
    failed = {one.object: one.note for one in proposals if one.status == Proposal.Status.FAILED}
    if len(failed) == len(objects) > 1:
        raise Refused(Message("The model failed to answer: %(error)s", error=failed[objects[0]]))
    answers: dict[Object, dict[str, str]] = {obj: {} for obj in objects if obj not in failed}
    for one in proposals:
        if one.value and one.object in answers:
            answers[one.object][one.field] = one.value
    return answers
