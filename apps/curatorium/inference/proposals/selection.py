"""Which objects a run covers. A selection is a small dict of filters, which the run keeps."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from curatorium.catalog.fields import FIELDS
from curatorium.catalog.models import Collection, Object
from curatorium.catalog.queries import lacking
from curatorium.catalog.search.queries import matching
from curatorium.core.translation import Message, joined, place_name
from curatorium.inference.proposals.models import TASKS_WITHOUT_MODEL, Proposal
from curatorium.inference.proposals.queries import answered
from curatorium.terms.places.gazetteer import Kind, all_places

_WORDING: dict[str, Callable[[Any], str]] = {
    "within": str,
    "q": lambda words: Message("with the words “%(words)s”", words=words),
    "region": lambda name: Message("from %(region)s", region=place_name(name)),
    "missing": lambda label: Message("%(field)s not recorded", field=label),
    "new": lambda _: Message("not proposed before"),
    "limit": lambda most: Message("at most %(most)s", most=most),
    "fields": lambda labels: Message("only %(fields)s", fields=labels),
}


def select_objects(collection: Collection, selection: Mapping[str, Any]) -> QuerySet[Object]:
    objects = matching(collection.holdings.all(), selection.get("q") or "")
    if region := selection.get("region"):
        objects = objects.filter(region=region)
    if field := selection.get("missing"):
        objects = lacking(objects, field)
    if selection.get("new"):
        proposals = Proposal.objects.filter(object=OuterRef("pk"), pair=None).exclude(
            run__task__in=TASKS_WITHOUT_MODEL
        )
        # A run on some fields alone leaves an object new for the others.
        unanswered = Q()
        for name in selection.get("field") or ():
            unanswered |= Q(~Exists(answered(proposals.filter(field=name))))
        whole = proposals.exclude(run__selection__has_key="fields")
        objects = objects.filter(unanswered or ~Exists(answered(whole)))
    return objects


def selection_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """The filters that are set, out of a form's or a command's values."""
    return {name: given[name] for name in _WORDING if given.get(name)}


def describe(selection: Mapping[str, Any]) -> list[str]:
    shown = dict(selection)
    if shown.get("missing") in FIELDS:
        shown["missing"] = FIELDS[shown["missing"]].label.lower()
    if "fields" in shown:
        shown["fields"] = joined(
            (FIELDS[name].label.lower() for name in shown["fields"] if name in FIELDS), ", "
        )
    if shown.pop("without_proposals", False):  # as the demo stores it
        shown["new"] = True
    known = [wording(shown[name]) for name, wording in _WORDING.items() if name in shown]
    return known + [f"{name}: {value}" for name, value in shown.items() if name not in _WORDING]


def regions() -> list[str]:
    return sorted(place.name for place in all_places() if place.kind is Kind.REGION)
