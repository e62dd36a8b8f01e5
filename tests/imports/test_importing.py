"""Importing again, conflicts with reviewed values, and going on after an interruption."""

import shutil
from pathlib import Path

import pytest

from curatorium.catalog.models import Collection, Object
from curatorium.core.jobs.actions import forget_worker
from curatorium.core.jobs.leases import free_chunks, take
from curatorium.core.jobs.models import Queue
from curatorium.core.storage import scratch_folder
from curatorium.imports import pipeline, record_importer
from curatorium.imports.actions import start_import
from curatorium.imports.material import Material
from curatorium.imports.models import Import
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal, Run
from curatorium.review.models import Item
from tests.support.making import command, make_run, picture, review, values, work_off


@pytest.fixture
def reviewed(bring, curator):
    """Object 1, whose origin a curator has corrected from China to Korea."""
    bring("id,title,origin\n1,Jar,China\n")
    review(
        curator,
        make_run(Collection.objects.get(), {"1": {"origin": "Japan"}}),
        "1",
        origin=("correct", "Korea"),
    )


def offers():
    return list(Proposal.objects.filter(run__task=SOURCE_TASK).values_list("field", "value"))


def test_a_reviewed_value_survives_the_same_file(bring, reviewed):
    assert bring("id,title,origin\n1,Jar,China\n").json["unchanged"] == 1
    assert (values("1", "origin"), offers()) == (["Korea"], [])


def test_a_conflict_goes_to_review_once_and_accepting_it_cites_the_import(bring, reviewed, curator):
    table = "id,title,origin\n1,Moon jar,Japan; Ryukyu\n"
    assert (bring(table, "--dry-run").json["conflicts"], offers()) == (1, [])
    result = bring(table)
    assert "The reviewed origin stands" in result.json["warnings"][0]
    assert bring(table).json["unchanged"] == 1
    assert (values("1", "title"), values("1", "origin")) == (["Moon jar"], ["Korea"])
    assert offers() == [("origin", "Japan; Ryukyu")]
    run = Run.objects.get(task=SOURCE_TASK)
    assert run.name.startswith("file-3.csv")
    assert command("score", "--run", run.pk).status == 2
    review(curator, run, "1", origin="accept")
    claims = Object.objects.get().claims.filter(field="origin", current=True)
    assert [(claim.wording, claim.source.description, claim.confirmed) for claim in claims] == [
        (wording, "Imported from file-3.csv", True) for wording in ("Japan", "Ryukyu")
    ]


@pytest.mark.parametrize(("action", "left"), [("accept", []), ("keep", ["Korea"])])
def test_emptying_a_reviewed_field_goes_to_review(bring, reviewed, curator, action, left):
    bring("id,title,origin\n1,Jar,\n")
    assert (values("1", "origin"), offers()) == (["Korea"], [("origin", "")])
    review(curator, Run.objects.get(task=SOURCE_TASK), "1", origin=action)
    assert values("1", "origin") == left


def test_a_later_file_overtakes_an_undecided_conflict(bring, reviewed):
    bring("id,origin\n1,Japan\n")
    bring("id,origin\n1,Vietnam\n")
    assert offers() == [("origin", "Vietnam")]
    assert bring("id,origin\n1,Korea\n").json["conflicts"] == 0
    assert not (offers() or Item.objects.filter(run__task=SOURCE_TASK).exists())


def test_an_empty_cell_empties_and_an_absent_column_takes_nothing(bring):
    bring("id,title,origin,rights,credit line,tk labels\n1,Jar,Peru,CC0,Gift,TK Attribution\n")
    bring("id,title,rights,tk labels\n1,,,\n")
    obj = Object.objects.get()
    assert (obj.title, values("1", "origin"), obj.rights, obj.credit_line) == ("", ["Peru"], "", "Gift")
    assert obj.knowledge_labels == ["TK Attribution"]


def test_images_that_come_later_join_their_objects_by_accession_number(bring, tmp_path_factory):
    bring("id,accession number,title\n17,1990.10,Jar\n18,1990.1,Bowl\n")
    folder = tmp_path_factory.mktemp("photographs")
    for name in ("1990.10", "1990.10_back", "18", "stranger"):
        picture(name).save(folder / f"{name}.jpg")
    result = command("import", shutil.make_archive(folder, "zip", folder), "--collection", "Museum")
    assert (result.json["created"], result.json["updated"]) == (1, 2)
    assert {obj.external_id: obj.views.count() for obj in Object.objects.all()} == {
        "17": 2,
        "18": 1,
        "stranger": 1,
    }
    assert command("import", folder, "--collection", "Museum").json["unchanged"] == 3


