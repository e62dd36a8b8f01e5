import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from curatorium.catalog.actions import open_collections
from curatorium.catalog.models import Collection
from curatorium.core.errors import Stale
from curatorium.review import feed
from curatorium.review.models import Decision, Submission
from curatorium.review.statements import Statement
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, review, values
from tests.support.snapshots import accept_by_machine, edit


class Follower:
    def __init__(self, call, **asked):
        self.call, self.asked, self.cursor = call, asked, ""

    def read(self, **more):
        page = self.call("GET decisions/", cursor=self.cursor, **self.asked, **more)
        self.cursor, self.is_behind = page["cursor"], bool(page["next"])
        return page["results"]

    def catch_up(self):
        found = self.read()
        return found + self.catch_up() if self.is_behind else found


def test_a_reader_who_has_caught_up_gets_only_what_is_new(script, run, curator):
    follower = Follower(script(curator), page_size=1)
    assert follower.catch_up() == []
    made = review(curator, run, "1990.1", origin="accept", period="keep")
    origin, period = follower.catch_up()
    assert [origin[name] for name in ("by", "before", "after")] == [curator.username, ["Korea"], ["Japan"]]
    assert (period["action"], follower.catch_up()) == ("keep", [])
    undo(curator, made)
    accept_by_machine(run, "007", "origin")
    undone, _, guess = follower.catch_up()
    assert [undone[name] for name in ("action", "decision", "current")] == [
        "undo",
        origin["decision"],
        ["Korea"],
    ]
    assert (guess["by"], guess["machine_made"]) == (None, True)
    assert script(curator)("GET decisions/", cursor=origin["id"])["results"][0]["id"] == period["id"]


def test_a_cursor_that_is_not_ours_is_refused(script, curator):
    for query, status in (("cursor=7", 400), ("since=1-1", 400), ("cursor=9-0", 409)):
        script(curator)(f"GET decisions/?{query}", status)


@pytest.mark.parametrize("seed", range(2))
def test_a_copy_kept_from_the_entries_equals_the_catalogue(script, museum, curator, monkeypatch, seed):
    monkeypatch.setattr(feed, "PLACED_AT_ONCE", 2)
    chance, follower, made, read = random.Random(seed), Follower(script(curator)), [], []
    for step in range(30):
        if (draw := chance.random()) < 0.3:
            read += follower.read(page_size=chance.randint(1, 3))
        elif draw < 0.5 and made:
            with contextlib.suppress(Stale):
                undo(curator, chance.choice(made[-3:]))
        else:
            made.append(edit(curator, chance.choice(["007", "1990.1"]), "title", Statement(f"Jar {step}")))
    read += follower.catch_up()
    assert [one["submission"] for one in read] == sorted(Submission.objects.values_list("pk", flat=True))
    copy = {one["external_id"]: one["current"] for one in read}
    assert copy == {name: values(name, "title") for name in ("007", "1990.1")}


def test_deleting_a_collection_frees_no_position(script, museum, admin):
    make_collection([{"id": "gone"}], "Mistake", images=False)
    edit(admin, "gone", "title", Statement("Jar"))
    assert len((follower := Follower(script(admin))).catch_up()) == 1
    command("collection", "delete", "Mistake")
    edit(admin, "007", "title", Statement("Bowl"))
    assert [one["after"] for one in follower.catch_up()] == [["Bowl"]]


def test_a_closed_lenders_words_stay_closed(script, run, admin, curator):
    review(admin, run, "1990.1", origin="accept")
    Decision.objects.update(value="Lent", result={})  # as when the catalogue's wording is kept
    run.memory_from = Collection.objects.create(name="Lender")
    run.save()
    open_collections(admin, curator, [run.collection])
    assert [Follower(script(one)).read()[0]["value"] for one in (admin, curator)] == ["Lent", ""]


def test_a_submission_that_commits_late_is_not_skipped(transactional_db, script, museum, curator):
    follower, begun, may_commit = Follower(script(curator)), threading.Event(), threading.Event()
    follower.read()  # which notes that the token is in use

    def slow():
        with contextlib.closing(connection), transaction.atomic():
            edit(curator, "007", "title", Statement("Slow"))
            begun.set()
            may_commit.wait(30)

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(slow)
        assert begun.wait(30)
        if connection.vendor == "sqlite":  # where writers take turns, and so commit in the order of their ids
            assert follower.catch_up() == []
            may_commit.set()
        edit(curator, "1990.1", "title", Statement("Quick"))
        read = follower.catch_up()
        may_commit.set()
        waiting.result()
    read += follower.catch_up()
    ids = {one["value"]: one["submission"] for one in read}
    assert len(read) == 2 and ids["Slow"] < ids["Quick"]
    assert list(ids) == (["Slow", "Quick"] if connection.vendor == "sqlite" else ["Quick", "Slow"])
