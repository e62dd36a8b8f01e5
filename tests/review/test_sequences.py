"""Two people import, withdraw, decide, edit, undo and export in any order, beside a model of the rules."""

import csv
import json
import uuid
from collections import defaultdict
from dataclasses import dataclass

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from curatorium.catalog.models import Object
from curatorium.core.errors import Stale
from curatorium.inference.proposals.models import SOURCE_TASK, Proposal
from curatorium.review.decisions import Action, Choice, Sheet, Statement, decide
from curatorium.review.models import Item
from curatorium.review.queries import standing_decisions
from curatorium.review.undo import undo
from tests.support.making import command, make_run, make_user, write_table
from tests.support.snapshots import written

FIELDS = ("origin", "culture")
PLACES = st.sampled_from(["France", "Japan", "Peru"])
PEOPLE = st.sampled_from([0, 1])
# Mostly one field, so that the actions meet.
FIELD = st.sampled_from(["origin"] * 4 + ["culture"])
ANY = st.integers(0, 20)


@dataclass
class Act:
    person: int
    field: str
    before: list
    leaves: list | None  # None where it says nothing of what the field is to hold
    writes: bool
    submission: object


class Catalogue(RuleBasedStateMachine):
    """A field holds the last word of a person that stands, or else that of the last import that stands."""

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.people = [make_user("curator"), make_user("curator")]
        self.imports, self.acts, self.runs = {}, [], 0
        self.opened = defaultdict(lambda: None)
        self.first = self.bring({"origin": "France", "culture": ""})

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def source(self, field):
        said = [row[field] for row in self.imports.values() if field in row]
        return [said[-1]] if said[-1] else []

    def reviews(self, field):
        return [act for act in self.acts if act.field == field and act.leaves is not None]

    def due(self, field):
        return reviews[-1].leaves if (reviews := self.reviews(field)) else self.source(field)

    def bring(self, row):
        table = write_table([{"id": "1", **row}], images=False)
        number = command("import", table, "--collection", "Museum").json["import"]
        self.imports[number] = row
        return number

    def save(self, person, choice, leaves, item=None):
        obj, before = Object.objects.get(), self.due(choice.field)
        sheets, key = [Sheet(obj.pk, obj.version, [choice], item)], uuid.uuid4().hex
        claims = set(obj.claims.filter(current=True).values_list("pk", "position"))
        submission = decide(self.people[person], key, sheets)
        assert decide(self.people[person], key, sheets) == submission
        writes = leaves is not None and (
            leaves != before or bool(item and item.from_source and choice.action == "accept")
        )
        assert writes or {pk for pk, _ in claims} == {one.pk for one in obj.claims.filter(current=True)}
        self.acts.append(Act(person, choice.field, before, leaves, writes, submission))

    def kept(self, field):
        return self.due(field) if self.due(field) or self.reviews(field) else None

    @rule(field=FIELD, value=PLACES | st.just(""))
    def import_again(self, field, value):
        self.bring({field: value})

    @precondition(lambda self: len(self.imports) > 1)
    @rule(which=ANY)
    def withdraw(self, which):
        later = [number for number in self.imports if number != self.first]
        number = later[-1 - which % len(later)]
        assert command("withdraw", number).status == 0
        del self.imports[number]

    @rule(
        person=PEOPLE,
        field=FIELD,
        value=PLACES,
        action=st.sampled_from(["accept", "accept", "keep", "reject"]),
    )
    def decide_a_proposal(self, person, field, value, action):
        self.runs += 1
        run = make_run(Object.objects.get().collection, {"1": {field: value}}, f"Run {self.runs}")
        accepted = self.due(field) if value in self.due(field) else [value]
        leaves = {"accept": accepted, "keep": self.kept(field), "reject": None}[action]
        self.save(person, Choice(field, Action(action), run.proposals.get()), leaves, run.items.get())

    @precondition(lambda self: offers())
    @rule(person=PEOPLE, action=st.sampled_from(["accept", "keep", "reject"]))
    def decide_an_offer(self, person, action):
        offer = offers()[0]
        leaves = {"accept": self.source(offer.field), "keep": self.kept(offer.field), "reject": None}[action]
        self.save(person, Choice(offer.field, Action(action), offer), leaves, Item.objects.get(run=offer.run))

    @rule(person=PEOPLE, field=FIELD, said=st.lists(PLACES, max_size=2, unique=True))
    def edit(self, person, field, said):
        self.save(person, Choice(field, Action.CORRECT, statements=[*map(Statement, said)]), said)

    @rule(person=PEOPLE)
    def leave_a_page_open(self, person):
        self.opened[person] = Object.objects.get().version, [self.due(field) for field in FIELDS]

    @precondition(lambda self: any(self.opened.values()))
    @rule(person=PEOPLE, field=FIELD)
    def save_from_a_page_that_no_longer_shows_the_truth(self, person, field):
        version, shown = self.opened[person] or (0, None)
        if shown != [self.due(name) for name in FIELDS]:
            sheet = Sheet(Object.objects.get().pk, version, [Choice(field, Action.CORRECT, value="Mali")])
            with pytest.raises(Stale):
                decide(self.people[person], uuid.uuid4().hex, [sheet])

    @precondition(lambda self: self.acts)
    @rule(which=st.sampled_from([0, 0, 1, 1, 2, 3]))
    def take_back(self, which):
        act = self.acts[at := len(self.acts) - 1 - which % len(self.acts)]
        if act.writes and any(one.writes for one in self.acts[at + 1 :] if one.field == act.field):
            with pytest.raises(Stale):
                undo(self.people[act.person], act.submission)
        else:
            undo(self.people[act.person], act.submission)
            del self.acts[at]

    @rule()
    def export(self):
        fields = json.loads(written("jsonl", name="all.jsonl").read_text())["fields"]
        assert [fields[name] for name in FIELDS] == [self.due(name) for name in FIELDS]
        with written("changes-csv").open(encoding="utf-8-sig") as file:
            rows = {row["field"]: (row["old"], row["new"]) for row in csv.DictReader(file)}
        sides = {name: (" | ".join(self.source(name)), " | ".join(self.due(name))) for name in FIELDS}
        assert rows == {name: (old, new) for name, (old, new) in sides.items() if old != new}

    @invariant()
    def the_catalogue_says_what_is_due(self):
        obj = Object.objects.get()
        for field in FIELDS:
            claims = list(obj.claims.filter(field=field, current=True))
            assert [claim.wording for claim in claims] == self.due(field)
            assert any(claim.confirmed for claim in claims) == bool(claims and self.reviews(field))
            assert [one.wording for one in obj.claims.filter(field=field) if one.in_source] == self.source(
                field
            )
        assert obj.country == next(iter(self.due("origin") + self.due("culture")), "")

    @invariant()
    def only_what_the_source_says_is_offered(self):
        waiting = [(offer.field, offer.value) for offer in offers()]
        assert len(dict(waiting)) == len(waiting)
        for field, value in waiting:
            assert self.reviews(field) and value == "".join(self.source(field))


def offers():
    waiting = Proposal.objects.filter(run__task=SOURCE_TASK, status=Proposal.Status.PROPOSED)
    return list(waiting.exclude(decisions__in=standing_decisions()).order_by("pk"))


@pytest.mark.full
def test_any_sequence_leaves_what_the_rules_say(db):
    examples = 40 if connection.vendor == "sqlite" else 10  # later ones send the same queries
    quick = settings(max_examples=examples, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(Catalogue, settings=quick)
