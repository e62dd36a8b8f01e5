"""The first release left some foreign keys unchecked. Upgrading must cope with rows that point at nothing."""

import gzip
import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.apps import apps

STORED = Path(__file__).parents[2] / "releases" / "format-1"
WORK = ("catalog_claim", "vqa_pair", "proposals_proposal", "review_item", "review_decision")
LOST = {
    "catalog_claim": ("source_id",),
    "vqa_pair": ("object_id", "shelf_id", "source_id", "image_id", "claim_id"),
    "proposals_proposal": ("run_id",),
    "review_item": ("run_id", "collection_id", "stratum_id"),
    "ingest_entry": ("object_id", "of_id"),
}


def change(site, statement):
    url, file = site.env["DATABASE_URL"], site.folder / "home" / "curatorium.sqlite3"
    with closing(psycopg.connect(url) if url else sqlite3.connect(file)) as connection:
        connection.execute(statement)
        connection.commit()


def manage(site, *arguments):
    done = subprocess.run([*site.program, *arguments], env=site.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_foreign_key_is_checked():
    keys = [field for model in apps.get_models() for field in model._meta.fields if field.is_relation]
    assert keys and [key for key in keys if not key.db_constraint] == []


@pytest.mark.full
def test_orphans_are_mended_and_no_work_is_lost(empty_installation):
    site, backup = empty_installation, empty_installation.folder / "backup.tar"
    backup.write_bytes(gzip.decompress((STORED / "backup.tar.gz").read_bytes()))
    manage(site, "shell", "-c", RESTORE_WITH_KEYS_UNCHECKED % str(backup))

    def first(table, columns):
        return site.query(f"SELECT {columns} FROM {table} ORDER BY id LIMIT 1")[0]

    def count(table):
        return site.query(f"SELECT count(*) FROM {table}")[0][0]

    work, entries, collection = (
        [*map(count, WORK)],
        count("ingest_entry"),
        first("review_item", "collection_id"),
    )
    for table, columns in LOST.items():
        lost = ", ".join(f"{column} = 9000" for column in columns)
        change(site, f"UPDATE {table} SET {lost} WHERE id = (SELECT min(id) FROM {table})")
    if is_sqlite := not site.env["DATABASE_URL"]:
        change(site, "UPDATE sqlite_sequence SET seq = 7000 WHERE name = 'catalog_claim'")
    manage(site, "migrate")

    assert ([*map(count, WORK)], count("ingest_entry")) == (work, entries - 1)
    assert first("vqa_pair", "object_id, source_id, image_id, claim_id") == (9000, 9000, None, None)
    assert first("review_item", "run_id, stratum_id, collection_id") == (9000, None, *collection)
    assert site.query("SELECT kind FROM catalog_source WHERE id = 9000") == [("policy",)]
    assert site.query("SELECT withheld FROM catalog_object WHERE id = 9000") == [(True,)]
    assert site.query("SELECT name FROM proposals_run WHERE id = 9000") == [("Recovered run 9000",)]
    assert site.query(f"SELECT size FROM vqa_shelf WHERE id = {first('vqa_pair', 'shelf_id')[0]}") == [(1,)]
    if is_sqlite:
        assert site.query("SELECT seq FROM sqlite_sequence WHERE name = 'catalog_claim'") == [(7000,)]
    else:
        with pytest.raises(psycopg.IntegrityError):
            change(site, "UPDATE vqa_pair SET source_id = 9001")
    pair = first("vqa_pair", "id")[0]
    assert json.loads(manage(site, "shell", "-v0", "-c", VISIT % pair)) == [200] * 4


RESTORE_WITH_KEYS_UNCHECKED = """
from pathlib import Path
from django.db import connection
from curatorium.site.operations import restore, schema
schema.migrate = restore.encoder_in_use = lambda: None
restore.restore(Path(%r))
executor = schema.MigrationExecutor(connection)
graph = executor.loader.graph
later = graph.backwards_plan(("catalog", "0006_checked_keys"))
plan = executor.migration_plan(graph.leaf_nodes())
executor.migrate(None, [step for step in plan if (step[0].app_label, step[0].name) not in later])
"""
VISIT = """
from django.test import Client
from django.urls import reverse
from curatorium.core.accounts.actions import first_admin
client = Client(SERVER_NAME="localhost")
client.force_login(first_admin())
pages = [reverse("object", args=[9000]), reverse("run", args=[9000]), reverse("workbench:pair", args=[%d])]
print([client.get(page, follow=True).status_code for page in [*pages, "/objects/"]])
"""
