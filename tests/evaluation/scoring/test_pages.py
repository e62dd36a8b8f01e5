import csv
import html
import io
import json
import re

import pytest

from curatorium.evaluation.scoring import runs
from curatorium.evaluation.scoring.models import Score
from curatorium.review.models import Item, NamedQueue
from tests.support.accessibility import assert_accessible
from tests.support.making import command, make_collection, make_run, make_user, scratch, work_off
from tests.support.pairs import make_pairs, record
from tests.support.snapshots import frozen, withhold

HOSTILE = "=1+1<script>"
PLACES = {f"j{at}": "Japan" for at in range(8)} | {f"m{at}": "Mali" for at in range(7)}


@pytest.fixture
def rivals(db):
    """The first says Japan of everything, and the second is always right."""
    rows = [{"id": one, "origin": place, "object_type": HOSTILE} for one, place in PLACES.items()]
    museum = make_collection(rows)
    weak = make_run(museum, {one: {"origin": "Japan"} for one in PLACES}, HOSTILE)
    strong = make_run(museum, {one: {"origin": place} for one, place in PLACES.items()}, "Strong")
    Item.objects.update(audit=False)
    return [Score.objects.get(pk=command("score", "--run", one.pk).json["score"]) for one in (weak, strong)]


def links(text, ending=""):
    found = re.findall(r'(?:href|formaction)="(/scores/[^"]*)"', text)
    return [html.unescape(one) for one in dict.fromkeys(found) if ending in one]


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_every_link_opens_and_a_weak_slice_becomes_a_queue(rivals, client, curator):
    client.force_login(curator)
    page = client.get(rivals[0].get_absolute_url()).text
    assert "Worst region: <bdi>Sub-Saharan Africa" in page and "<script>" not in page
    for link in set(links(page)) - set(links(page, "/review/")):
        assert client.get(link, follow=True).status_code == 200, link
    cell = client.get(links(page, "by=region&amp;value=Sub-Saharan+Africa&amp;measure=origin")[0]).text
    assert (cell.count("✕ Incorrect"), cell.count("✓ Correct")) == (7, 0)
    opened = client.post(links(page, "/review/")[0], follow=True)
    queued = NamedQueue.objects.get().members.values_list("object__external_id", flat=True)
    assert sorted(queued) == [f"m{at}" for at in range(7)] and "Mali" in opened.text
    assert client.get(f"{rivals[0].get_absolute_url()}objects/?by=colour").status_code == 400


def test_the_leaderboard_ranks_like_with_like_and_tests_the_difference(rivals, client, curator, api):
    weak, strong = rivals
    command("score", "--run", make_run(weak.run.collection, {"j0": {"origin": "Japan"}}, "Choosy").pk)
    boards = api(curator).get("/api/v1/scores/leaderboards/").json()["leaderboards"]
    assert [[one["model"] for one in board["entries"]] for board in boards] == [
        ["Choosy"],
        ["Strong", HOSTILE],
    ]
    client.force_login(curator)
    (link,) = links(client.get("/scores/leaderboard/").text, "compare/?")
    page = client.get(link).text
    assert "B is better" in page and page.count("✕ Incorrect") == 7
    found = api(curator).get(f"/api/v1/scores/comparison/?a={weak.pk}&b=run-{strong.run_id}").json()
    assert (found["overall"]["difference"], found["overall"]["p"]) == (7 / 15, 2 / 2**7)
    assert [one["finding"] for one in found["slices"]["country"].values()] == ["no clear change", "better"]
    elsewhere = make_run(
        make_collection([{"id": "j0", "origin": "Peru"}], "Other"), {"j0": {"origin": "Peru"}}
    )
    assert "different collections" in command("score", "--run", elsewhere.pk, "--against", weak.pk).stderr


def test_downloads_hold_the_figures_and_run_nothing(rivals, client, curator, admin):
    address, out = f"{rivals[0].get_absolute_url()}download/?as=", scratch()
    client.force_login(curator)
    rows = {(r["dimension"], r["slice"], r["measure"]): r for r in table(client.get(f"{address}csv").content)}
    typed = rows["type", f"'{HOSTILE}", "origin"]
    assert (float(typed["value"]), typed["n"], typed["model"]) == (8 / 15, "15", f"'{HOSTILE}")
    report = client.get(f"{address}html").text
    assert "Africa" in report and not re.search(r"<script|<link|<img|<form|href=|url\(", report)
    assert [client.get(address + one).status_code for one in ("answers", "pdf")] == [403, 400]
    withhold("j0")
    saved = command("score", "--kept", rivals[0].pk, "--out", out / "a.json", "--answers", out / "a.csv")
    assert json.loads((out / "a.json").read_text()) == saved.json == client.get(f"{address}json").json()
    assert [one["object"] for one in table((out / "a.csv").read_bytes())] == list(PLACES)[1:]
    for refused in (
        ["--out", out / "a.pdf"],
        ["--out", out / "a.csv" / "b.csv"],
        ["--review", "region=Africa"],
    ):
        assert command("score", "--kept", rivals[0].pk, *refused).status == 2
    queued = command("score", "--kept", rivals[0].pk, "--review", "country=Mali", "--by", curator.username)
    assert queued.json["queue"]["size"] == 7


