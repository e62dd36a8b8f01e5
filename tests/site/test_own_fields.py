"""A field that an admin adds works wherever the built-in ones do."""

import csv
import json
import subprocess
import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.catalog.fields import BUILT_IN, ON_SITE, RESERVED, OnSite
from curatorium.catalog.models import Object
from curatorium.catalog.own_fields import add_field
from curatorium.core.jobs.actions import stop
from curatorium.core.jobs.models import Job
from curatorium.evaluation.scoring.labels import MEASURES
from curatorium.imports.models import Import
from curatorium.imports.readers import all_targets
from curatorium.imports.readers.own_tables import CHANGE_COLUMNS, SINGLE
from curatorium.review.browsing.facets import FACETS
from curatorium_workers.engines.base import Reply
from tests.support.making import command, make_collection, make_run, review, values, work_off, write_table
from tests.support.snapshots import files_in, ids_in, written

# Its kind, the catalogue's value, the model's answer, and a reviewer's correction.
VALUES = {
    "motto": ("text", "Ever onward", "Ever onward", "Never backward"),
    "binder": ("name", "Roger Payne", "Payne, Roger", "Sarah Prideaux"),
    "findspot": ("place", "Peru", "Peru", "Chile"),
    "restored": ("date", "19th century", "19th century", "1902"),
    "glaze": ("term", "Celadon", "Celadon", "Tenmoku"),
    "object_type": ("term", "Bottle", "Bottle", "Flask"),
}
LINKS = ["https://t.example/birds", "https://t.example/fish"]


def add(name, label="", kind="term", *more):
    return command("field", "add", name, "--label", label or name.title(), "--kind", kind, *more)


def imported(rows, *more, name="Museum"):
    result = command("import", write_table(rows, images=False), "--collection", name, *more)
    assert result.status == 0, result
    return result.json


def withdraw(record):
    assert command("withdraw", record.pk).status == 0


def test_a_field_of_each_kind_goes_from_import_to_score(curator, api, client, engine):
    for name, (kind, *_) in VALUES.items():
        asked = "--question", f"What is its {name}?", "--guidance", f"Mind the <{name}>."
        assert add(name, f"The {name}", kind, *asked).status == 0
    row = {f"The {name}": held for name, (_, held, *_) in VALUES.items()}
    make_collection([{"id": one, **row} for one in ids_in("train", 2)])

    def reply(request):
        asked = [given for name, given in VALUES.items() if f"its {name}?" in request.prompt]
        assert not any(held in request.prompt for _, held, *_ in asked)
        return Reply(asked[0][2] if asked else "unknown", token_logprobs=(-0.1,))

    engine.reply = reply
    asked = [part for name in VALUES for part in ("--field", name)]
    assert (
        command("propose", "--collection", "Museum", "--memory", "off", "--evidence", "all", *asked).status
        == 0
    )
    run = command("propose", "--collection", "Museum", "--memory", "off").json["run"]
    assert command("judge", "--run", run).status == 0
    item = api(curator).post("/api/v1/review/next/").json()
    proposals = {one["field"]: one for one in item["proposals"] if one["field"] in VALUES}
    client.force_login(curator)
    desk = client.get(f"/review/{item['item']}/").text
    page = client.get(f"/objects/{item['object']['id']}/").text
    decisions = [
        {"proposal": one["id"], "action": "correct", "value": VALUES[name][3]}
        for name, one in proposals.items()
    ]
    body = {"version": item["version"], "request_key": "k", "decisions": decisions}
    assert api(curator).post(f"/api/v1/review/{item['item']}/decide/", body).status_code == 201

    exports = {
        one: written(one, name="out.txt").read_text() for one in ("jsonl", "csv", "changes-csv", "linked-art")
    }
    exports["llava"] = b"".join(files_in(written("llava")).values()).decode(errors="ignore")
    scores = command("score", "--run", run).json["fields"]
    for name, (_, held, answer, corrected) in VALUES.items():
        assert item["object"]["fields"][name] == [held]
        assert (proposals[name]["value"], proposals[name]["verdict"]) == (answer, "correct")
        assert all(f"The {name}" in one and f"Mind the &lt;{name}&gt;." in one for one in (desk, page))
        assert json.loads(exports["jsonl"].splitlines()[0])["fields"][name] == [corrected]
        assert [format for format, text in exports.items() if corrected not in text] == []
        assert (scores[name]["n"], scores[name]["accuracy"]) == (2, 0.5)
        for query in ({"q": corrected}, {name: corrected}):
            assert [one["id"] for one in api(curator).get("/api/v1/objects/", query).json()["results"]] == [
                item["object"]["id"]
            ]
    assert sorted(Object.objects.values_list("object_type", flat=True)) == ["Bottle", "Flask"]


