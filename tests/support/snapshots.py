"""Snapshots, and the reviews that fill them."""

import uuid
from itertools import count, islice

from curatorium.catalog.models import Object
from curatorium.catalog.splits import first_group, split_of
from curatorium.datasets.recipes import Recipe
from curatorium.datasets.snapshots.actions import freeze
from curatorium.review.decisions import Choice, Sheet, decide, decide_by_policy
from curatorium.review.models import Action
from tests.support.making import command, scratch


def ids_in(split, how_many):
    names = (f"{split}-{number}" for number in count())
    return list(
        islice((one for one in names if split_of(Object(split_group=first_group(one))) == split), how_many)
    )


def frozen(*trust, collections=("Museum",), **choices):
    return freeze(uuid.uuid4().hex, Recipe(collections, trust or ["person"], **choices))


def edit(user, external_id, field, *statements):
    obj = Object.objects.get(external_id=external_id)
    choice = Choice(field, Action.CORRECT, statements=statements)
    return decide(user, uuid.uuid4().hex, [Sheet(obj.pk, obj.version, [choice])])


def accept_by_machine(run, external_id, field):
    proposal = run.proposals.get(object__external_id=external_id, field=field)
    sheet = Sheet(proposal.object_id, proposal.object.version, [Choice(field, Action.ACCEPT, proposal)])
    return decide_by_policy("policy", [sheet])


def withhold(external_id, withheld=True):
    Object.objects.filter(external_id=external_id).update(withheld=withheld)


def written(format, *source, name="out"):
    out = scratch() / name
    result = command("export", *(source or ("--collection", "Museum")), "--format", format, "--out", out)
    assert result.status == 0, result
    return out


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
