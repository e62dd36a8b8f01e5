"""A site in which a little of everything has been done, for tests that walk all its routes or tables."""

from django.core.files.base import ContentFile
from django.core.management.color import no_style
from django.db import connection
from django.test import Client

from curatorium.catalog.models import Object
from curatorium.datasets.actions import select, start_export
from curatorium.review.assignments import make_queue
from curatorium.site.operations.schema import applied_migrations, models_after
from tests.support.look_alikes import collect, propose
from tests.support.making import command, review, work_off
from tests.support.pairs import import_pairs, record, rule, write_archive
from tests.support.snapshots import frozen


def count_from_one():
    """On PostgreSQL, ids otherwise go on from those of earlier tests."""
    empty = [model._meta for model in _numbered() if not model._base_manager.exists()]
    tables = [{"table": meta.db_table, "column": meta.pk.column} for meta in empty]
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_by_name_sql(no_style(), tables):
            cursor.execute(statement)


def _numbered():
    return [model for model in models_after(applied_migrations()) if model._meta.auto_field]


def fill(admin, word, name=None):
    """Needs the `engine` fixture. Whatever is typed or imported holds `word`, and the first ids are its.

    Given a `name`, collections and queues are called that, so that only objects hold the word.
    """
    name = name or word
    count_from_one()
    values = {field: f"{word} {field}" for field in ("title", "creator", "culture")} | {
        "origin": f"{word}, Peru"
    }
    collection = collect({f"{word}-{n}": ("jar", values | {"date": "1520"}) for n in range(3)}, name)
    run = propose(collection=name)
    assert command("judge", "--run", run.pk).status == 0
    assert command("score", "--run", run.pk).status == 0
    review(admin, run, f"{word}-1", culture=("correct", f"{word} people"), origin="keep")
    make_queue(admin, f"{name} first", collection.holdings.all())
    pairs = [record("en", f"Where is {word}?", f"{word} is in Osaka."), record("ja")]
    assert import_pairs(pairs, "--images", write_archive(), collection=f"{name} pairs").status == 0
    rule(admin, "en", answer=f"{word} is in Kyoto.")
    assert command("propose", "--collection", f"{name} pairs", "--task", "vqa").status == 0
    command("make-pairs", "--collection", name, "--language", "en", "--include-imported", "--no-refine")
    frozen("source", "person", collections=[name])
    start_export(select(collection, "jsonl", None, False), "jsonl", admin)
    (browser := Client()).force_login(admin)
    first = Object.objects.earliest("pk").pk
    browser.post(f"/objects/{first}/comment/", {"text": f"{word} is cracked"})
    browser.post(f"/objects/{first}/ask/", {"question": f"Is this {word}?"})
    browser.post("/imports/uploads/", {"piece": ContentFile(f"id\n{name}\n", f"{name}.csv"), "last": ""})
    work_off()
    return collection