@pytest.mark.parametrize(
    ("name", "label", "said"),
    [
        ("title", "Heading", "already a field"),
        ("region", "Area", "already means"),
        ("creditline", "Credit", "already means"),
        ("creator_role", "Part", "already means"),
        ("maker_name", "MAKER", "taken by the field “Maker”"),
        ("themes", "subjects", "taken by the field “Subjects”"),
        ("Local Name", "Local name", "cannot be a field's name"),
        ("a" * 21, "Long", "cannot be a field's name"),
        ("marks", " ?! ", "needs a word"),
    ],
)
def test_a_name_or_label_that_clashes_is_refused(db, name, label, said):
    add("subjects")
    refused = add(name, label)
    assert refused.status == 2 and said in refused.json["error"]
    assert [one["name"] for one in command("field", "list").json] == [*BUILT_IN, "subjects"]


def test_every_name_with_a_meaning_is_reserved():
    taken = {*SINGLE, *CHANGE_COLUMNS, *MEASURES, *(facet.name for facet in FACETS), *all_targets()}
    free = {name for name in taken - RESERVED - BUILT_IN.keys() if name.rpartition("_")[0] not in BUILT_IN}
    assert free == {"object_type"}


def test_its_column_goes_ahead_of_the_guess_but_still_gives_the_id(db):
    add("findspot", "Place", "place")
    add("inventory", "Inventory number", "text")
    add("subjects")
    row = {"Inventory number": "7", "place": "Ur", "Country of origin": "Iraq"}
    imported([row | {"SUBJECTS 1": "Birds; Fish (salmon; trout)", "Subjects 2": "Hunting, royal"}])
    assert [values("7", name) for name in ("findspot", "origin", "inventory")] == [["Ur"], ["Iraq"], ["7"]]
    assert values("7", "subjects") == ["Birds", "Fish (salmon; trout)", "Hunting, royal"]


def test_objects_that_came_before_it_are_filled_and_withdrawn_as_if_it_had_been_there(db):
    imported(
        [{"id": "1", "title": "Jar", "Theme": "Birds", "object_type": "Jar"}, {"id": "2", "title": "Cup"}]
    )
    later = [{"id": "1", "title": "Jar", "Theme": "Fish|Reeds", "object_type": "Vase"}]
    imported(later)
    assert add("subjects", "Theme").json["filled"] == add("object_type").json["filled"] == 1
    assert (values("1", "subjects"), values("1", "object_type")) == (["Fish", "Reeds"], ["Vase"])
    assert Import.objects.last().mapping["subjects"] == ["Theme"]
    assert imported(later)["unchanged"] == 1
    for record in Import.objects.order_by("-pk")[:2]:
        withdraw(record)
    assert (values("1", "subjects"), values("1", "object_type")) == (["Birds"], ["Jar"])
    assert Object.objects.get(external_id="1").object_type == "Jar"
    withdraw(Import.objects.first())
    assert not Object.objects.exists()


def test_a_filling_that_was_stopped_goes_on_when_the_field_is_saved(db):
    imported([{"id": "1", "Theme": "Birds"}])
    stop(add_field(None, "subjects", "Theme", "term"), Job.State.FAILED, "The disk is full.")
    assert command("field", "change", "subjects", "--label", "Theme").json["filled"] == 1


def test_filling_it_later_leaves_what_a_person_has_entered(museum, admin, curator, client):
    imported([{"id": "007", "Theme": "Birds"}])
    client.force_login(admin)
    assert (
        client.post("/fields/new/", {"name": "subjects", "label": "Theme", "kind": "term"}).status_code == 302
    )
    review(curator, make_run(museum, {"007": {"subjects": "Fish"}}), "007", subjects="accept")
    work_off()
    assert values("007", "subjects") == ["Fish"]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "linked-art"])
@pytest.mark.parametrize("added", ["before", "after"])
def test_its_values_come_back_from_an_export(db, format, added):
    fields = (
        ("subjects", "Subjects", "term"),
        ("local_name", "Name at home", "text"),
        ("object_type", "", "term"),
    )
    for field in fields:
        add(*field)
    imported(
        [
            {
                "id": "1",
                "subjects": "Birds; Fish",
                "subjects_uri": "; ".join(LINKS),
                "Name at home (mi)": "kete",
                "object_type": "Bag; Basket",
            }
        ]
    )
    path = written(format, name="out." + {"linked-art": "json"}.get(format, format))
    assert command("collection", "delete", "Museum", "--yes").status == 0
    if added == "after":
        connection.cursor().execute("DELETE FROM core_option WHERE key = 'own_fields'")
    assert command("import", path, "--collection", "Copy").status == 0
    for field in fields if added == "after" else ():
        add(*field)
    assert [values("1", name) for name, *_ in fields] == [["Birds", "Fish"], ["kete"], ["Bag", "Basket"]]
    assert Object.objects.get().claims.get(field="local_name").language == "mi"
    assert [one.authority for one in Object.objects.get().claims.filter(field="subjects")] == LINKS


