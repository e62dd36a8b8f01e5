"""Renaming and deleting collections and runs."""

import io
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from curatorium.catalog.actions import open_collections, withhold
from curatorium.catalog.images import original_path
from curatorium.catalog.models import Claim, Collection, Image, Object
from curatorium.catalog.queries import objects_of
from curatorium.core.erasing import links_to
from curatorium.core.jobs.actions import stop
from curatorium.core.jobs.models import Job
from curatorium.core.storage import stored_path
from curatorium.datasets.actions import select, start_export
from curatorium.datasets.models import Snapshot
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.queries import scores_of
from curatorium.inference.proposals.models import Run
from curatorium.inference.proposals.queries import runs_of
from curatorium.learning.lessons.actions import write_lesson
from curatorium.learning.lessons.models import Lesson
from curatorium.learning.lessons.style.rules import Kind, Rule
from curatorium.review.enqueue import enqueue
from curatorium.review.models import Decision, Item, Stratum
from curatorium.review.undo import undo
from curatorium.site.operations import managing, unused_images
from tests.support.busy_site import fill
from tests.support.look_alikes import collect, propose
from tests.support.making import command, make_collection, make_run, review, values, work_off, write_table
from tests.support.snapshots import frozen

# What belongs to the site and to no collection. A new table is listed here, or goes with its collection.
SITE_WIDE = {
    *("vocabularies.Vocabulary", "vocabularies.Concept", "vocabularies.Key", "vocabularies.Lookup"),
    *("core.Option", "core.SentForm", "jobs.Job", "jobs.Chunk", "jobs.Worker", "catalog.Source"),
    *("proposals.Profile", "proposals.Usage", "proposals.CachedReply", "judging.Calibration"),
    *("review.NamedQueue", "review.Assignment", "memory.Encoder", "lessons.Lesson", "lessons.Lesson_only_in"),
    *("glossaries.Glossary", "datasets.Preview", "ingest.Upload", "workbench.BulkChange"),
    *("catalog.Community", "catalog.Membership", "catalog.Withholding"),
}
# Nothing refers from these to a collection: deleting refuses, or finds them in a way of its own.
HANDLED_APART = {"catalog.Image", "review.Submission", "datasets.Snapshot", "scoring.Score", "vqa.Repeat"}


def ours():
    found = apps.get_models(include_auto_created=True)
    return [
        one for one in found if one.__module__.startswith("curatorium") and one._meta.app_label != "accounts"
    ]


def delete(name, *options):
    return command("collection", "delete", name, *options)


def stored_files():
    return [path for path in stored_path().rglob("*") if path.is_file()]


def test_every_table_goes_with_its_collection_or_is_known_not_to():
    reached, waiting = set(), [Collection, *map(apps.get_model, HANDLED_APART)]
    while waiting:
        reached.add(model := waiting.pop())
        following = (link for link in links_to(model) if link.remote_field.on_delete.__name__ != "SET_NULL")
        waiting += {link.model for link in following} - reached
    assert {one._meta.label for one in ours() if one not in reached} <= SITE_WIDE
    # Losing its last collection would open such a row to everyone, so each needs code in `managing`.
    several = {link.model._meta.label for link in links_to(Collection) if link.model._meta.auto_created}
    assert {label.split("_")[0] for label in several} == {
        *("catalog.Collection", "lessons.Lesson", "datasets.Snapshot", "scoring.Score")
    }


def test_a_busy_collection_goes_without_a_trace_once_no_snapshot_needs_it(admin, engine):
    fill(admin, "Xanadu")
    refused = delete("Xanadu")
    assert refused.status == 2 and Snapshot.objects.get().name in refused.json["error"]
    Snapshot.objects.update(digest="")
    said = delete("Xanadu", "--dry-run").json["deleted"]
    assert (said["objects"], said["images"], said["decisions"], said["scores"]) == (3, 3, 2, 1)
    assert Object.objects.filter(collection__name="Xanadu").count() == 3
    assert (delete("Xanadu").json["deleted"], delete("Xanadu pairs").status) == (said, 0)
    connection.check_constraints()
    assert {one._meta.label for one in ours() if one._base_manager.exists()} <= SITE_WIDE
    assert {path.relative_to(stored_path()).parts[0] for path in stored_files()} <= {
        "snapshots",
        "uploads",
        "index",
    }
    assert command("collection", "list").json == []


