import pytest
from django.core.exceptions import PermissionDenied

from curatorium.catalog.models import Claim, Object
from curatorium.core.errors import Refused, Stale
from curatorium.review.models import Decision, Item, Submission
from curatorium.review.undo import undo
from tests.support.making import make_run, make_user, review, values


def test_proposals_alone_change_nothing(run):
    assert values("1990.1", "origin") == ["Korea"]
    assert values("007", "origin") == []


@pytest.mark.parametrize(
    ("choice", "value", "reviewed"),
    [
        ("accept", "Japan", True),
        (("correct", "Gwangju, Korea"), "Gwangju, Korea", True),
        ("keep", "Korea", True),
        ("reject", "Korea", False),
        ("cannot_tell", "Korea", False),
    ],
)
def test_each_action_and_its_undoing(run, curator, choice, value, reviewed):
    current = Claim.objects.filter(object__external_id="1990.1", field="origin", current=True)
    submission = review(curator, run, "1990.1", origin=choice)
    assert [(claim.wording, claim.confirmed) for claim in current.all()] == [(value, reviewed)]
    undo(curator, submission)
    assert [(claim.wording, claim.confirmed) for claim in current.all()] == [("Korea", False)]
    assert (Decision.objects.count(), Submission.objects.count()) == (1, 2)
    assert Item.objects.get(object__external_id="1990.1").state == "open"


def test_a_value_names_its_source_and_what_it_superseded(run, curator):
    review(curator, run, "1990.1", origin="accept", period=("correct", "ca. 500 BCE"))
    origin, period = Claim.objects.filter(current=True, confirmed=True)
    assert origin.source.description == f"Proposed by Other system, accepted by {curator}"
    assert origin.supersedes.wording == "Korea"
    assert period.source.description == f"Entered by {curator}"
    assert period.year_begin <= -500 <= period.year_end < 0
    assert Object.objects.get(external_id="1990.1").country == "Japan"


def test_an_abstention_cannot_be_accepted(run, curator):
    with pytest.raises(Refused, match="No maker was proposed"):
        review(curator, run, "1990.1", creator="accept")


def test_undo_never_takes_back_a_colleagues_later_work(run, curator, admin):
    mine = review(curator, run, "1990.1", origin=("correct", "Seoul"))
    later = make_run(run.collection, {"1990.1": {"origin": "China"}}, "Later")
    review(admin, later, "1990.1", origin=("correct", "Gwangju"))
    with pytest.raises(Stale):
        undo(curator, mine)
    assert values("1990.1", "origin") == ["Gwangju"]


def test_only_its_author_or_an_admin_undoes_a_submission(run, curator, admin):
    submission = review(curator, run, "007", origin="accept")
    with pytest.raises(PermissionDenied):
        undo(make_user("curator"), submission)
    assert undo(admin, submission) == undo(curator, submission)
    assert values("007", "origin") == []


def test_undecided_fields_are_not_forgotten(run, curator):
    review(curator, run, "1990.1", origin="keep")
    assert Item.objects.get(object__external_id="1990.1").state == "partly"
    review(curator, run, "1990.1", period="keep")
    assert Item.objects.get(object__external_id="1990.1").state == "done"