def test_an_audit_stays_blind(rivals, client, admin, api):
    Item.objects.filter(object__external_id="m0").update(audit=True)
    weak, strong = rivals
    client.force_login(admin)
    found = api(admin).get(f"/api/v1/scores/{weak.pk}/answers/?outcome=incorrect").json()
    assert (len(found["results"]), found["awaiting_audit"]) == (6, 1)
    for path in (
        f"{weak.get_absolute_url()}objects/",
        f"{weak.get_absolute_url()}download/?as=answers",
        f"/scores/compare/?a={weak.pk}&b={strong.pk}",
    ):
        text = client.get(path).text
        assert re.search('[">]m1["<]', text) and not re.search('[">]m0["<]', text), path
    assert api(admin).post(f"/api/v1/scores/{weak.pk}/queue/", {"outcome": "incorrect"}).json()["size"] == 6


def test_a_score_is_judged_and_kept_in_the_background(run, engine, client, curator, api, monkeypatch):
    monkeypatch.setattr(runs, "MOST_LIVE", 3)
    client.force_login(curator)
    assert "too large" in client.get(f"/scores/{run.pk}/").text
    waiting = client.post("/scores/keep/", {"run": run.pk}).url
    started = api(curator).post("/api/v1/scorings/", {"run": run.name}).json()
    assert waiting.endswith(f"/{started['id']}/") and "Scoring" in client.get(waiting).text
    work_off()
    kept = api(curator).get(f"/api/v1/scorings/{started['id']}/").json()["score"]
    assert client.get(waiting).url == f"/scores/kept/{kept}/"
    assert api(curator).get(f"/api/v1/scores/{kept}/").json() == command("score", "--run", run.pk).json
    make_collection([{"id": "x", "origin": "Peru"}], "Other")
    given = {"run": run.pk, "snapshot": frozen("source", collections=["Other"]).name}
    assert "holds nothing from" in client.post("/scores/keep/", given).text


def test_closed_collections_and_languages_show_nowhere(rivals, engine, client, api):
    ground = make_pairs([record("en", "Which country?", "Japan"), record("de", "Welches Land?", "Mali")])
    run = command("propose", "--collection", "Ground", "--task", "vqa").json["run"]
    of_pairs = Score.objects.get(pk=command("score", "--run", run).json["score"])
    person = make_user("annotator")
    person.sees_all_collections, person.languages = False, ["de"]
    person.save()
    person.collections.add(ground)
    client.force_login(person)
    closed = [one.get_absolute_url() for one in (rivals[0], of_pairs)] + [f"/scores/{rivals[0].run_id}/"]
    for path in (start + end for start in closed for end in ("", "objects/", "download/?as=csv")):
        assert client.get(path).status_code == 404, path
    assert "Strong" not in client.get("/scores/leaderboard/").text + client.get("/scores/compare/").text
    assert client.get(f"/scores/compare/?a={rivals[0].pk}&b=run-{rivals[1].run_id}").status_code == 400
    assert api(person).get("/api/v1/scores/").json()["results"] == []
    assert api(person).get(f"/api/v1/scores/{rivals[0].pk}/").status_code == 404
    assert list(api(person).get(f"/api/v1/scores/run-{run}/").json()["languages"]) == ["de"]
    assert (
        "/pairs/next/?collection=Ground&amp;language=de"
        in client.get(f"/scores/{run}/slices/?by=language").text
    )


@pytest.mark.full
def test_the_pages_and_the_report_are_accessible(open_page, rivals, curator):
    weak, strong = rivals
    page, out = open_page(curator), scratch() / "report.html"
    page.goto(weak.get_absolute_url())
    assert_accessible(page)
    page.locator(".heat tbody .origin a").first.click()
    page.get_by_role("heading", name="Sub-Saharan Africa · Origin").wait_for()
    assert_accessible(page)
    command("score", "--kept", weak.pk, "--out", out)
    slices = f"{weak.get_absolute_url()}slices/?by=country"
    for path in ("/scores/leaderboard/", f"/scores/compare/?a={weak.pk}&b={strong.pk}", slices, out.as_uri()):
        page.goto(path)
        assert_accessible(page)
