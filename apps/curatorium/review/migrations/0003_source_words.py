"""Record whom each decision vouched for, and what the source says of each field that has been decided."""

import hashlib
from collections import defaultdict
from itertools import islice
from typing import Any

from django.db import migrations

from curatorium.terms.dates import parse_years

UNKNOWN = "?"  # no digest is like it, so the next import states the field afresh


def digest(wordings: list[str]) -> str:
    """An import's digest, where the wordings have no details."""
    if len(wordings) != 1:
        return UNKNOWN if wordings else ""
    return hashlib.blake2s(wordings[0].encode(errors="surrogatepass"), digest_size=8).hexdigest()


def vouched_by(decision: Any, claims: dict[int, Any]) -> list[int]:
    result = decision.result
    if not decision.submission.user_id or decision.action not in ("accept", "correct", "keep"):
        return []
    meant = [
        pk for pk in result["standing"] if pk in result["confirmed"] or claims[pk].wording == decision.value
    ]
    return meant if meant and decision.action == "accept" and not result["added"] else result["standing"]


def note_vouching(
    obj: Any, name: str, claims: dict[int, Any], decisions: list[Any], undone: set[int]
) -> bool:
    """Whether a person's word holds the field."""
    for decision in decisions:
        result = decision.result
        result["standing"] = sorted(result["standing"])
        result["vouched"] = vouched_by(decision, claims)
        is_meant = decision.action == "correct" or bool(result["retired"])
        result["emptied"] = bool(decision.submission.user_id and is_meant and not result["standing"])
    standing = [one.result for one in decisions if one.submission_id not in undone]
    reviews = [result for result in standing if result["vouched"] or result["emptied"]]
    current = [claim for claim in claims.values() if claim.current]
    if reviews and reviews[-1]["emptied"] and not current:
        obj.emptied.append(name)
    elif not (reviews and any(claim.confirmed for claim in current)):
        for result in reviews:  # overtaken, and the catalogue stays as it is
            result.update(vouched=[], emptied=False)
        return False
    return True


def first_said(claims: dict[int, Any], entries: list[Any], name: str, withdrawn: set[int]) -> list[int]:
    """What the source said before the first change that an import still answers for."""
    changes = [entry.changes[name] for entry in entries if name in entry.changes]
    if changes and not changes[0]["was"]:
        return []
    made_by = next((entry.of.source_id for entry in entries if entry.created), None)
    imported = [one for one in claims.values() if one.source.kind == "import" and not one.supersedes_id]
    if made_by:
        imported = [one for one in imported if one.source_id <= made_by or one.source_id not in withdrawn]
    return [one.pk for one in imported if one.source_id == imported[0].source_id]


def note_source(
    apps: Any, obj: Any, name: str, claims: dict[int, Any], entries: list[Any], withdrawn: set[int]
) -> list[int]:
    """Give claims to what imports said of a reviewed field. Returns the ids of what the last one said."""
    Claim, Proposal = apps.get_model("catalog", "Claim"), apps.get_model("proposals", "Proposal")
    offers = Proposal.objects.filter(object=obj, field=name, run__task="source")
    offered = {one.evidence["source"]: one.evidence["claims"] for one in offers}
    said = first_said(claims, entries, name, withdrawn)
    changing = [entry for entry in entries if name in entry.changes]
    digests = [*(entry.changes[name]["was"] for entry in changing[1:]), obj.source_digests.get(name, "")]
    is_known, is_sure = True, not any(one.source_id in withdrawn for one in claims.values())
    for entry, afterwards in zip(changing, digests, strict=False):
        change, source = entry.changes[name], entry.of.source_id
        if not is_known:
            change["was"] = UNKNOWN
        is_known = True
        if "added" not in change:
            adopted = [
                {"wording": one.wording} for one in claims.values() if digest([one.wording]) == afterwards
            ]
            values = offered.get(source, adopted[:1])
            accepted = {one.wording: one for one in claims.values() if one.source_id == source}
            new = [
                accepted.get(one["wording"])
                or Claim.objects.create(
                    object=obj, field=name, source_id=source, current=False, **with_years(name, one)
                )
                for one in values
            ]
            claims.update({one.pk: one for one in new})
            is_known = source in offered or bool(new) or not afterwards
            is_sure = is_sure and is_known
            change.update(
                added=[one.pk for one in new] if is_known else said,
                reviewed=True,
                offered=source if source in offered else None,
            )
        change["retired"], said = said, change["added"]
        entry.save(update_fields=["changes"])
    if not is_sure:
        obj.source_digests[name] = digest([claims[pk].wording for pk in said])
    return said


def with_years(name: str, value: dict[str, Any]) -> dict[str, Any]:
    if name == "period" and value.get("year_begin") is None and (years := parse_years(value["wording"])):
        return value | {"year_begin": years[0], "year_end": years[1]}
    return value


def fill(apps: Any, _: Any) -> None:
    Object, Claim = apps.get_model("catalog", "Object"), apps.get_model("catalog", "Claim")
    Decision, Submission = apps.get_model("review", "Decision"), apps.get_model("review", "Submission")
    Entry, Import = apps.get_model("ingest", "Entry"), apps.get_model("ingest", "Import")
    Claim.objects.filter(current=False, source__kind="import").update(retracted=True)
    undone = set(Submission.objects.exclude(undoes=None).values_list("undoes", flat=True))
    withdrawn = set(Import.objects.exclude(withdrawal=None).values_list("source", flat=True))
    ids = iter(list(Decision.objects.order_by("object").values_list("object", flat=True).distinct()))
    while batch := list(islice(ids, 500)):
        objects, claims = Object.objects.in_bulk(batch), defaultdict[Any, dict[int, Any]](dict)
        decisions, entries = defaultdict(list), defaultdict(list)
        for claim in Claim.objects.filter(object__in=batch).select_related("source").order_by("pk"):
            claims[claim.object_id, claim.field][claim.pk] = claim
        for decision in Decision.objects.filter(object__in=batch).select_related("submission").order_by("pk"):
            decisions[decision.object_id, decision.field].append(decision)
        for entry in Entry.objects.filter(object__in=batch).select_related("of").order_by("pk"):
            entries[entry.object_id].append(entry)
        said_now, retracted = [], []
        for (pk, name), made in decisions.items():
            obj, held = objects[pk], claims[pk, name]
            is_reviewed = note_vouching(obj, name, held, made, undone)
            said = note_source(apps, obj, name, held, entries[pk], withdrawn)
            shown = [one.pk for one in held.values() if one.current and one.source.kind == "import"]
            if not is_reviewed and shown != said:  # an undo brought back what the source no longer said
                said, obj.source_digests[name] = shown, UNKNOWN
            said_now += said
            retracted += [
                one.pk for one in held.values() if one.source.kind == "import" and one.pk not in said
            ]
        Claim.objects.filter(pk__in=said_now).update(retracted=False)
        Claim.objects.filter(pk__in=retracted).update(retracted=True)
        Decision.objects.bulk_update([one for made in decisions.values() for one in made], ["result"], 200)
        Object.objects.bulk_update(objects.values(), ["emptied", "source_digests"], 200)


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0002_request_digest"),
        ("catalog", "0002_retraction_and_order"),
        ("ingest", "0001_initial"),
        ("proposals", "0004_withdrawn_status"),
    ]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