def test_a_dry_run_and_a_refusal_change_nothing(bring):
    assert bring("id,title\n1,Jar\n,Lid\n", "--dry-run").json["rejected"] == 1
    cut_short = "[" + "".join(f'{{"id": {number}}},' for number in range(400))
    assert bring(cut_short, suffix="json").status == 2
    assert not (Collection.objects.exists() or Import.objects.exists())


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "objects.csv"
    path.write_text("id,title\n" + "".join(f"{number % 99},Bowl {number}\n" for number in range(100)))
    return path


@pytest.fixture
def interruption(monkeypatch):
    """Ctrl-C, once, in the middle of the second batch."""
    write, calls = record_importer.write, []

    def interrupted(*arguments):
        write(*arguments)
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(record_importer, "write", interrupted)


def interrupt_the_command(table):
    with pytest.raises(ValueError, match="Expecting value"):  # it prints no document
        command("import", table, "--collection", "Museum")
    assert Object.objects.count() == record_importer.FIRST_BATCH


def test_the_same_command_goes_on_from_where_it_stopped(db, table, interruption):
    interrupt_the_command(table)
    result = command("import", table, "--collection", "Museum")
    assert [result.json[name] for name in pipeline.OUTCOMES] == [99, 0, 0, 1]
    assert "resumed after 20 records" in result.json["warnings"][0]
    assert (Import.objects.count(), Object.objects.count()) == (1, 99)


@pytest.mark.parametrize(("again", "title", "imports"), [("cp1251", "И", 1), ("cp1250", "Č", 2)])
def test_an_encoding_is_kept_for_resuming_and_another_starts_over(
    db, table, interruption, again, title, imports
):
    table.write_bytes(table.read_bytes().replace(b"Bowl", b"\xc8"))
    with pytest.raises(ValueError, match="Expecting value"):
        command("import", table, "--collection", "Museum", "--encoding", "cp1251")
    command("import", table, "--collection", "Museum", "--encoding", again)
    assert ({obj.title[0] for obj in Object.objects.all()}, Import.objects.count()) == ({title}, imports)


def test_proposals_are_read_in_the_encoding_given(bring):
    bring("id\n1\n")
    line = '{"external_id": "1", "field": "creator", "value": "Čapek"}'.encode("cp1250")
    assert bring(line, "--as-run", "Theirs", "--encoding", "cp1250", suffix="jsonl").json["created"] == 1
    assert Object.objects.get().proposals.get().value == "Čapek"


def test_an_unknown_encoding_changes_nothing(bring):
    result = bring("id\n1\n", "--encoding", "cp-nothing")
    assert (result.status, "cp-nothing" in result.json["error"], Import.objects.count()) == (2, True, 0)


def test_the_same_command_starts_over_on_a_file_that_changed(db, table, interruption):
    interrupt_the_command(table)
    table.write_text(table.read_text().replace("id,title\n", "id,title\nnew,Lid\n"))
    result = command("import", table, "--collection", "Museum")
    assert [result.json[name] for name in pipeline.OUTCOMES] == [80, 0, 20, 1]
    assert "has changed" in result.json["warnings"][0]
    assert [one.job.state for one in Import.objects.order_by("pk")] == ["cancelled", "done"]


@pytest.mark.parametrize("changed", [False, True])
def test_another_worker_goes_on_unless_the_file_changed(db, table, interruption, changed):
    record = start_import(record_importer.RecordImporter(Material(table)), table.name, "Museum", None)
    with pytest.raises(KeyboardInterrupt):
        work_off()
    forget_worker(take(free_chunks(Queue.FILES)).chunk.worker, crashed=True)
    if changed:
        table.write_text(table.read_text().replace("Bowl", "Dish"))
    work_off()
    record = Import.objects.get(pk=record.pk)
    assert (record.job.state, record.created) == (("failed", 20) if changed else ("done", 99))
    assert ("has changed since" in record.job.error) == changed


def test_scratch_folders_of_killed_processes_are_cleared_but_not_those_in_use(db):
    with scratch_folder() as in_use:
        left = shutil.copytree(in_use.parent, f"{in_use.parent}-left")
        with scratch_folder():
            assert (in_use.exists(), Path(left).exists()) == (True, False)


def test_a_table_of_many_batches_arrives_whole(bring):
    assert bring("id\n" + "".join(f"{number}\n" for number in range(2100))).json["created"] == 2100
    assert Object.objects.count() == 2100
