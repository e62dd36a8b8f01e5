import re
import threading
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from curatorium.catalog.models import Claim
from curatorium.review.models import Decision, Item, Stratum
from tests.support.making import make_collection, make_run, make_user, values

NEXT = "/api/v1/review/next/"


def take(client):
    reply = client.post(NEXT, {"collection": "Museum"})
    return reply.json() if reply.status_code == 200 else None


def decide(client, item, key=None, **choices):
    ids = {proposal["field"]: proposal["id"] for proposal in item["proposals"]}
    decisions = [{"proposal": ids[field], **choice} for field, choice in choices.items()]
    body = {"version": item["version"], "request_key": key or uuid.uuid4().hex, "decisions": decisions}
    return client.post(f"/api/v1/review/{item['item']}/decide/", body)


def test_next_gives_the_object_and_its_proposals(run, api, curator):
    item = take(api(curator))
    assert item["object"]["external_id"] == "1990.10"
    assert item["object"]["fields"]["creator"] == ["Albrecht Dürer"]
    assert [(one["field"], one["value"]) for one in item["proposals"]] == [
        ("creator", "Dürer, Albrecht"),
        ("origin", "Germany"),
        ("period", "1514"),
    ]


def test_each_person_holds_their_own_item_until_it_expires(run, api, curator, admin):
    first, second = api(curator), api(admin)
    held = take(first)["item"]
    assert take(first)["item"] == held
    assert take(second)["item"] != held
    Item.objects.filter(pk=held).update(reserved_until=timezone.now() - timedelta(seconds=1))
    assert take(api(make_user("curator")))["item"] == held


def test_a_repeated_key_changes_nothing(run, api, curator):
    client = api(curator)
    item = take(client)
    replies = [
        decide(client, item, "k", origin={"action": "correct", "value": v})
        for v in ("Nuremberg", "Nuremberg", "Ulm")
    ]
    assert [reply.status_code for reply in replies] == [201, 201, 409]
    assert replies[0].json() == replies[1].json()
    assert values("1990.10", "origin") == ["Nuremberg"]
    assert Decision.objects.count() == 1


def test_a_key_used_for_another_object_is_refused_and_not_swallowed(run, api, curator):
    client = api(curator)
    decide(client, take(client), "k", origin={"action": "keep"})
    assert decide(client, take(client), "k", origin={"action": "keep"}).status_code == 409


def test_a_stale_version_is_refused(run, api, curator, admin):
    item = take(api(curator))
    assert decide(api(admin), item, origin={"action": "correct", "value": "Nuremberg"}).status_code == 201
    assert decide(api(curator), item, origin={"action": "correct", "value": "Ulm"}).status_code == 409
    assert values("1990.10", "origin") == ["Nuremberg"]


@pytest.mark.parametrize(
    "choice",
    [
        {"action": "correct"},
        {"action": "correct", "value": " "},
        {"action": "approve"},
        {"action": "keep", "proposal": 10**30},
    ],
)
def test_one_bad_decision_saves_none(run, api, curator, choice):
    client = api(curator)
    reply = decide(client, take(client), creator={"action": "accept"}, origin=choice)
    assert reply.status_code == 400
    assert not Decision.objects.exists()
    assert not Claim.objects.filter(current=False).exists()


def test_the_queue_ends_with_204(run, api, curator):
    client, seen = api(curator), []
    while item := take(client):
        seen.append(item["object"]["external_id"])
        decide(client, item, origin={"action": "cannot_tell"})
    assert seen == ["1990.10", "1990.1", "007"]
    assert client.post(NEXT, {"collection": "Museum"}).status_code == 204


def through_the_api(client):
    while item := take(client):
        yield (
            item["object"]["external_id"],
            decide(client, item, origin={"action": "accept"}).status_code == 201,
        )


def through_the_page(client):
    url = client.get("/review/?queue=neglected").headers.get("Location", "")
    while found := re.match(r"/review/(\d+)/", url):
        client.post(f"{found[0]}ahead/?queue=neglected")
        form = {"version": 1, "request_key": uuid.uuid4().hex, "accept_all": ""}
        reply = client.post(url, form, headers={"Accept": "application/json"})
        yield Item.objects.get(pk=found[1]).object.external_id, reply.status_code == 200
        url = reply.json()["next"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("reviewing", [through_the_api, through_the_page])
def test_eight_reviewers_share_out_the_queue_and_lose_nothing(api, desk, reviewing):
    ids = [str(number) for number in range(48)]
    proposals = {one: {"origin": ("Peru", "Mali")[int(one) % 2]} for one in ids}
    make_run(make_collection([{"id": one} for one in ids], images=False), proposals)
    done = []

    def work(client):
        for outcome in reviewing(client):
            done.append(outcome)
        connection.close()

    client_of = api if reviewing is through_the_api else desk
    threads = [threading.Thread(target=work, args=[client_of(make_user("curator"))]) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(done) == sorted((one, True) for one in ids)
    assert Claim.objects.filter(current=True).count() == Decision.objects.count() == 48
    assert [stratum.by_people for stratum in Stratum.objects.all()] == [24, 24]
