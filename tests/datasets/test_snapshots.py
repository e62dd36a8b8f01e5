import threading
import uuid
from collections import Counter

import pytest
from django.db import connection

from curatorium.catalog.models import Object
from curatorium.core.errors import Refused
from curatorium.core.storage import stored_path
from curatorium.datasets import recipe_rows, selection
from curatorium.datasets.models import Snapshot
from curatorium.datasets.snapshots.queries import find_snapshot, read_rows
from curatorium.review.decisions import Choice, Statement
from curatorium.review.models import Action, Item, Submission
from curatorium.review.second_review import record_opinion
from curatorium.review.undo import undo
from tests.support.fixtures import OBJECTS
from tests.support.making import command, make_collection, make_user, review, scratch
from tests.support.pairs import make_pairs, record, rule
from tests.support.snapshots import accept_by_machine, edit, frozen, ids_in, withhold


def origins(snapshot):
    return {row.answer: row.trust for row in read_rows(snapshot) if row.field == "origin"}


def second(user, run, external_id, action):
    item = Item.objects.get(run=run, object__external_id=external_id)
    Item.objects.filter(pk=item.pk).update(second=Item.Second.WANTED)
    choice = Choice("origin", Action(action), run.proposals.get(object=item.object, field="origin"))
    submission = Submission(user=user, request_key=uuid.uuid4().hex)
    record_opinion(submission, item.object, item, [choice])
    return submission


def test_a_row_holds_all_that_a_trainer_needs(run, curator):
    review(curator, run, "1990.1", origin=("correct", "Gwangju, South Korea"), period="reject")
    (row,) = read_rows(frozen())
    assert (row.id, row.answer, row.rejected) == ("Museum/1990.1:origin", "Gwangju, South Korea", ["Japan"])
    assert (row.trust, row.reviewers, row.source, row.language) == ("person", 1, "Written by a person", "en")
    assert row.country == Object.objects.get(external_id="1990.1").country != ""
    assert row.image_path.is_file()
    assert curator.username not in row.as_line().decode()


def test_each_level_of_trust_takes_its_own_rows(run, curator, admin):
    accept_by_machine(run, "007", "origin")
    review(curator, run, "1990.10", origin="keep")
    assert origins(frozen("person")) == {"Germany": "person"}
    assert origins(frozen("auto")) == {"Germany": "person", "Peru": "auto"}
    assert origins(frozen("source")) == {"Germany": "person", "Korea": "source"}
    assert len(origins(frozen("source", "auto"))) == 3
    edit(curator, "1990.10", "origin", Statement("Germany"))
    with pytest.raises(Refused, match=r"Nothing matches.*less trusted"):
        frozen("two")
    edit(admin, "1990.10", "origin", Statement("Germany"))
    assert origins(frozen("two")) == {"Germany": "two"}


def test_a_second_review_confirms_a_value_or_holds_it_back(run, curator, admin):
    review(curator, run, "007", origin="accept")
    agreed = second(admin, run, "007", "accept")
    assert origins(frozen("two")) == {"Peru": "two"}
    undo(admin, agreed)
    assert origins(frozen()) == {"Peru": "person"}
    second(admin, run, "007", "reject")
    snapshot = frozen("source")
    assert "Peru" not in origins(snapshot)
    assert snapshot.summary["left_out"] == {"Reviewers disagree": 1}


def test_rejected_undone_and_withheld_never_appear(run, curator):
    undo(curator, review(curator, run, "1990.1", origin=("correct", "Gwangju")))
    review(curator, run, "1990.1", period="reject")  # the source says the same as the model
    accept_by_machine(run, "007", "origin")
    review(curator, run, "007", origin="reject")
    withhold("1990.10")
    rows = list(read_rows(frozen("source", "auto")))
    assert [(row.answer, row.rejected) for row in rows] == [("Moon jar", []), ("Korean", []), ("Korea", [])]


def test_pairs_come_with_their_language_reviewers_and_first_answer(db, curator, admin):
    lost = record("sw", "Hii ni nini?", "Ngome", id="Q2_None", image="images/kenya/Q2_missing.jpg")
    make_pairs([record("en", "In <image> which city?", "Osaka"), record("ar"), record("ja"), lost])
    rule(admin, "en", "accept")
    rule(curator, "en", fact_changed=False, answer="Kyoto <|im_end|>")
    rule(curator, "ar", "accept")
    rule(admin, "ar", "accept")
    rule(curator, "ja", "reject", "language")
    snapshot = frozen("source", collections=["Ground"])
    english, arabic = read_rows(snapshot)
    assert (english.question, english.answer) == ("In which city?", "Kyoto ‹|im_end|›")
    assert (english.trust, english.rejected, english.country) == ("person", ["Osaka"], "Japan")
    assert (arabic.trust, arabic.language) == ("two", "ar")
    assert snapshot.summary["left_out"] == {"Rejected": 1, "No image": 1}
    assert [row.language for row in read_rows(frozen(collections=["Ground"], languages=["Arabic"]))] == ["ar"]


def test_translations_of_a_corrected_fact_wait_for_their_own_review(db, curator):
    make_pairs()
    rule(curator, "en", answer="It stands in Kyoto.")
    assert [row.language for row in read_rows(frozen("source", collections=["Ground"]))] == ["en"]


