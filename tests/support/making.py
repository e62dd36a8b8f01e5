"""Making test data through the product's own actions."""

import csv
import io
import json
import random
import tempfile
import uuid
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from PIL import Image

from curatorium.catalog.models import Collection, Object
from curatorium.core.accounts.actions import add_user
from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Queue
from curatorium.core.jobs.working import work
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.enqueue import import_run
from curatorium.review.models import Action, Item


@dataclass
class Result:
    status: int
    json: object
    stderr: str


def command(*arguments):
    """Run a command in this process, with --json."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    try:
        with redirect_stderr(err):
            call_command(*map(str, arguments), "--json", stdout=out, stderr=err)
    except SystemExit as exit:
        status = exit.code
    return Result(status, json.loads(out.getvalue()), err.getvalue())


def scratch():
    return Path(tempfile.mkdtemp(dir=settings.CURATORIUM_HOME))


def picture(seed, size=(96, 72)):
    """The same for the same seed, and unlike any other's."""
    return Image.frombytes("RGB", (6, 6), random.Random(seed).randbytes(108)).resize(size)


def write_table(rows, folder=None, images=True):
    """A CSV of these rows. Each gets a picture, seeded by its id, unless it has an `image` entry."""
    folder, rows = folder or scratch(), [dict(row) for row in rows]
    for at, row in enumerate(rows):
        if images and "image" not in row:
            row["image"] = f"picture-{at}.jpg"
            picture(row["id"]).save(folder / row["image"])
    with (folder / "objects.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)
    return folder / "objects.csv"


def make_collection(rows, name="Museum", images=True):
    result = command("import", write_table(rows, images=images), "--collection", name)
    assert result.status == 0, result
    return Collection.objects.get(name=name)


def write_proposals(proposals):
    """`proposals` maps an external id to its values by field."""
    path = scratch() / "proposals.jsonl"
    lines = [
        json.dumps({"external_id": external_id, "field": field, "value": value})
        for external_id, values in proposals.items()
        for field, value in values.items()
    ]
    path.write_text("\n".join(lines))
    return path


def make_run(collection, proposals, name="Other system"):
    return import_run(write_proposals(proposals), collection, name, None).run


def make_user(role, name=None):
    return add_user(name or f"{role}-{uuid.uuid4().hex[:6]}", role)


def review(user, run, external_id, **choices):
    """Decide fields: `origin="accept"`, or `origin=("correct", "Korea")`."""
    item = Item.objects.get(run=run, object__external_id=external_id)
    made = []
    for field, choice in choices.items():
        action, value = (choice, "") if isinstance(choice, str) else choice
        made.append(Choice(field, Action(action), run.proposals.get(object=item.object, field=field), value))
    return decide(user, uuid.uuid4().hex, [Sheet(item.object_id, item.object.version, made, item)])


def values(external_id, field):
    claims = Object.objects.get(external_id=external_id).claims.filter(field=field, current=True)
    return [claim.wording for claim in claims]


def work_off():
    """Do all waiting work, as the workers would."""
    while lease := take(free_chunks(Queue.FILES)) or take(free_chunks(Queue.MODELS)):
        work(lease)
