"""Starting a run of either task, from the options that the command and the API share."""

from collections.abc import Mapping
from typing import Any

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.imports.culturalground.plans import Choice
from curatorium.inference.proposals.actions import RunControls, start_run
from curatorium.inference.proposals.models import NO_MODEL, VQA, Run
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.inference.proposals.selection import regions, select_objects, selection_in
from curatorium.review.browsing.preview import strictly
from curatorium.review.workbench.answer_runs import AnswerControls, start_answering
from curatorium.terms.text import fold, storable


def start(collection: Collection, model: ModelChoice, options: Mapping[str, Any], by: User | None) -> Run:
    """`options` are named as the command's are, and any may be left out. `memory` is true or false."""
    limit, judge = options.get("limit"), bool(options.get("judge"))
    if options.get("task") == VQA:
        if model.engine.get("model") == NO_MODEL:
            raise Refused("Only a model can answer pairs. Name one, or take the default.")
        choice = Choice.typed(options.get("country", ()), options.get("language", ()), limit)
        facets, only_new = (
            {"country": choice.countries, "language": choice.languages},
            bool(options.get("new")),
        )
        return start_answering(
            collection, model, by, facets=facets, only_new=only_new, limit=limit, judge_at_once=judge
        )
    within, region, lender = (
        strictly(options.get("within", "")),
        options.get("region"),
        options.get("memory_from"),
    )
    selection = selection_in({**options, "region": region and _region(region), "within": within.description})
    return start_run(
        collection,
        within.of(select_objects(collection, {**selection, "field": options.get("field")})),
        model,
        by,
        selection=selection,
        limit=limit,
        fields=options.get("field") or (),
        evidence=options.get("evidence") or "",
        memory=options.get("memory", True),
        memory_from=find_collection(by, lender) if lender else None,
        judge_at_once=judge,
    )


def _region(typed: str) -> str:
    for name in regions():
        if fold(name) == fold(typed):
            return name
    raise Refused(f"“{storable(typed)}” is not a region. The regions are: {'; '.join(regions())}.")


def controls_of(run: Run, by: User | None) -> RunControls:
    return (AnswerControls if run.task == VQA else RunControls)(run, by)
