"""Made the home and the backup beside it, from our own sample data. It is kept as their description.

It runs only with the code of commit 4ada2d6: unpack that commit, copy `tests/releases` into it, and there run
`PYTHONPATH=.:apps:workers python tests/releases/format-1/make.py`. Never make them again with later code.
"""

import gzip
import json
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import django

HERE = Path(__file__).parent
HOME = Path("/tmp/curatorium-format-1")  # imports record their paths
KEY = "sk-made-up-for-the-stored-release"
PASSWORD = "a made-up password"

HOME.mkdir()
(HOME / "secret_key").write_text("made-up-secret-key-of-the-stored-release-0123456789")
os.environ.update(
    CURATORIUM_HOME=str(HOME), DATABASE_URL="", KEY=KEY, DJANGO_SETTINGS_MODULE="curatorium.site.settings"
)
django.setup()

# ruff: noqa: E402
from curatorium.accounts.models import User
from curatorium.review.undoing import undo
from curatorium.workbench import deciding as pair_deciding
from django.db import connection

from curatorium.catalog.actions import comment, withhold
from curatorium.catalog.models import Object
from curatorium.datasets.actions import select, start_export
from curatorium_workers import engines, joining, recall
from tests.support import fixtures
from tests.support.making import command, make_collection, make_run, review, work_off
from tests.support.pairs import CITY, import_pairs, record, rule, write_archive
from tests.support.snapshots import ids_in

JAR = {"culture": "Korean", "date": "18th century"}
ROWS = {
    "1990.10": {"title": "Melencolia I", "creator": "Albrecht Dürer", "origin": "Germany", "date": "1514"},
    "007": {},
    "two-makers": {"title": "Portrait", "creator": "Attributed to Rembrandt; Ferdinand Bol", "date": "1640"},
    "withheld": {"title": "Mask", "origin": "Mali"},
    "labelled": {"title": "Bundle", "origin": "Canada", "TK Labels": "TK Secret / Sacred"},
    "followed": {"title": "Bowl", "origin": "France", **JAR},
    "offered": {"title": "Flask", "origin": "France", **JAR},
    "adopted": {"title": "Moon jar 달항아리", "origin": "France", **JAR},
    "undone": {"title": "Cup", "origin": "France"},
} | {name: {"title": "Carving", "origin": "Canada"} for name in ids_in("train", 3) + ids_in("test", 1)}


def done(*arguments):
    result = command(*arguments)
    assert result.status == 0, result
    return result.json


def import_rows(**origins):
    rows = [{"id": name, **row} for name, row in ROWS.items()]
    return make_collection([row | {"origin": origins.get(row["id"], row.get("origin", ""))} for row in rows])


def fill():
    roles = {role: role for role in ("admin", "curator", "annotator", "viewer")} | {"Viewer": "viewer"}
    tokens = {name: done("user", "add", name, "--role", role)["token"] for name, role in roles.items()}
    admin, curator, annotator = (User.objects.get(username=name) for name in list(roles)[:3])
    curator.set_password(PASSWORD)
    curator.save()

    museum = import_rows()
    done("judge", "--run", done("propose", "--collection", "Museum")["run"])
    proposals = {name: {"origin": "Korea"} for name in ("offered", "adopted", "undone")}
    proposals |= {name: {"culture": "Eskimo"} for name in ids_in("train", 3)}
    proposals |= {name: {"origin": "Canada"} for name in ids_in("test", 1)}
    proposals |= {"1990.10": {"creator": "Dürer, Albrecht", "origin": "Japan"}, "007": {"origin": "Peru"}}
    proposals |= {"labelled": {"origin": "Canada"}}
    run = make_run(museum, proposals)
    review(curator, run, "1990.10", creator="keep", origin="reject")
    review(curator, run, "offered", origin="accept")
    review(curator, run, "adopted", origin="accept")
    undo(curator, review(curator, run, "undone", origin="accept"))
    for name in ids_in("train", 3):
        review(curator, run, name, culture=("correct", "Inuit"))
    review(admin, run, *ids_in("test", 1), origin="keep")
    review(admin, run, "007", origin=("correct", "Cusco, Peru"))
    import_rows(followed="Spain", offered="Peru", adopted="Korea")
    comment(curator, Object.objects.get(external_id="007"), "The rim is cracked.")
    withhold(curator, Object.objects.get(external_id="withheld"), "The community asked.")

    assert import_pairs(list(map(record, CITY)), "--images", write_archive()).status == 0
    done("propose", "--collection", "Ground", "--task", "vqa")
    rule(annotator, "en", answer="It stands in Kyoto.")
    rule(annotator, "ja", answer="京都にあります。")
    pair_deciding.undo(annotator, rule(annotator, "he", "accept"))

    done("lessons")
    done("snapshot", "freeze", "reviewed", "--collection", "Museum", "--collection", "Ground")
    done("snapshot", "freeze", "everything", "--collection", "Museum", "--trust", "source")
    done("score", "--run", run.pk)
    start_export(select(museum, "csv", None, False), "csv", admin)
    work_off()
    done("model", "add", "Served", "--model", "m", "--url", "http://models.invalid/v1", "--key-env", "KEY")
    return {"tokens": tokens, "password": PASSWORD, "key": KEY}


def ownerless(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


with (
    patch.object(engines, "open_engine", lambda spec: fixtures.FakeEngine()),
    patch.object(engines, "gpu_fits_pangea", lambda: False),
    patch.object(joining, "open_reader", fixtures.FakeReader),
    patch.object(recall, "open_embedder", lambda name, revision: fixtures.FakeEmbedder()),
    patch("socket.gethostname", lambda: "museum"),
):
    (HERE / "sign-in.json").write_text(json.dumps(fill(), indent=1) + "\n")
    done("backup", backup := HOME / "backup.tar", "--with-keys")
connection.close()
with closing(sqlite3.connect(HOME / "curatorium.sqlite3")) as database:
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
(HERE / "backup.tar.gz").write_bytes(gzip.compress(backup.read_bytes()))
backup.unlink()
for sources in HOME.glob("tmp*"):
    shutil.rmtree(sources)
with tarfile.open(HERE / "home.tar.xz", "w:xz") as tar:
    tar.add(HOME, "home", filter=ownerless)
shutil.rmtree(HOME)
