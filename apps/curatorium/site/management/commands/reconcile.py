from typing import Any

from django.core.management.base import CommandParser
from django.db.models import Count

from curatorium.catalog.models import Claim
from curatorium.catalog.queries import find_collection
from curatorium.catalog.vocabularies.actions import checked_fields
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.queries import vocabularies_of
from curatorium.core.errors import Refused
from curatorium.review.values.reconciling import described
from curatorium.site import commands


class Command(commands.Command):
    help = "List the concepts that a field's distinct values may mean. It changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--collection", required=True)
        parser.add_argument("--field", required=True)

    def run(self, **options: Any) -> commands.Outcome:
        collection, (field,) = (
            find_collection(None, options["collection"]),
            checked_fields([options["field"]]),
        )
        if not vocabularies_of(field):
            raise Refused(
                f"“{field}” has no vocabulary. Add one with: vocabulary add NAME FILE --field {field}."
            )
        claims = Claim.objects.filter(object__collection=collection, field=field, current=True).order_by()
        counts = dict(claims.values_list("wording").annotate(uses=Count("object", distinct=True)))
        commonest = sorted(counts, key=lambda text: (-counts[text], text))
        found = match(field, commonest, objects=collection.holdings.all(), outside=True)
        matches = [described(text, counts[text], found[text]) for text in commonest]
        totals = {
            name: sum(one["status"] == name for one in matches)
            for name in ("clear", "unclear", "none", "withheld", "failed")
        }
        lines = [
            f"{one['objects']:>8,}  {' '.join(one['value'].split())} → {_outcome(one)}" for one in matches
        ]
        summary = ", ".join(f"{name} {count:,}" for name, count in totals.items())
        return commands.Outcome(
            {"collection": collection.name, "field": field, "counts": totals, "matches": matches},
            "\n".join([*lines, f"Values: {summary}. Nothing was changed."]),
            flawed=bool(totals["failed"]),
        )


def _outcome(one: dict[str, Any]) -> str:
    if one["uri"]:
        return f"{one['label']} <{one['uri']}>"
    rivals = " | ".join(
        f"{each['label']} [{each['broader']}]".removesuffix(" []") for each in one["candidates"][:3]
    )
    return one["error"] or (f"unclear: {rivals}" if rivals else "no match")
