"""What slices, measures and outcomes are called for people."""

from curatorium.catalog.fields import FIELDS
from curatorium.core.translation import Message, joined, language_name, place_name
from curatorium.evaluation.scoring.marks import Provenance
from curatorium.inference.proposals.models import Run
from curatorium.review.browsing.facets import Century
from curatorium.review.workbench.filters import value_name
from curatorium.terms.languages import language_code

NOT_RECORDED = Message("Not recorded")
MEASURES = {
    "mean": Message("Mean"),
    "accuracy": Message("Accuracy"),
    "exact_match": Message("Exact match"),
    "partial_match": Message("Partial match"),
    "ctx": Message("Ctx"),
    "acc": Message("Acc"),
    "baseline": Message("Commonest value"),
}
OUTCOMES = {
    "correct": Message("Correct"),
    "partial": Message("Partly right"),
    "incorrect": Message("Incorrect"),
    "unsure": Message("Unsure"),
    "abstained": Message("Abstained"),
    "unreadable": Message("Unreadable"),
    "no_reference": Message("No reference"),
    "failed": Message("Failed"),
    "unjudged": Message("Not judged"),
}
_REFERENCES = {"reviewed": Message("Reviewed"), "unreviewed": Message("Unreviewed")}
_CENTURY = Century("century", "Century", "century", NOT_RECORDED)


def slice_name(dimension: str, value: str) -> str:
    if not value:
        return NOT_RECORDED
    if dimension == "century":
        return _CENTURY.wording(value)
    if dimension in ("country", "region"):
        return place_name(value)
    if dimension == "language":
        return language_name(value)
    if dimension == "subset":
        return _subset_name(value)
    return _REFERENCES[value] if dimension == "reference" else value_name(dimension, value)


def _subset_name(value: str) -> str:
    """CVQA's are stored as a language and a country, in English."""
    language, _, country = value.partition(", ")
    name = joined([language_name(language_code(language) or language), place_name(country)], ", ")
    return name if name == value else value


def measure_name(measure: str) -> str:
    """Of one of MEASURES, or of a field."""
    return FIELDS[measure].label if measure in FIELDS else MEASURES.get(measure, measure)


def memory_setting(about: Provenance) -> str:
    return {True: Message("On"), False: Message("Off"), None: Message("Not known")}[about.memory]


def evidence_setting(about: Provenance) -> str:
    return Run.Evidence(about.evidence).label if about.known_evidence else Message("Not known")


def conditions_of(about: Provenance) -> str:
    """What the model had to go on, in brief."""
    evidence = {
        "all": Message("all evidence"),
        "image": Message("image only"),
        None: Message("evidence not known"),
    }
    memory = {True: Message("memory on"), False: Message("memory off"), None: Message("memory not known")}
    return joined([evidence[about.known_evidence], memory[about.memory]], ", ")


def subject_of(about: Provenance) -> str:
    """The benchmark, with whatever tells it from its like."""
    snapshot = about.snapshot and Message("test split of “%(snapshot)s”", snapshot=about.snapshot)
    return joined([about.benchmark, about.setting, snapshot], ", ")