def test_a_replacement_reaches_the_type_and_the_sources_own_column(db):
    imported(
        [
            {
                "id": "1",
                "title": "Jar",
                "Object Name": "Pot",
                "Theme": "Birds|Fish",
                "Theme URI": "|".join(LINKS),
            }
        ]
    )
    add("subjects", "Theme")
    assert [one.authority for one in Object.objects.get().claims.filter(field="subjects")] == LINKS
    add("object_type")
    for field, old, new in (("subjects", "Fish", "Carp"), ("object_type", "Pot", "Vessel")):
        done = command("replace", "--collection", "Museum", "--field", field, "--old", old, "--new", new)
        assert done.status == 0
    assert Object.objects.get().object_type == "Vessel"
    (row,) = csv.DictReader(written("handover-csv", name="out.csv").read_text("utf-8-sig").splitlines())
    assert (row["Theme"], row["Object Name"]) == ("Birds|Carp", "Vessel")


def test_retiring_it_hides_it_and_loses_nothing(museum, curator, client):
    add("subjects")
    run = make_run(museum, {"007": {"subjects": "Fish"}, "1990.1": {"subjects": "Moon"}})
    review(curator, run, "007", subjects="accept")
    assert command("field", "change", "subjects", "--kind", "date").status == 2
    assert command("field", "change", "subjects", "--retired").json["in_use"] is False
    client.force_login(curator)
    page = f"/objects/{Object.objects.get(external_id='007').pk}/"
    assert 'id="subjects"' not in client.get(page).text and "Subjects" not in client.get("/objects/").text
    assert command("propose", "--collection", "Museum", "--field", "subjects").status == 2
    assert "Fish" in written("csv", name="out.csv").read_text()
    review(curator, run, "1990.1", subjects="accept")  # a page that was open still saves
    command("field", "change", "subjects", "--no-retired", "--label", "Themes")
    assert 'id="subjects"' in client.get(page).text
    counts = dict(client.get("/objects/").context["facets"])["Themes"]
    assert {one.wording: one.count for one in counts} == {"Fish": 1, "Moon": 1, "Not recorded": 1}


def test_a_request_or_a_job_sees_a_field_that_another_process_added(museum, admin, api):
    imported([{"id": "007", "Theme": "Birds"}])
    assert (
        api(admin).post("/api/v1/fields/", {"name": "subjects", "label": "Theme", "kind": "term"}).status_code
        == 201
    )
    ON_SITE.set(lambda: OnSite({}, []))
    work_off()
    ON_SITE.set(lambda: OnSite({}, []))
    assert api(admin).get("/api/v1/objects/").json()["results"][2]["fields"]["subjects"] == ["Birds"]


def test_the_api_changes_one_for_admins_alone(admin, curator, api):
    add("subjects")
    assert api(curator).patch("/api/v1/fields/subjects/", {"label": "Themes"}).status_code == 403
    assert api(admin).patch("/api/v1/fields/title/", {"label": "Themes"}).status_code == 400
    assert api(admin).patch("/api/v1/fields/subjects/", {"vocabularies": ["None such"]}).status_code == 400
    assert api(admin).patch("/api/v1/fields/subjects/", {"guidance": "Three at most."}).status_code == 200
    *_, last = api(curator).get("/api/v1/fields/").json()["results"]
    assert (last["label"], last["guidance"]) == ("Subjects", "Three at most.")


def test_the_desk_does_not_ask_for_them_where_an_object_has_none(run, curator, client):
    client.force_login(curator)
    with CaptureQueriesContext(connection) as made:
        client.get(f"/review/{run.items.first().pk}/")
    assert not [one for one in made if "own_fields" in one["sql"]]


@pytest.mark.full
@pytest.mark.any_database
def test_the_judges_rules_need_no_settings():
    program = "from curatorium.judging.rules import *\n"
    program += "print(settle(Case('origin', 'Peru', (Reference('Peru'),))).label)"
    done = subprocess.run(
        [sys.executable, "-c", program], env={"PYTHONPATH": ":".join(sys.path)}, capture_output=True
    )
    assert done.stdout == b"correct\n", done.stderr


def test_a_proposal_of_several_terms_is_judged_and_accepted_as_several(curator, engine):
    add("subjects")
    collection = make_collection([{"id": "1", "subjects": "Birds; Fish"}, {"id": "2"}])
    run = make_run(collection, {one: {"subjects": "Fish; Birds"} for one in "12"})
    assert command("judge", "--run", run.pk).json["correct"] == 1
    review(curator, run, "2", subjects="accept")
    assert values("2", "subjects") == ["Fish", "Birds"]
