from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.test import Client

from curatorium.catalog.models import Object
from curatorium.core.accounts.actions import issue_sign_in_path
from curatorium.core.accounts.models import AuditEntry
from curatorium.evaluation.scoring.models import Score
from tests.support.glossaries import add_glossary
from tests.support.making import command, make_collection, review, work_off, write_table

PASSWORD = "a long phrase 93"


def logged(event):
    return [*AuditEntry.objects.filter(event=event).order_by("pk").values_list("person", "text")]


def test_sign_ins_are_logged_without_what_was_typed(curator):
    curator.set_password(PASSWORD)
    curator.save()
    name = curator.username
    for typed in [(name, PASSWORD), (name.upper(), "wrong"), (name, ""), *[(PASSWORD, "secret")] * 8]:
        Client().post("/sign-in/", dict(zip(("username", "password"), typed, strict=True)))
    link = issue_sign_in_path(curator)
    [Client().post(link) for _ in range(3)]
    assert logged("sign_in") == [(name, "Signed in with a password."), (name, "Signed in with a link.")]
    assert logged("failed_sign_in") == [
        (name, "A wrong password."),
        *[("", "A name that nobody has.")] * 5,
        ("", "Put off after too many wrong passwords."),
        ("", "A sign-in link that no longer works."),
    ]
    kept = str([*AuditEntry.objects.values()])
    assert "127.0.0.1" in kept and not any(one in kept for one in (PASSWORD, "secret", link.split("/")[2]))


def test_a_change_of_rights_is_logged_once_and_a_refused_one_never(admin, curator, client, api):
    AuditEntry.objects.all().delete()
    client.force_login(admin)
    for person in (curator, curator, admin):
        client.post(f"/people/{person.pk}/", {"role": "viewer", "is_active": "on"})
    api(admin).patch(f"/api/v1/people/{curator.pk}/", {"may_sign_in": False})
    assert logged("rights") == [
        (admin.username, f"Changed {curator} from “Curator · every collection” to “Viewer · no collection”."),
        (
            admin.username,
            f"Changed {curator} from “Viewer · no collection” to “Viewer · no collection · shut out”.",
        ),
    ]


def test_exports_withholding_and_deletions_are_logged_whichever_way_they_come(
    museum, admin, client, api, tmp_path
):
    client.force_login(admin)
    number = api(admin).post("/api/v1/exports/", {"collection": "Museum", "format": "csv"}).json()["id"]
    work_off()
    client.get(f"/exports/{number}/download/").getvalue()
    command("export", "--collection", "Museum", "--format", "csv", "--out", tmp_path / "a.csv")
    command("backup", tmp_path / "b.tar")
    assert logged("export") == [
        (admin.username, "Started exporting “Museum” as csv."),
        (admin.username, f"Downloaded museum-csv-{number}.csv."),
        ("", f"Exported “Museum” as csv to {tmp_path}/a.csv."),
        ("", f"Backed up the site to {tmp_path}/b.tar."),
    ]
    obj = Object.objects.earliest("pk")
    client.post(f"/objects/{obj.pk}/withhold/", {"reason": "A community asked."})
    other = make_collection([{"id": "drum", "title": "Drum", "rights": "TK Secret / Sacred"}], "Other")
    by_hand, by_label = logged("withholding")
    assert by_hand[0] == admin.username and obj.external_id in by_hand[1] and "drum" in by_label[1]
    command("withdraw", other.imports.get().pk), command("collection", "delete", "Other")
    assert [text.split()[0] for _, text in logged("deletion")] == ["Withdrew", "Deleted"]


