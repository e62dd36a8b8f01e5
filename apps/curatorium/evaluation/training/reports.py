"""A training's settings and outcome, in words and as JSON."""

from typing import Any

from curatorium.catalog.fields import FIELDS
from curatorium.core.translation import Message, in_few_digits, joined
from curatorium.evaluation.training.comparison import Comparison, comparisons
from curatorium.evaluation.training.models import Training
from curatorium.evaluation.training.plans import METHODS, WORDINGS, Plan
from curatorium.evaluation.training.queries import left_out


def terms_of(plan: Plan) -> list[tuple[str, str]]:
    return [
        (
            Message("Method"),
            Message("LoRA of rank %(rank)s", rank=plan.rank)
            if plan.method == "lora"
            else METHODS[plan.method],
        ),
        (Message("Fields"), joined((FIELDS[name].label for name in plan.fields), ", ") or Message("All")),
        (Message("Answers"), WORDINGS[plan.wording]),
        (Message("Epochs"), str(plan.epochs)),
        (Message("Batch size"), str(plan.batch)),
        (Message("Learning rate"), in_few_digits(plan.peak_rate)),
        (Message("Processes"), str(plan.processes)),
        (
            Message("Scored by"),
            Message("The rules, then the judge model") if plan.judge else Message("The rules alone"),
        ),
        (Message("Seed"), str(plan.seed)),
    ]


def as_json(training: Training) -> dict[str, Any]:
    return {
        "training": training.pk,
        "name": training.name,
        "stage": training.stage,
        "base": training.engine.get("model"),
        "revision": training.revision,
        "snapshot": training.snapshot.name,
        "settings": training.settings,
        "profile": training.result and training.result.name,
        "folder": training.result and str(training.model_folder),
        "steps": list(training.steps.order_by("number").values("number", "loss", "validation_loss")),
        "left_out": left_out(training),
        "scores": training.scores,
    }


def as_text(training: Training) -> str:
    lines = [f"“{training.result or training}” is {training.model_name}, tuned on “{training.snapshot}”."]
    if passed_over := left_out(training):
        lines.append(f"Answers passed over, as too long or for an unreadable image: {passed_over:,}.")
    for comparison in comparisons(training):
        lines += ["", *_table(comparison)]
    if training.result and not training.result.is_default:
        lines += ["", f"To make it the default: curatorium train --promote {training.pk}"]
    return "\n".join(lines)


def _table(comparison: Comparison) -> list[str]:
    if not comparison.groups:
        return [f"“{comparison.snapshot}” had no test row that could be scored."]
    lines = [
        f"Right on the test split of “{comparison.snapshot}”, with memory off, from {comparison.shown}:",
        f"{'':<34}{'n':>7}{'base':>8}{'tuned':>8}  points (95% interval)",
    ]
    for heading, changes in comparison.groups:
        for one in changes:
            label = one.label if heading == "All" else f"{heading}: {one.label}"
            shares = f"{one.before.value:>8.1%}{one.after.value:>8.1%}"
            lines.append(f"{label[:34]:<34}{one.n:>7,}{shares}  {one.points} ({one.range}), {one.finding}")
    if any(comparison.unsure):
        lines.append("Not settled, and counted as wrong: {:,} base, {:,} tuned.".format(*comparison.unsure))
    if comparison.failed:
        lines.append(f"Left out, because a model failed on them: {comparison.failed:,}.")
    return lines
