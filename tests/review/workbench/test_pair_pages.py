import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.catalog.vqa import queries
from curatorium.catalog.vqa.models import Pair
from curatorium.core.paging import ApiPages
from curatorium.review.workbench.models import PairReservation
from tests.support.making import make_user
from tests.support.pairs import CITY, annotator, import_pairs, make_pairs, pair_in, record, rule

pytestmark = pytest.mark.django_db


def many(count):
    return [
        record(language, id=f"Q{n}_P{n % 7 * (n % 2)}", image=f"images/kenya/Q{n}.jpg")
        for n in range(10, 10 + count)
        for language in CITY
    ]


@pytest.mark.parametrize("few", [0, 1000])
def test_browsing_counts_each_choice_with_the_others_kept(client, curator, monkeypatch, few):
    monkeypatch.setattr(queries, "FEW_PAIRS", few)
    make_pairs([*map(record, CITY), *many(3)])
    rule(curator, "ja", "accept")
    client.force_login(curator)
    assert "16 pairs about 4 entities" in client.get("/pairs/").text
    page = client.get("/pairs/?language=ja&status=unreviewed")
    assert all(text in page.text for text in ("3 pairs", "Kenya: 3", "Arabic: 4", "Accepted <span>1<"))
    entities = client.get("/pairs/?country=Japan&show=entities").context["entities"]
    assert [(obj.external_id, size) for obj, _, size in entities] == [("Q1", 4)]


def test_pages_make_no_more_queries_as_pairs_grow_and_count_none(client, curator):
    make_pairs([*map(record, CITY), *many(11)])
    client.force_login(curator)

    def made():
        PairReservation.objects.all().delete()  # renewing one costs less than making it
        with CaptureQueriesContext(connection) as captured:
            for address in ("/pairs/", "/pairs/?show=entities", f"/pairs/{pair_in('ar').pk}/"):
                assert client.get(address).status_code == 200
        return [query["sql"] for query in captured]

    first = made()
    import_pairs(many(60))
    assert len(made()) == len(first)
    counting = [sql for sql in first if "COUNT(" in sql or "OFFSET" in sql]
    assert all("workbench_pairskip" in sql for sql in counting)  # of the few that the person has passed


def test_the_cursor_visits_every_pair_once(api, curator, monkeypatch):
    monkeypatch.setattr(ApiPages, "page_size", 7)
    make_pairs([*many(20), record("ar", "Where is it?", "Kyoto")])
    client, address, seen = api(curator), "/api/v1/pairs/", []
    while address:
        page = client.get(address).json()
        seen, address = seen + [one["id"] for one in page["results"]], page["next"]
    everything = list(Pair.objects.order_by("pk").values_list("pk", flat=True))
    assert (sorted(seen), seen[0]) == (everything, everything[-1])


def test_an_annotator_reaches_only_their_own_languages(client, api, curator):
    make_pairs()
    user, japanese, decision = annotator("ar"), pair_in("ja"), rule(curator, "ja", "accept")
    client.force_login(user)
    for address in (
        "/pairs/",
        "/pairs/?language=ja",
        f"/pairs/of/{japanese.object_id}/",
        f"/objects/{japanese.object_id}/",
    ):
        assert CITY["ja"][0] not in client.get(address).text
    assert client.get("/pairs/next/").url == f"/pairs/{pair_in('ar').pk}/"
    assert "No pair is waiting" in client.get("/pairs/next/?language=en").text
    beside = client.get(f"/pairs/{pair_in('ar').pk}/").text
    assert CITY["ja"][0] in beside and f"/pairs/{japanese.pk}/" not in beside
    pages = [f"/pairs/{japanese.pk}/", f"/pairs/{japanese.pk}/diff/", f"/pairs/undo/{decision.pk}/"]
    assert {client.post(address).status_code for address in pages} == {404}
    routes = [
        f"pairs/{japanese.pk}/decide/",
        f"pairs/{japanese.pk}/add/",
        f"pair-decisions/{decision.pk}/undo/",
    ]
    assert {api(user).post(f"/api/v1/{route}").status_code for route in routes} == {404}
    assert api(user).get(f"/api/v1/pairs/{japanese.pk}/").status_code == 404
    assert [one["language"] for one in api(user).get("/api/v1/pairs/").json()["results"]] == ["ar"]
    assert api(user).get("/api/v1/pairs/counts/").json()["language"] == {"ar": 1}


def test_a_viewer_may_only_look_and_only_in_their_collections(client):
    make_pairs()
    viewer, address = make_user("viewer"), f"/pairs/{pair_in('en').pk}/"
    client.force_login(viewer)
    assert "Accept" not in client.get(address).text
    assert client.post(address, {"action": "accept", "version": 1, "request_key": "k"}).status_code == 403
    viewer.sees_all_collections = False
    viewer.save()
    assert (client.get(address).status_code, CITY["en"][0] in client.get("/pairs/").text) == (404, False)


def test_a_stale_save_keeps_the_typing_as_text(client, curator):
    make_pairs()
    client.force_login(annotator())
    rule(curator, "en", answer="Kyoto")
    form = {
        "action": "correct",
        "version": 1,
        "request_key": "k",
        "question": "Q?",
        "answer": "</textarea>Nara",
    }
    page = client.post(f"/pairs/{pair_in('en').pk}/", form)
    assert page.status_code == 409 and "&lt;/textarea&gt;Nara</textarea>" in page.text
    assert pair_in("en").answer == "Kyoto"


def test_the_api_decides_adds_and_undoes(api):
    make_pairs()
    client = api(annotator("ja"))
    pair = client.post("/api/v1/pairs/next/", {"collection": "Ground"}).json()
    address = f"/api/v1/pairs/{pair['id']}"
    ruling = {"version": pair["version"], "request_key": "k", "action": "correct", "answer": "京都"}
    made = client.post(f"{address}/decide/", ruling).json()
    assert (made["pair"]["question"], made["pair"]["answer"]) == (CITY["ja"][0], "京都")
    assert client.post(f"{address}/decide/", ruling).json() == made
    assert client.post(f"{address}/decide/", ruling | {"request_key": "j"}).status_code == 409
    assert client.post("/api/v1/pairs/next/").status_code == 204
    new = {"request_key": "n", "language": "ja", "question": "これは何？", "answer": "寺"}
    assert client.post(f"{address}/add/", new).json()["pair"]["status"] == "accepted"
    assert (
        client.post(f"/api/v1/pair-decisions/{made['decision']}/undo/").json()["pair"]["answer"]
        == CITY["ja"][1]
    )
