import csv
import random
import unicodedata

import pytest
from django.core.exceptions import PermissionDenied

from curatorium.catalog.claims import search_also
from curatorium.catalog.models import Claim, Object
from curatorium.catalog.search.queries import matching
from curatorium.core.errors import Stale
from curatorium.core.jobs.leases import free_chunks_of, take
from curatorium.core.jobs.working import work
from curatorium.datasets.recipe_rows import field_reviews
from curatorium.datasets.recipes import Trust
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal
from curatorium.learning.lessons.corrections import teaching_decisions
from curatorium.review.auto_accept import policy_submissions
from curatorium.review.decisions import Statement
from curatorium.review.field_state import field_states
from curatorium.review.models import Decision, Replacement
from curatorium.review.queries import last_undoable
from curatorium.review.team.objects import tallies
from curatorium.review.undo import undo
from curatorium.review.values import actions, handlers, queries
from tests.support.making import command, make_collection, make_run, make_user, work_off, write_table
from tests.support.replacing import cultures, held, replaced, start, undone
from tests.support.snapshots import accept_by_machine, edit, written

INUIT = "http://vocab.getty.edu/aat/300017455"


def replace(old, new, *more, field="culture"):
    return command("replace", "--collection", "Museum", "--field", field, "--old", old, "--new", new, *more)


def found(words):
    return sorted(matching(Object.objects.all(), words).values_list("external_id", flat=True))


def rows_of(format):
    return list(csv.DictReader(written(format).open(encoding="utf-8-sig", newline="")))


def test_the_command_replaces_whole_values_and_undoes_that(db):
    cultures("Eskimo", name="Other")
    cultures("Eskimo", "Eskimo; Aleut", "Alaskan Eskimo", "eskimo", "Eskimo; Inuit")
    before = held()
    assert (replace("Eskimo", "Inuit", "--dry-run").json["changed"], held()) == (3, before)
    made = replace("Eskimo", "Inuit")
    assert (made.status, made.json["changed"]) == (0, 3)
    assert held() == ["Inuit", "Inuit; Aleut", "Alaskan Eskimo", "eskimo", "Inuit"]
    assert Object.objects.filter(culture="Eskimo").get().collection.name == "Other"
    assert (len(found("eskimo")), found("inuit")) == (6, ["0", "1", "4"])
    assert replace("Eskimo", "Inuit").json["changed"] == 0
    changes = rows_of("changes-csv")
    assert [(row["id"], row["old"], row["new"]) for row in changes] == [
        ("0", "Eskimo", "Inuit"),
        ("1", "Eskimo | Aleut", "Inuit | Aleut"),
        ("4", "Eskimo | Inuit", "Inuit"),
    ]
    assert {row["who"] for row in changes} == {"The command line"}
    for _ in range(2):
        assert command("replace", "--undo", made.json["replacement"]).json["restored"] == 3
    assert (held(), found("inuit"), rows_of("changes-csv")) == (before, ["4"], [])


@pytest.mark.any_database
def test_the_command_names_what_is_wrong(db):
    cultures("Sámi")
    for result, said in (
        (replace("Sámi", " "), "needs a value"),
        (replace("Sámi", "x", field="kultur"), "no field “kultur”"),
        (replace("Sámi", "x", "--identifier", "nonsense"), "nonsense"),
        (command("replace", "--collection", "Museum"), "--field"),
        (command("replace", "--undo", "7"), "no replacement “7”"),
    ):
        assert result.status == 2 and said in result.json["error"]
    assert replace(unicodedata.normalize("NFD", "Sámi "), "Sápmi").json["changed"] == 1


def test_a_museums_own_field_is_replaced(db):
    assert command("field", "add", "object_type", "--label", "Object type", "--kind", "term").status == 0
    cultures("Inuit", object_type="Maske")
    made = replace("Maske", "mask", field="object_type")
    assert (made.json["changed"], Object.objects.get().object_type) == (1, "mask")
    command("replace", "--undo", made.json["replacement"])
    assert Object.objects.get().object_type == "Maske"


