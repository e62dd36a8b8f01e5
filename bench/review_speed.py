"""Whether reviewing slows down as the queue grows: each request with 1,000 items, and then with many more.

Uses a temporary SQLite home, or the empty database that DATABASE_URL names.
"""

import argparse
import os
import random
import tempfile
import time
import uuid
from collections.abc import Callable
from statistics import median
from typing import Any

import django

REPEATS = 9
PLACES = ("Peru", "Mali", "Korea", "Italy", "Iran", "Samoa")
FIELDS = ("origin", "culture", "period")


def grow(run: Any, count: int) -> None:
    """Add objects with a claim and three proposals each. The older half has been reviewed."""
    from django.db import connection

    from curatorium.catalog.models import Claim, Object, Source
    from curatorium.core.bulk import insert_values, reserve_ids
    from curatorium.proposals.models import Proposal
    from curatorium.review.models import Item, Stratum

    chance, collection = random.Random(count), run.collection_id
    ids, source = reserve_ids(Object, count), Source.objects.create(kind=Source.Kind.IMPORT).pk
    strata = [Stratum.objects.get_or_create(collection_id=collection, region=one)[0].pk for one in PLACES]
    Stratum.objects.update(total=count)
    insert_values(Object, ("id", "collection", "external_id"), ((pk, collection, str(pk)) for pk in ids))
    claims = ((pk, "origin", f"{PLACES[pk % 6]} {pk % 5000}", source) for pk in ids)
    insert_values(Claim, ("object", "field", "wording", "source"), claims)
    proposals = ((run.pk, pk, field, "proposed", PLACES[pk % 6]) for pk in ids for field in FIELDS)
    insert_values(Proposal, ("run", "object", "field", "status", "value"), proposals)
    Item.objects.update(state=Item.State.DONE, reserved_by=None, reserved_until=None)
    insert_values(
        Item,
        ("run", "object", "collection", "stratum", "state", "draw", "sureness", "suspicion", "uncatalogued"),
        (
            (
                *(run.pk, pk, collection, strata[pk % 6], "done" if at < count // 2 else "open"),
                *(chance.random(), chance.random(), max(0.0, chance.random() - 0.9), at >= count - 50),
            )
            for at, pk in enumerate(ids)
        ),
    )
    if connection.vendor == "postgresql":  # as autovacuum would within a minute
        connection.cursor().execute("ANALYZE")


def measure(user: Any, run: Any) -> dict[str, float]:
    from django.test import Client

    from curatorium.review.organising import make_queue

    client, taken = Client(SERVER_NAME="localhost"), {}
    client.force_login(user)

    def timed(name: str, request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        reply = request(*arguments, **options)
        taken.setdefault(name, []).append(time.perf_counter() - start)
        assert reply.status_code < 400, (name, reply.status_code)
        return reply

    named = make_queue(user, "Latest", run.collection.holdings.order_by("-pk")[:100])
    for _ in range(REPEATS):
        as_json = {"content_type": "application/json"}
        item = timed(
            "API next", client.post, "/api/v1/review/next/", {"collection": "Bench"}, **as_json
        ).json()
        decisions = [{"proposal": one["id"], "action": "accept"} for one in item["proposals"]]
        body = {"version": item["version"], "request_key": uuid.uuid4().hex, "decisions": decisions}
        timed("API submit", client.post, f"/api/v1/review/{item['item']}/decide/", body, **as_json)
        for key in ("", "uncatalogued", "errors", "unsure", "neglected", "audit", named.key):
            name = "a selection" if key == named.key else key or "the usual order"
            url = timed(f"next in {name}", client.get, "/review/", {"queue": key}).url
            form = {
                "version": 1,
                "request_key": uuid.uuid4().hex,
                **{f"action-{one}": "keep" for one in FIELDS},
            }
            timed("the page", client.get, url)
            timed("page submit and next", client.post, url, form, headers={"Accept": "application/json"})
        for path in ("queues/", "bulk/", "progress/", f"terms/{run.collection_id}/"):
            timed(path.partition("/")[0], client.get, f"/review/{path}", {"field": "origin", "q": "per"})
    return {name: median(seconds) for name, seconds in taken.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    items = parser.parse_args().items
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CURATORIUM_HOME=home, DJANGO_SETTINGS_MODULE="curatorium.site.settings")
        django.setup()
        from curatorium.accounts.actions import add_user
        from curatorium.catalog.actions import ensure_collection
        from curatorium.site.schema import migrate_if_needed

        migrate_if_needed()
        user, run = add_user("bench", "curator"), ensure_collection("Bench").runs.create(name="Bench")
        grow(run, 1000)
        small = measure(user, run)
        grow(run, items - 1000)
        large = measure(user, run)
    print(f"{'median ms':<28}{'1,000':>8}{items:>10,}{'ratio':>8}")
    for name, seconds in small.items():
        print(f"{name:<28}{seconds * 1000:8.1f}{large[name] * 1000:10.1f}{large[name] / seconds:8.1f}")


if __name__ == "__main__":
    main()
