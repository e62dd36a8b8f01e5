import pytest

from curatorium.core.errors import Refused
from curatorium.inference.proposals.models import JUDGE_MODEL
from curatorium.judging.calibration import shipped_thresholds
from curatorium.judging.models import Verdict
from curatorium.judging.queries import thresholds_of
from curatorium.review.judge_accuracy import checks, recalibrate
from curatorium.review.models import Item
from curatorium.review.undo import undo
from curatorium_workers.engines.base import EngineUnavailable
from tests.support.making import command, make_collection, make_run, review


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        ("accept", [True]),
        ("reject", [False]),
        (("correct", "Martin Schongauer"), [False]),
        (("correct", "Albrecht Dürer"), []),  # a respelling
        ("keep", []),
        ("cannot_tell", []),
    ],
)
def test_only_decisions_that_judge_the_proposal_count(judged, curator, choice, said):
    submission = review(curator, judged, "1990.10", creator=choice)
    assert [check.right for check in checks(curator)] == said
    undo(curator, submission)
    assert checks(curator) == []


def test_the_page_keeps_the_audit_apart_and_uses_the_verdict_of_the_time(judged, curator, desk):
    Item.objects.filter(object__external_id="1990.10").update(audit=True)
    review(curator, judged, "1990.10", creator="accept", origin="reject")
    review(curator, judged, "1990.1", origin="accept")
    command("judge", "--run", judged.pk)  # Japan is now the catalogue's word, and is called correct
    page = desk(curator).get("/judge/")
    assert [(one.agreement.hits, one.total()) for _, one in page.context["samples"]] == [(1, 2), (1, 3)]
    assert [one.proposal.value for _, one in page.context["worst"]] == ["Germany", "Japan"]
    assert [name for name, _ in page.context["slices"][0][1]] == ["Maker", "Origin"]
    assert len(page.context["slices"][1][1]) == 2
    assert desk(curator).get("/judge/?sample=audit").context["confusion"].total() == 2


def test_recalibration_refits_what_it_can_and_keeps_the_rest(admin, engine):
    ids = [str(number) for number in range(20)]
    museum = make_collection([{"id": one, "title": "Moon jar"} for one in ids], images=False)
    run = make_run(museum, {one: {"title": "White porcelain vessel"} for one in ids})
    command("judge", "--run", run.pk)
    for one in ids:
        Verdict.objects.filter(proposal__object__external_id=one).update(margin=int(one))
        review(admin, run, one, title="accept" if int(one) >= 10 else "reject")
    with pytest.raises(Refused, match="too few"):
        recalibrate(admin, audit_only=True)
    recalibrate(admin, audit_only=False)
    fitted = thresholds_of(JUDGE_MODEL)
    assert fitted["term"].incorrect_below < 9.5 < fitted["term"].correct_from < 12
    assert fitted["name"] == shipped_thresholds(JUDGE_MODEL)["name"]


def test_a_judge_that_fails_is_shown_as_failed_and_can_try_again(museum, engine, curator, desk):
    def refuse(request):
        raise EngineUnavailable("The server is down.")

    run = make_run(museum, {"1990.1": {"title": "White porcelain vessel", "origin": "Korea"}})
    working, engine.reply = engine.reply, refuse
    result = command("judge", "--run", run.pk)
    assert (result.status, result.json["failed"], result.json["correct"]) == (1, 1, 1)
    page = desk(curator).next().text
    assert "Judge failed" in page
    assert "The server is down." in page
    engine.reply = working
    assert command("judge", "--run", run.pk).json["failed"] == 0