def test_the_source_cannot_bring_the_old_wording_back_and_can_still_change_its_mind(curator):
    cultures("Eskimo", "Eskimo; Aleut", "Eskimo", "Eskimo")
    made = replaced(curator, "Eskimo", "Inuit", identifier=INUIT)
    cultures("Eskimo", "Eskimo; Aleut", "Eskimo", "Eskimo")
    assert held() == ["Inuit", "Inuit; Aleut", "Inuit", "Inuit"]
    cultures("Eskimo", "Tlingit; Eskimo", "Haida", "Inuit")
    assert held() == ["Inuit", "Tlingit; Inuit", "Haida", "Inuit"]
    assert held(part="authority") == [INUIT, f"; {INUIT}", "", INUIT]
    assert not Proposal.objects.filter(run__task=SOURCE_TASK).exists()
    assert command("withdraw", made.collection.imports.latest("pk").pk).status == 0
    assert held() == ["Inuit", "Inuit; Aleut", "Inuit", "Inuit"]
    undone(curator, made)
    assert held() == ["Eskimo", "Eskimo; Aleut", "Eskimo", "Eskimo"]


def test_a_replacement_is_handed_over_once(curator):
    cultures("Eskimo", "Haida")
    replaced(curator, "Eskimo", "Inuit")
    assert rows_of("handover-csv") == [{"id": "0", "culture": "Inuit"}]
    cultures("Inuit", "Haida")
    assert (rows_of("handover-csv"), rows_of("changes-csv"), found("eskimo")) == ([], [], ["0"])


def test_each_value_keeps_its_standing_and_nothing_is_learnt_from_it(curator):
    museum = cultures("Eskimo", "Haida", "")
    guess = accept_by_machine(make_run(museum, {"2": {"culture": "Eskimo"}}), "2", "culture")
    correction = edit(curator, "1", "culture", Statement("Eskimo"))
    assert replace("Eskimo", "Inuk").json["changed"] == replaced(curator, "Inuk", "Inuit").changed == 3
    claims = list(Claim.objects.filter(field="culture", current=True).order_by("object"))
    reviews = field_reviews(list(Object.objects.all()))
    assert [reviews[one.object_id, "culture"].trust_in(one) for one in claims] == [
        Trust.SOURCE,
        Trust.PERSON,
        Trust.AUTO,
    ]
    assert held(part="machine_made") == ["False", "False", "True"]
    assert Object.objects.get(external_id="2").culture == ""
    assert [row["id"] for row in rows_of("changes-csv")] == ["0", "1"]
    assert [one.submission for one in teaching_decisions()] == [correction] == [last_undoable(curator)]
    assert sum(one.counts["decisions"] for one in tallies([museum.pk], None).values()) == 1
    assert list(policy_submissions()) == [guess]
    undo(curator, correction)
    undo(make_user("admin"), guess)
    assert held() == ["Inuit", "Haida", ""]


def test_a_colleagues_newer_edit_outlasts_the_replacement_and_its_undo(curator, admin, monkeypatch):
    monkeypatch.setattr(actions, "AT_ONCE", 2)
    cultures(*["Eskimo"] * 6)
    previewed = queries.newest_decision()
    edit(admin, "0", "culture", Statement("Eskimo"))  # lets it stand, after the preview
    made = start(curator, "Eskimo", "Inuit", as_of=previewed)
    work(take(free_chunks_of(made.job)))
    edit(admin, "3", "culture", Statement("Yup'ik"))
    edit(admin, "4", "title", Statement("Finger mask"))
    work_off()
    made.refresh_from_db()
    assert (made.changed, made.kept) == (4, 2)
    later = edit(admin, "5", "culture", Statement("Iñupiat"))
    reversal = undone(curator, made)
    assert (reversal.changed, reversal.kept) == (3, 1)
    assert held() == ["Eskimo", "Eskimo", "Eskimo", "Yup'ik", "Eskimo", "Iñupiat"]
    undo(admin, later)
    assert (held()[5], held("title")[4]) == ("Eskimo", "Finger mask")