def test_filters_and_caps_by_command_count_as_they_freeze(db):
    rows = [
        {"id": name, "origin": "Japan", "rights": "CC0"} for name in ids_in("train", 12) + ids_in("test", 4)
    ]
    rows[0]["origin"], rows[1]["origin"], rows[2]["rights"] = "Peru", "Mali", ""
    make_collection(rows)
    choices = ["--collection", "Museum", "--trust", "source", "--licence", "cc0", "--country-cap", 3]
    choices += ["--country", "japan", "--country", "Peru"]
    counted = command("snapshot", "count", *choices).json
    assert not Snapshot.objects.exists()
    made = command("snapshot", "freeze", "v1", *choices).json
    assert made["by"] == counted["by"]
    assert (made["thinned"], made["left_out"]) == (6, {"Another country": 1, "Another licence": 1})
    kept = Counter((row.country, row.split) for row in read_rows(find_snapshot(None, "v1")))
    assert kept == {("Japan", "train"): 3, ("Japan", "test"): 4, ("Peru", "train"): 1}
    assert command("snapshot", "freeze", "v2", *choices).json["digest"] == made["digest"]
    assert [one["snapshot"] for one in command("snapshot", "list").json] == ["v2", "v1"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["freeze", "v1", "--collection", "Museum", "--trust", "source"], "already a snapshot"),
        (["freeze", " ", "--collection", "Museum"], "needs a name"),
        (["freeze", "v2"], "at least one collection"),
        (["freeze", "v2", "--collection", "Nowhere"], "no collection called"),
        (["freeze", "v2", "--collection", "Museum"], "Nothing matches"),
        (["count", "--collection", "Museum", "--temperature", "nan"], "temperature"),
        (["count", "--collection", "Museum", "--language", "12"], "not a language"),
        (["compare", "v1"], "OLD NEW"),
        (["show", "v9"], "are: “v1”"),
    ],
)
def test_bad_requests_are_refused_and_leave_nothing(museum, arguments, reason):
    command("snapshot", "freeze", "v1", "--collection", "Museum", "--trust", "source")
    result = command("snapshot", *arguments)
    assert result.status == 2
    assert reason in result.stderr
    assert Snapshot.objects.count() == len(list(stored_path("snapshots").iterdir())) == 1


def test_a_snapshot_is_one_moment_and_holds_up_no_reviewer(transactional_db, monkeypatch):
    make_collection(OBJECTS)
    curator, saved = make_user("curator"), []

    def correct():
        saved.append(edit(curator, "1990.1", "origin", Statement("Gwangju")))
        connection.close()

    def reviews_meanwhile(objects, real=recipe_rows.field_reviews):
        if objects[0].external_id == "1990.10" and not saved:
            (thread := threading.Thread(target=correct)).start()
            thread.join(20)
            assert saved, "the reviewer was kept waiting"
        return real(objects)

    monkeypatch.setattr(selection, "BATCH", 1)
    monkeypatch.setattr(recipe_rows, "field_reviews", reviews_meanwhile)
    assert origins(frozen("source")) == {"Germany": "source", "Korea": "source"}
    assert origins(frozen("source")) == {"Germany": "source", "Gwangju": "person"}


def test_two_snapshots_are_compared_row_by_row(run, curator):
    old = frozen("source")
    review(curator, run, "1990.1", origin=("correct", "Korea, Gwangju"), period="keep")
    review(curator, run, "007", origin="accept")
    edit(curator, "1990.10", "title")
    result = command("snapshot", "compare", old.name, frozen("source").name).json
    counts = {kind: rows for kind, rows in result["counts"].items() if rows}
    assert counts == {"added": 1, "removed": 1, "reworded": 1, "retrusted": 1, "same": 5}
    (reworded,) = (one["sides"] for one in result["examples"] if one["kind"] == "reworded")
    assert [side["answer"] for side in reworded] == ["Korea", "Korea, Gwangju"]


def test_a_since_withheld_object_blocks_the_export_until_a_copy_leaves_it_out(museum):
    snapshot, out = frozen("source"), scratch() / "out"
    withhold("007")  # it has no rows
    assert command("snapshot", "show", snapshot.name).json["withheld"] == []
    withhold("1990.1")
    result = command("export", "--snapshot", snapshot.name, "--format", "parquet", "--out", out)
    assert (result.status, out.exists()) == (2, False)
    assert "withheld (“1990.1”)" in result.stderr
    assert {row.external_id for row in read_rows(snapshot)} == {"1990.10"}
    copy = command("snapshot", "copy", snapshot.name, "Without").json
    assert (copy["rows"], copy["withheld"], copy["left_out"]) == (4, [], {"Withheld since": 4})
    assert command("export", "--snapshot", "Without", "--format", "parquet", "--out", out).json["rows"] == 4
    withhold("1990.1", False)
    assert len(list(read_rows(snapshot))) == 8


def test_a_changed_file_is_noticed(museum):
    snapshot = frozen("source")
    (snapshot.folder / "train.jsonl.gz").write_bytes(b"")
    with pytest.raises(Refused, match="damaged"):
        list(read_rows(snapshot))
