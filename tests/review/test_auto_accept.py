import pytest
from django.core.exceptions import PermissionDenied

from curatorium.catalog.models import Claim, Object
from curatorium.core.errors import Refused
from curatorium.inference.proposals.models import Proposal
from curatorium.review.acceptance_window import audits_needed
from curatorium.review.auto_accept import audits_by_slice, set_house_rules
from curatorium.review.models import Decision, Item, Stratum
from curatorium.review.queries import HouseRules, house_rules
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, review, values, work_off

REQUIRED = 0.5
NEEDED = audits_needed(REQUIRED)
AUDITS = [str(number) for number in range(0, 2 * NEEDED + 12, 2)]


@pytest.fixture
def start(admin, engine):
    """Even ids are audited. `odd` gives some objects their own catalogue value and proposal."""

    def with_catalogue(origin, fill_empty=False, required=REQUIRED, **odd):
        pairs = {str(n): odd.get(f"_{n}", (origin, "Peru")) for n in range(2 * len(AUDITS))}
        rows = [{"id": name, "origin": held} for name, (held, _) in pairs.items()]
        proposals = {name: {"origin": proposed} for name, (_, proposed) in pairs.items()}
        run = make_run(make_collection(rows, images=False), proposals)
        Proposal.objects.update(confidence=0.9)
        Item.objects.update(draw=0.9)
        Item.objects.filter(object__external_id__in=AUDITS).update(draw=0.1)
        set_house_rules(admin, HouseRules(0, 0.5, required, fill_empty))
        command("judge", "--run", run.pk)
        return run

    return with_catalogue


def audit(user, run, ids, action="accept"):
    for one in ids:
        review(user, run, one, origin=action)
    work_off()


def by_machine():
    return sorted(
        map(int, Item.objects.filter(state="machine").values_list("object__external_id", flat=True))
    )


def test_it_is_off_until_an_admin_requires_a_precision(start, curator, admin):
    assert house_rules() == HouseRules(0, 0, None, False)
    audit(curator, start("Peru", required=None), AUDITS)
    assert by_machine() == []
    with pytest.raises(PermissionDenied):
        set_house_rules(curator, HouseRules(0, 0.1, 0.9))
    with pytest.raises(Refused, match="rests on audits"):
        set_house_rules(admin, HouseRules(0, 0, 0.9))


def test_it_acts_once_audits_reach_the_bound_and_never_outruns_them(start, curator):
    run = start("Peru, Cusco")
    audit(curator, run, AUDITS[: NEEDED - 1])
    assert by_machine() == []
    audit(curator, run, [AUDITS[NEEDED - 1]])
    assert by_machine() == list(range(1, 2 * NEEDED, 2))
    assert Stratum.objects.values_list("by_people", "by_machine").get() == (NEEDED, NEEDED)
    claim = Claim.objects.get(object__external_id="1")
    assert (claim.wording, claim.confirmed) == ("Peru, Cusco", False)


@pytest.mark.parametrize("action", ["reject", "cannot_tell"])
def test_it_stops_when_the_bound_falls(start, curator, action):
    run = start("Peru")
    audit(curator, run, AUDITS[:NEEDED])
    before = by_machine()
    audit(curator, run, AUDITS[NEEDED : NEEDED + 3], action)
    assert by_machine() == before != []


def test_reviews_made_in_sight_of_the_verdict_earn_nothing(start, curator):
    audit(curator, start("Peru"), [str(int(one) + 1) for one in AUDITS[:-1]])
    assert by_machine() == []


def test_it_leaves_the_vague_the_disputed_the_empty_the_withheld_and_other_regions(start, curator):
    run = start("Peru", _1=("Peru", "Americas"), _3=("Peru", "Chile"), _5=("", "Peru"), _7=("Mali", "Mali"))
    Object.objects.filter(external_id="9").update(withheld=True)
    audit(curator, run, AUDITS[:NEEDED])
    assert by_machine() == list(range(11, 2 * NEEDED, 2)) != []
    assert not Claim.objects.filter(current=False).exists()


def test_empty_fields_are_filled_only_if_asked_and_confident_and_are_marked(start, curator, admin, desk):
    run = start("")
    Proposal.objects.filter(object__external_id="3").update(confidence=0.4)
    Proposal.objects.filter(object__external_id="5").update(evidence={"broadened": True})
    audit(curator, run, AUDITS[:NEEDED])
    assert by_machine() == []
    set_house_rules(admin, HouseRules(0, 0.5, REQUIRED, fill_empty=True))
    work_off()
    assert by_machine() == [1, *range(7, 2 * NEEDED, 2)]
    item = Item.objects.get(object__external_id="1")
    assert item.object.claims.get().machine_made
    page = desk(curator).get(f"/review/{item.pk}/").text
    assert "Machine-made" in page
    assert "Accepted by machine" in page
    assert "✓ Acting" in desk(curator).get("/judge/auto-accept/").text


def test_all_is_undone_together_and_peoples_work_stays(start, curator, admin, desk):
    run = start("", fill_empty=True)
    audit(curator, run, AUDITS[:NEEDED])
    review(curator, run, "1", origin="keep")
    correction = review(curator, run, "3", origin=("correct", "Bolivia"))
    assert desk(curator).post("/judge/auto-accept/undo/").status_code == 403
    desk(admin).post("/judge/auto-accept/undo/")
    work_off()
    assert [values(one, "origin") for one in "135"] == [["Peru"], ["Bolivia"], []]
    assert (by_machine(), house_rules().required_precision) == ([], None)
    assert Stratum.objects.get().by_machine == 0
    undo(curator, correction)
    assert values("3", "origin") == []  # the withdrawn guess does not come back

    made = Decision.objects.count()
    set_house_rules(admin, HouseRules(0, 0.5, REQUIRED, fill_empty=True))
    work_off()
    assert Decision.objects.count() == made


def test_each_audit_counts_once_and_for_its_own_model(start, curator):
    run = start("Peru")
    other = make_run(run.collection, {one: {"origin": "Peru"} for one in "01"}, "Another model")
    other.items.filter(object__external_id="0").update(audit=True, draw=0.1)
    other.items.filter(object__external_id="1").update(audit=False, draw=0.9)
    command("judge", "--run", other.pk)
    undo(curator, review(curator, run, "0", origin="reject"))
    audit(curator, run, AUDITS[:NEEDED])
    assert {key.model: [one.right for one in audits] for key, audits in audits_by_slice(0.5).items()} == {
        "Other system": [True] * NEEDED + [None] * (len(AUDITS) - NEEDED),
        "Another model": [None],
    }
    assert not other.items.filter(state="machine").exists()


def test_the_sample_follows_its_share(run, admin):
    for share, audited in ((1, 3), (0, 0)):
        set_house_rules(admin, HouseRules(audit_share=share))
        assert Item.objects.filter(audit=True).count() == audited


def test_an_admin_sets_it_up_on_the_page(admin, curator, desk):
    form = {"audit_share": "10", "second_share": "0", "required_precision": "97.5"}
    assert desk(curator).post("/judge/auto-accept/", form).status_code == 403
    assert "rests on audits" in desk(admin).post("/judge/auto-accept/", {**form, "audit_share": "0"}).text
    assert "Auto-accept is on" in desk(admin).post("/judge/auto-accept/", form, follow=True).text
    assert house_rules() == HouseRules(0, 0.1, 0.975, False)
