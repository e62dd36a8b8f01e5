"""What the busiest pages and routes ask of the database. A count that rises needs a reason."""

import uuid
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.review.models import Item
from tests.support.making import make_collection, make_run, values
from tests.support.pairs import make_pairs, pair_in

FIELDS = ["creator", "origin", "period", "title"]


@contextmanager
def queries(expected):
    """Savepoints are left out: the test's own transaction makes them of what would be BEGIN and COMMIT."""
    with CaptureQueriesContext(connection) as captured:
        yield
    made = [one["sql"] for one in captured if "SAVEPOINT" not in one["sql"]]
    assert len(made) == expected, "\n".join(made)


@pytest.fixture(params=[(2, 1), (6, 4)], ids=["few", "more"])
def item(db, request):
    """The counts are the same for more objects, and for more fields."""
    objects, fields = request.param
    ids = [f"o{number}" for number in range(objects)]
    museum = make_collection(
        [{"id": one, "creator": "Hokusai", "origin": "Japan"} for one in ids], images=False
    )
    make_run(museum, {one: dict.fromkeys(FIELDS[:fields], "Kyoto") for one in ids})
    return Item.objects.earliest("pk")


def test_the_api(item, api, curator):
    client = api(curator)
    client.get("/api/v1/objects/")  # notes that the token is in use
    with queries(6):
        assert client.get("/api/v1/objects/?collection=Museum").json()["results"]
    with queries(11):
        served = client.post("/api/v1/review/next/", {"collection": "Museum"}).json()
    sent = {
        "version": served["version"],
        "request_key": "key",
        "decisions": [{"proposal": one["id"], "action": "accept"} for one in served["proposals"]],
    }
    with queries(19):
        assert client.post(f"/api/v1/review/{served['item']}/decide/", sent).status_code == 201
    assert values("o0", "creator") == ["Kyoto"]


def test_the_desk(item, client, curator):
    client.force_login(curator)
    with queries(7):
        assert client.get("/review/").url == f"/review/{item.pk}/"
    with queries(14):
        page = client.get(f"/review/{item.pk}/")
    chosen = {f"action-{row.field.name}": "accept" for row in page.context["rows"]}
    sent = {"version": item.object.version, "request_key": uuid.uuid4().hex, **chosen}
    with queries(31):  # its reply reserves the next, and names what U would undo
        assert client.post(f"/review/{item.pk}/", sent, headers={"Accept": "application/json"}).json()["undo"]


def test_browsing(item, client, curator):
    client.force_login(curator)
    with queries(17):
        assert client.get("/objects/").status_code == 200
    with queries(17):
        assert client.get(f"/objects/{item.object_id}/").status_code == 200


def test_the_workbench(db, client, curator):
    make_pairs()
    client.force_login(curator)
    with queries(13):
        address = client.get("/pairs/next/").url
    with queries(17):
        assert client.get(address).status_code == 200
    pair = pair_in("en")
    with queries(15):
        client.post(f"/pairs/{pair.pk}/", {"action": "accept", "version": pair.version, "request_key": "key"})
    assert pair_in("en").status == "accepted"