def test_saved_answers_and_rejected_rows_are_exports(engine, run, admin, client, api, tmp_path):
    client.force_login(admin)
    review(admin, run, "1990.1", origin="keep")
    command("score", "--run", run.pk)
    table, out = write_table([{"id": "a", "title": "Jar"}, {"id": "", "title": "Bowl"}]), tmp_path / "r.csv"
    command("import", table, "--collection", "Other", "--rejected", out)
    score, number = Score.objects.get().pk, Object.objects.get(external_id="a").collection.imports.get().pk
    for person, root, kept in ((client, "", "kept/"), (api(admin), "/api/v1", "")):
        for format in ("answers", "csv"):  # the second holds figures alone
            assert person.get(f"{root}/scores/{kept}{score}/download/?as={format}").status_code == 200
        assert b"Bowl" in person.get(f"{root}/imports/{number}/rejected/").getvalue()
    saved = [f"Saved the answers of score {score}.", f"Downloaded rejected-from-import-{number}.csv."]
    assert logged("export") == [("", f"Downloaded {out}."), *[(admin.username, one) for one in saved * 2]]


def test_deleting_a_run_a_profile_or_a_glossary_is_logged(run, admin, api):
    script = api(admin)
    add_glossary()
    profile = script.post("/api/v1/models/", {"name": "Small", "model": "small"}).json()["id"]
    glossary = script.get("/api/v1/glossaries/").json()["results"][0]["id"]
    for path in (f"runs/{run.pk}", f"models/{profile}", f"glossaries/{glossary}"):
        assert script.delete(f"/api/v1/{path}/").status_code in (202, 204)
    for (person, text), name in zip(logged("deletion"), (str(run), "Small", "House"), strict=True):
        assert person == admin.username and name in text


def test_a_search_reads_only_the_words_that_are_shown(admin, api):
    AuditEntry.objects.all().delete()
    for name in ("Émile (a+b)", "Nam"):
        command("user", "add", name, "--role", "viewer")
    for words, count in {"nam": 3, "ÉMILE (A+": 3, "role": 0, "%(": 0, "\x1e[": 0}.items():
        assert len(api(admin).get("/api/v1/log/", {"q": words}).json()["results"]) == count, words
    assert api(admin).get("/api/v1/log/?evnet=export").status_code == 400


def test_the_page_and_the_api_filter_alike(admin, client, api, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    client.force_login(admin)
    AuditEntry.objects.all().delete()
    for hour, event, person in [(14, "export", "Émile"), (15, "export", "Ada"), (16, "sign_in", "Émile")]:
        at = datetime(2026, 3, 1, hour, 59, tzinfo=UTC)
        AuditEntry.objects.create(
            at=at, event=event, person=person, text=f"<i>Entry {hour}", address=f"192.0.2.{hour}"
        )
    for query, hours in [
        ({}, [14, 15, 16]),
        ({"event": "export", "person": "éMILE"}, [14]),
        ({"since": "2026-03-02"}, [15, 16]),
        ({"until": "2026-03-01"}, [14]),
        ({"q": "entry 15"}, [15]),
        ({"q": "192.0.2.16"}, [16]),
    ]:
        texts = [f"<i>Entry {hour}" for hour in hours]
        assert [one["text"] for one in api(admin).get("/api/v1/log/", query).json()["results"]] == texts
        page = client.get("/log/", query)
        assert [one.text for one in page.context["page"].rows] == texts[::-1] and "<i>" not in page.text
    for query in ({"since": "0001-01-01"}, {"until": "soon"}, {"person": "\0"}):
        assert (
            client.get("/log/", query).status_code,
            api(admin).get("/api/v1/log/", query).status_code,
        ) == (400, 400)


@pytest.mark.full
@pytest.mark.any_database
def test_a_strangers_try_does_not_stop_a_restore_or_outweigh_a_backup(transactional_db, tmp_path):
    command("user", "add", "ada", "--role", "admin")
    command("backup", path := tmp_path / "b.tar")
    call_command("flush", interactive=False, verbosity=0)
    Client().post("/sign-in/", {"username": "ada", "password": "wrong"})
    assert "This site is empty" in command("backup", path).json["error"]
    assert command("restore", path).status == 0 and "Added ada" in logged("rights")[0][1]