def test_only_the_files_that_nothing_else_needs_are_freed(db):
    make_collection([{"id": name} for name in ("own", "shared", "frozen", "replaced")], "Mistake")
    make_collection([{"id": "shared"}, {"id": "replaced"}])
    later = command("import", write_table([{"id": "replaced", "image": ""}]), "--collection", "Museum").json
    gone = make_collection([{"id": "frozen", "title": "Jar"}], "Frozen")
    frozen("source", collections=["Frozen"])
    assert command("withdraw", gone.imports.get().pk).json["removed"] == 1
    own = Object.objects.get(external_id="own").cover
    assert delete("Mistake").status == 0
    assert not original_path(own.sha256).exists() and not any(
        own.sha256 in path.name for path in stored_files()
    )
    assert [original_path(one.sha256).exists() for one in Image.objects.all()] == [True] * 3
    assert command("withdraw", later["import"]).status == 0
    assert Object.objects.get(external_id="replaced").cover


def test_nobody_gains_access_and_nothing_is_released(admin, curator, engine):
    lender = collect({"a": ("jar", {"origin": "Peru"}), "b": ("bowl", {})}, "Closed")
    own = collect({"mine": ("jar", {}), "b": ("bowl", {})}, "Mine")
    withhold(admin, lender.holdings.get(external_id="b"), "Sacred")
    borrowing = propose("--memory-from", "Closed", collection="Mine")
    open_collections(admin, curator, [lender])
    write_lesson(curator, "origin", Rule(Kind.PHRASE, "Perú", "Peru"))
    assert delete("Closed").status == 0
    assert not (objects_of(curator).exists() or Lesson.objects.exists())
    open_collections(admin, curator, [own])
    assert list(runs_of(admin)) == [borrowing] and not runs_of(curator).exists()
    withhold(admin, own.holdings.get(external_id="mine"), "Any change looks at all photographs again")
    assert own.holdings.get(external_id="b").withheld
    assert [one["name"] for one in command("collection", "list").json] == ["Mine"]


def test_it_waits_for_running_jobs_and_drops_paused_ones(museum, admin):
    job = start_export(select(museum, "jsonl", None, False), "jsonl", admin).job
    assert "jobs are running on it (export)" in delete("Museum").json["error"]
    stop(job, Job.State.PAUSED)
    assert delete("Museum").status == 0 and not Job.objects.filter(pk=job.pk).exists()


@pytest.mark.parametrize("dying", ["_erase_objects", "remove_files"])
def test_an_interrupted_deletion_goes_on(museum, monkeypatch, dying):
    module = managing if dying == "_erase_objects" else unused_images
    real, calls = getattr(module, dying), []

    def die_once(given):
        real(given)
        calls.append(given)
        if len(calls) == 1 + (module is managing):
            raise KeyboardInterrupt

    monkeypatch.setattr(managing, "OBJECTS_AT_ONCE", 1)
    monkeypatch.setattr(module, dying, die_once)
    with pytest.raises(ValueError, match="Expecting value"):  # it prints nothing
        delete("Museum")
    assert command("collection", "list").json == [] and Image.objects.exists()
    assert delete("Museum").status == 0
    assert not (Object.objects.exists() or Image.objects.exists() or stored_files())


@pytest.mark.parametrize(("typed", "status"), [("Museum\n", 0), ("museum\n", 2), ("", 2)])
def test_a_terminal_is_asked_for_the_name(museum, monkeypatch, typed, status):
    monkeypatch.setattr(
        "sys.stdin", SimpleNamespace(isatty=lambda: True, readline=io.StringIO(typed).readline)
    )
    result = delete("Museum")
    assert (result.status, Collection.objects.exists()) == (
        status,
        bool(status),
    ) and "objects" in result.stderr


def test_names_that_differ_in_case_alone_are_one_collection(db):
    make_collection([{"id": "1", "title": "Jar"}], "Musée Met", images=False)
    table = write_table([{"id": "1", "title": "Jar"}], images=False)
    for options in (["--dry-run"], []):
        assert command("import", table, "--collection", " MUSÉE  met", *options).json["unchanged"] == 1
    assert delete("musée met").status == 2
    # As an earlier release allowed
    Collection.objects.create(name="musée met")
    assert command("import", table, "--collection", "musée met").json["created"] == 1
    assert "could be" in command("import", table, "--collection", "MUSÉE MET").json["error"]
    assert command("collection", "rename", "musée met", "MUSÉE MET").status == 2
    assert delete("musée met").status == 0
    assert command("collection", "rename", "musée met", "MUSÉE MET").json == {
        "old": "Musée Met",
        "name": "MUSÉE MET",
    }