def test_replacements_are_undone_in_any_order(curator, admin):
    cultures("Eskimo; Aleut")
    first, second = replaced(curator, "Eskimo", "Inuk"), replaced(admin, "Aleut", "Unangan")
    third = replaced(admin, "Inuk", "Inuit")
    assert (undone(curator, first).kept, held()) == (1, ["Inuit; Unangan"])
    with pytest.raises(PermissionDenied):
        undone(curator, second)
    with pytest.raises(Stale):
        undo(admin, second.submissions.get())
    assert (undone(admin, second).changed, held()) == (1, ["Inuit; Aleut"])
    undone(admin, third)
    assert (held(), found("inuk")) == (["Eskimo; Aleut"], [])


def test_a_chunk_counts_once_and_a_running_job_can_be_undone(curator, monkeypatch):
    monkeypatch.setattr(actions, "AT_ONCE", 2)
    cultures(*["Eskimo"] * 5)
    made = start(curator, "Eskimo", "Inuit")
    handlers.replace_values(lease := take(free_chunks_of(made.job)))
    work(lease)
    assert (Decision.objects.count(), Replacement.objects.get().changed) == (2, 2)
    with pytest.raises(Stale, match="being replaced"):
        start(curator, "Eskimo", "Inuk")
    controls = actions.ReplacementControls(Replacement.objects.get(), curator)
    assert controls.job == made.job
    assert (undone(curator, made).changed, held()) == (2, ["Eskimo"] * 5)
    with pytest.raises(Stale):
        controls.resume()


def test_what_follows_from_a_wording_follows_it(curator):
    rows = [
        {"id": "0", "creator": "Attributed to Rubens", "date": "c1850", "year_begin": 1848, "year_end": 1853}
    ]
    make_collection(rows, images=False)
    replaced(curator, "c1850", "ca. 1850", "period")
    assert held("period", "year_begin") == ["1848"]
    replaced(curator, "ca. 1850", "1620", "period")
    replaced(curator, "Attributed to Rubens", "Workshop of Rubens", "creator")
    assert (Object.objects.get().year_begin, held("creator", "qualifier")[0].lower()) == (1620, "workshop of")
    search_also(obj := Object.objects.get(), ["read in the image"])
    assert "attributed" in obj.search_text and "image" in obj.search_text


def test_an_identifier_stays_unless_the_new_wording_has_another(curator):
    rows = [("Frnace", "http://v.test/fr"), ("Belgium", "http://v.test/be")]
    make_collection(
        [{"id": at, "origin": o, "origin URI": uri} for at, (o, uri) in enumerate(rows)], images=False
    )
    replaced(curator, "Frnace", "France", "origin")
    assert (held("origin", "authority")[0], Object.objects.earliest("pk").country) == (rows[0][1], "France")
    replaced(curator, "France", "Belgium", "origin")
    assert held("origin", "authority") == ["", rows[1][1]]


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_leaves_what_is_due_and_undoing_all_leaves_the_source(admin, seed):
    luck, words, made = random.Random(seed), ["Inuit", "Aleut", "Haida"], []

    def bring():
        rows = [
            {"id": str(at), "culture": "; ".join(luck.sample(words, luck.randint(1, 2)))} for at in (0, 1)
        ]
        command("import", write_table(rows, images=False), "--collection", "Museum")
        return [row["culture"] for row in rows]

    source = bring()
    for _ in range(14):
        step, old = luck.random(), luck.choice(luck.choice(held()).split("; "))
        if step < 0.45:
            new = luck.choice([one for one in words if one != old])
            made.append(replaced(admin, old, new, identifier=luck.choice([None, INUIT])))
            assert old not in "; ".join(held())
        elif step < 0.6:
            source = bring()
        elif step < 0.75:
            edit(admin, luck.choice("01"), "culture", Statement(luck.choice(words)))
        elif made:
            undone(admin, made.pop(luck.randrange(len(made))))
        states = field_states(list(Object.objects.values_list("pk", flat=True))).values()
        assert all(state.current == state.due for state in states)
    for one in made:
        undone(admin, one)
    while last := last_undoable(admin):
        undo(admin, last)
    assert held() == source and not Claim.objects.filter(confirmed=True).exists()
