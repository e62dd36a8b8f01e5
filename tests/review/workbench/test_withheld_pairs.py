import pytest

from curatorium.catalog.models import Object
from curatorium.catalog.vqa import queries
from curatorium.core.paging import ApiPages
from tests.support.making import make_user
from tests.support.pairs import annotator, make_pairs, pair_in, record, rule

pytestmark = pytest.mark.django_db
SECRET = "Who may wear this mask?"


@pytest.fixture
def mask():
    """Its pairs come first: one shares a bucket with the others, and three fill their own."""
    own = [record(code, SECRET, "Elders", id="Q9_P131", image="japan/Q9.jpg") for code in ("en", "ar", "ja")]
    own.append(record("en", SECRET, "Elders", id="Q9_P131", image="peru/Q9.jpg"))
    make_pairs([*own, *(record(id=f"Q{n}_P131", image=f"japan/Q{n}.jpg") for n in (1, 2, 3))])
    Object.objects.filter(external_id="Q9").update(title="Night mask", knowledge_labels=["TK Seasonal"])
    return Object.objects.get(external_id="Q9")


def withhold(obj):
    Object.objects.filter(pk=obj.pk).update(withheld=True, withheld_reason="The community asked")


@pytest.mark.parametrize("few", [0, 1000])
@pytest.mark.parametrize("role", ["viewer", "annotator"])
def test_lists_and_counts_leave_its_pairs_out(mask, client, api, monkeypatch, role, few):
    monkeypatch.setattr(queries, "FEW_PAIRS", few)
    monkeypatch.setattr(ApiPages, "page_size", 1)
    withhold(mask)
    client.force_login(user := make_user(role))
    for address in ("/pairs/", "/pairs/?show=entities", "/pairs/?country=Japan"):
        text = client.get(address).text
        assert "3 pairs about 3 entities" in text
        assert not [word for word in (SECRET, "Night mask", "Peru", "Arabic") if word in text]
    assert api(user).get("/api/v1/pairs/counts/").json()["status"] == {"unreviewed": 3}
    address, seen = "/api/v1/pairs/", []
    while address:
        page = api(user).get(address).json()
        seen, address = seen + [one["external_id"] for one in page["results"]], page["next"]
    assert seen == ["Q1", "Q2", "Q3"]


def test_an_annotator_can_neither_reach_it_nor_be_reminded_of_it(mask, client, api):
    client.force_login(user := annotator())
    decision, pk = rule(user, "ar", "accept"), pair_in("ja").pk
    withhold(mask)
    page = client.get("/pairs/next/", follow=True)
    assert "3 waiting" in page.text and SECRET not in page.text and "Night mask" not in page.text
    assert api(user).post("/api/v1/pairs/next/").json()["external_id"] == "Q1"
    gets = [f"/pairs/{pk}/", f"/pairs/of/{mask.pk}/"]
    posts = [f"/pairs/{pk}/", f"/pairs/{pk}/diff/", f"/pairs/undo/{decision.pk}/"]
    routes = [f"pairs/{pk}/decide/", f"pairs/{pk}/add/", f"pair-decisions/{decision.pk}/undo/"]
    replies = [*map(client.get, gets), *map(client.post, posts), api(user).get(f"/api/v1/pairs/{pk}/")]
    replies += [api(user).post(f"/api/v1/{route}") for route in routes]
    assert {reply.status_code for reply in replies} == {404}


def test_labels_are_shown_to_all_and_a_curator_sees_it_marked(mask, client, api, curator):
    pages = ["/pairs/", "/pairs/?show=entities", f"/pairs/of/{mask.pk}/", f"/pairs/{pair_in('ja').pk}/"]
    client.force_login(annotator())
    assert all("TK Seasonal" in client.get(address).text for address in pages)
    withhold(mask)
    client.force_login(curator)
    assert all("Withheld" in client.get(address).text for address in pages)
    pair = api(curator).get(f"/api/v1/pairs/{pair_in('ja').pk}/").json()
    assert (pair["withheld"], pair["knowledge_labels"]) == (True, ["TK Seasonal"])