def test_snapshots_outlast_a_renaming(museum):
    first = frozen("source", collections=["museum"])
    assert command("collection", "rename", "Museum", "Gallery").status == 0
    make_collection([{"id": "new", "title": "Jar"}])
    assert command("snapshot", "copy", first.name, "again").status == 0
    assert Snapshot.objects.get(name="again").collections.get() == museum
    second = frozen("source", collections=["Gallery"])
    assert (
        command("snapshot", "compare", first.name, second.name).json["counts"]["same"]
        == first.summary["rows"]
    )


def test_deleting_a_run_keeps_what_people_decided(curator, admin, client):
    museum = make_collection([{"id": name} for name in "123"])
    run = make_run(museum, {name: {"origin": "Peru", "culture": "Moche"} for name in "123"})
    review(curator, run, "1", origin="accept")
    accepted = Decision.objects.get()
    assert command("run", "delete", run.name).json["deleted"]["undecided_proposals"] == 5
    assert values("1", "origin") == ["Peru"] and Decision.objects.get().proposal == accepted.proposal
    assert [(item.object.external_id, item.state) for item in Item.objects.all()] == [("1", "done")]
    assert (
        sum(one.total for one in Stratum.objects.all())
        == sum(one.by_people for one in Stratum.objects.all())
        == 1
    )
    assert command("run", "delete", run.pk).status == 2
    client.force_login(admin)
    assert "Peru" in client.get(f"/objects/{accepted.object_id}/").text
    undo(curator, accepted.submission)
    assert values("1", "origin") == []
    again = make_run(museum, {"2": {"origin": "Mali"}})
    assert command("run", "delete", again.pk).status == 0 and list(Run.objects.all()) == [run]


def test_a_deleted_runs_score_stays_as_closed_as_it_was(admin, curator, engine):
    collect({"a": ("jar", {"origin": "Peru"})}, "Closed")
    own = collect({"mine": ("jar", {"title": "Jar"})}, "Mine")
    run = propose("--memory-from", "Closed", collection="Mine")
    assert command("score", "--run", run.pk).status == command("run", "delete", run.pk).status == 0
    open_collections(admin, curator, [own])
    assert Score.objects.exists() and not scores_of(curator).exists()


def test_what_a_deleted_run_replaced_is_asked_again(db):
    museum = make_collection([{"id": "1"}])
    first, second = (make_run(museum, {"1": {"origin": name}}, name) for name in ("Peru", "Mali"))
    Run.objects.update(digest="", evidence=Run.Evidence.ALL)
    enqueue(Run.objects.get(pk=second.pk))
    assert first.items.get().state == "replaced"
    assert command("run", "delete", second.pk).status == 0
    assert (first.items.get().state, first.items.get().fields) == ("open", ["origin"])


def test_in_the_browser(museum, run, admin, client):
    client.force_login(admin)
    assert client.post(f"/collections/{museum.pk}/rename/", {"name": "<Gallery>"}).status_code == 302
    for page, name in (
        (f"/runs/{run.pk}/delete/", run.name),
        (f"/collections/{museum.pk}/delete/", "<Gallery>"),
    ):
        assert "What goes" in client.get(page).text and client.post(page, {"typed": "x"}).status_code == 400
        assert [client.post(page, {"typed": name}).url for _ in range(2)] == ["/collections/"] * 2
        work_off()
    assert "&lt;Gallery&gt;" in client.get("/collections/").text
    assert managing.deletions().count() == 2 and not (Run.objects.exists() or Object.objects.exists())


def test_years_that_a_release_read_wrongly_are_read_again_and_stated_ones_stay(db):
    rows = [
        {"id": "read", "date": "200 a.n.e.", "period": "Iron Age"},
        {"id": "unread", "date": "天文12年"},
        {"id": "stated", "date": "1942, printed 1979", "year_begin": "1942", "year_end": "1979"},
    ]
    make_collection(rows, images=False)

    def years():
        columns = Object.objects.order_by("pk").values_list("year_begin", "year_end", "century")
        return list(columns), list(Claim.objects.order_by("pk").values_list("year_begin", "year_end"))

    right = years()
    for name, text, year in (("read", "200 a.n.e.", 200), ("unread", "天文12年", None)):
        Claim.objects.filter(wording=text).update(year_begin=year, year_end=year)
        Object.objects.filter(external_id=name).update(year_begin=year, year_end=year, century=None)
    migration = import_module("curatorium.catalog.migrations.0009_dates_read_again")
    migration.read_again(apps, SimpleNamespace(connection=connection))
    assert years() == right and right[0] == [(-200, -200, -2), (1543, 1543, 16), (1942, 1979, 20)]
