"""Scoring a run: a kept score for each setting, and what only a benchmark with settings can show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from curatorium.catalog.vqa.wording import LETTERS
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.core.statistics import Sample, allowing_for_many
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks.models import Answer, Benchmark, BenchmarkRun, Question
from curatorium.evaluation.benchmarks.probe.settings import Setting
from curatorium.evaluation.benchmarks.published.questions import SETTINGS
from curatorium.evaluation.benchmarks.replies import mark
from curatorium.evaluation.scoring.baselines import with_commonest
from curatorium.evaluation.scoring.comparison import compare
from curatorium.evaluation.scoring.exposure import trained_on
from curatorium.evaluation.scoring.marks import Mark, Provenance
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.scores import keep_score
from curatorium.evaluation.scoring.summary import figure_of
from curatorium.terms.languages import language_name
from curatorium.terms.places import region_of

Finding = dict[str, Any]
MOST_FALLBACKS = 10
_OUTSIDE = Message("These answers were read from a log. Nothing is known of what the model was trained on.")
DIMENSIONS = {
    Benchmark.PROBE.value: {"country": Message("Country"), "region": Message("Region")},
    Benchmark.CVQA.value: {
        "language": Message("Language"),
        "country": Message("Country"),
        "subset": Message("Subset"),
        "topic": Message("Kind"),
    },
    Benchmark.MARVL.value: {"language": Message("Language"), "topic": Message("Kind")},
}


def label_of(run: BenchmarkRun, setting: str) -> str:
    return Setting.named(setting).label if run.is_probe else SETTINGS[setting]


def _plainer(run: BenchmarkRun, setting: str) -> str:
    if run.is_probe:
        return str(Setting.named(setting).plainer or "")
    return "local" if setting != "local" else ""


def score_settings(run: BenchmarkRun, by: User | None, keep: Callable[[list[Answer]], None]) -> list[Finding]:
    """`keep` is given each setting's answers that now read differently."""
    findings, scores = {}, {}
    for setting in run.settings:
        stored = run.answers.filter(setting=setting, object__withheld=False).select_related("object")
        answers = list(stored.defer("object__raw", "object__search_text").order_by("object", "key"))
        keep([one for one in answers if (one.said, one.outcome) != _read_again(one, run)])
        if answers:
            scores[setting] = _score(run, setting, answers, by)
            findings[setting] = _finding(run, setting, answers) | {"score": scores[setting].pk}
    changes = []
    for setting in scores:
        if (plainer := _plainer(run, setting)) in scores:
            with suppress(Refused):  # every question failed in one of the two
                changes.append(replace(compare(scores[plainer], scores[setting]).overall, label=setting))
    for change in allowing_for_many(changes):
        findings[change.label] |= {"against": _plainer(run, change.label), "change": asdict(change)}
    return list(findings.values())


def _read_again(answer: Answer, run: BenchmarkRun) -> tuple[str, str]:
    mark(answer, run.benchmark)
    return answer.said, answer.outcome


def _letter(answer: Answer, meaning: str) -> str:
    return LETTERS[answer.meanings.index(meaning)]


def _mark(run: BenchmarkRun, answer: Answer) -> Mark:
    slices = {
        "country": answer.country,
        "region": region_of(answer.country) or "",
        "language": answer.language,
        "subset": f"{language_name(answer.language)}, {answer.country}",
        "topic": answer.kind,
    }
    letter = f"{_letter(answer, answer.expected)}. " if run.is_probe and answer.options else ""
    return Mark(
        answer.object.external_id,
        answer.key,
        answer.outcome,
        {name: slices[name] for name in DIMENSIONS[run.benchmark]},
        answer=answer.reply,
        reference=letter + answer.expected,
        question=answer.prompt,
        reason=answer.error or (Message("Read as: %(said)s", said=answer.said) if answer.said else ""),
        object_id=answer.object_id,
    )


def _is_lettered(run: BenchmarkRun, answer: Answer) -> bool:
    return bool(answer.options) and run.benchmark != Benchmark.MARVL


def _score(run: BenchmarkRun, setting: str, answers: Sequence[Answer], by: User | None) -> Score:
    marks = [_mark(run, one) for one in answers]
    about = Provenance(
        task=run.benchmark,
        benchmark=Message("%(benchmark)s, on %(collection)s", benchmark=run.title, collection=run.collection),
        model=run.model_name,
        judge=Message("Rules"),
        dimensions=DIMENSIONS[run.benchmark],
        setting=label_of(run, setting),
        revision=run.revision,
        prompts={setting: run.prompts[setting] | ({"seed": run.seed} if run.is_probe else {})},
        memory=None if run.name else False,
        run=str(run),
        unanswered=_unanswered(run, setting, answers),
        warnings=(_OUTSIDE,) if run.name else tuple(trained_on(run.engine, (a.object_id for a in answers))),
    )
    if _is_lettered(run, answers[0]):
        marks, guesses = with_commonest(marks, key=lambda one: one.reference[0])
        about = replace(about, baselines=guesses)
    return keep_score(about, marks, by, collections=[run.collection])


def _finding(run: BenchmarkRun, setting: str, answers: Sequence[Answer]) -> Finding:
    hinted = [one for one in answers if one.hint and not one.error]
    followed = Sample.of([one.object_id for one in hinted], [one.said == one.hint for one in hinted])
    return {
        "setting": setting,
        "label": label_of(run, setting),
        "against": None,
        "change": None,
        "fallbacks": _fallbacks(answers) if run.is_probe else [],
        "letters": Counter(_letter(one, one.said) for one in answers if one.said and _is_lettered(run, one)),
        "followed_hint": figure_of(followed) if followed.n else None,
    }


def _unanswered(run: BenchmarkRun, setting: str, answers: Sequence[Answer]) -> int:
    if run.is_probe:
        assert run.job
        return (run.job.total or 0) + run.left_out.get("beyond the limit", 0) - len(answers)
    return Question.objects.filter(collection=run.collection, wordings__has_key=setting).count() - len(
        answers
    )


def _fallbacks(answers: Sequence[Answer]) -> list[Finding]:
    """The countries most often named in error, each with whose pictures it was given to."""
    mistaken: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        if answer.outcome == "incorrect":
            mistaken[answer.said][answer.expected] += 1
    wrong = sum(truths.total() for truths in mistaken.values())
    return [
        {
            "country": country,
            "times": mistaken[country].total(),
            "of_wrong": wrong,
            "instead_of": _commonest_first(mistaken[country].items())[:3],
        }
        for country, _ in _commonest_first((name, one.total()) for name, one in mistaken.items())
    ][:MOST_FALLBACKS]


def _commonest_first(counts: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    return sorted(counts, key=lambda one: (-one[1], one[0]))
