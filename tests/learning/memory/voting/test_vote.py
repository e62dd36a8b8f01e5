import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.catalog.broader_terms import Value, hierarchies_of
from curatorium.learning.memory.voting.confidence import TrackRecord, kernel_weights
from curatorium.learning.memory.voting.vote import SAFE, Ballot, Outcome, vote


def hierarchies(field, wording):
    return hierarchies_of(field, {field: [Value(wording)]})


def outcome(field, weights, said=None, trust=0.1, others=100):
    """`others` are precedents too unlike the object to count."""
    cast = [*weights.items(), *[("Elsewhere", 0.0)] * others]
    ballots = [Ballot(at, weight, hierarchies(field, wording)) for at, (wording, weight) in enumerate(cast)]
    return vote(field, ballots, TrackRecord(field, trust, 10).answer(said) if said else None)


def wordings(offers):
    return [offer.wording for offer in offers]


def test_towns_pool_into_their_country():
    found = outcome("origin", {"Italy": 0.25, "Paris, France": 0.24, "Lyon": 0.2, "Rouen, France": 0.2})
    assert (found.best_guess.wording, found.shown.wording, found.is_broadened) == ("France", "France", False)
    assert (found.shown.basis, found.shown.precedents) == ("precedents", (1, 2, 3))
    assert wordings(found.alternatives) == ["Italy"]


@pytest.mark.parametrize(
    ("field", "weights", "guess", "shown"),
    [
        ("origin", {"Kyoto, Japan": 0.9}, "Kyoto, Japan", "Kyoto, Japan"),
        ("period", {"1921": 0.3, "1924": 0.3, "1928": 0.3}, "1920s", "1920s"),
        ("period", {"8th–9th century": 0.9}, "8th century", "8th–9th century"),
        ("origin", {"Italy": 0.3, "France": 0.25, "Spain": 0.2}, "Italy", "Europe"),
        ("period", {"1550": 0.35, "1650": 0.3, "300 BCE": 0.1}, "16th century", "16th–17th century"),
    ],
)
def test_the_narrowest_safe_answer_is_shown(field, weights, guess, shown):
    found = outcome(field, weights)
    assert (found.best_guess.wording, found.shown.wording) == (guess, shown)
    assert found.shown.confidence >= SAFE


def test_neighbouring_centuries_break_a_near_tie():
    found = outcome("period", {"450": 0.21, "1550": 0.2, "1650": 0.15, "1450": 0.1})
    assert found.best_guess.wording == "16th century"


def test_scattered_precedents_abstain_and_leave_three_alternatives():
    found = outcome("origin", {"Peru": 0.2, "Japan": 0.18, "Mali": 0.16, "Iran": 0.14}, said="Italy")
    assert found.shown is None
    assert wordings(found.alternatives) == ["Peru", "Japan", "Mali"]


def test_agreement_raises_confidence_and_dispute_lowers_it():
    agreed, alone, disputed = (
        outcome("culture", {"Japanese": 0.4}, said, 0.3) for said in ("Japan", None, "Maya")
    )
    assert agreed.best_guess.confidence > alone.best_guess.confidence > disputed.best_guess.confidence
    assert (agreed.best_guess.wording, agreed.best_guess.basis) == ("Japanese", "both")


def test_a_model_outvotes_precedents_once_it_has_proved_right():
    ballots, record = [Ballot(0, 0.3, hierarchies("origin", "Peru"))], TrackRecord("origin", 0.05, 10)
    ballots += [Ballot(at, 0.0, hierarchies("origin", "Mali")) for at in range(1, 100)]
    assert vote("origin", ballots, record.answer("Japan")).best_guess.wording == "Peru"
    for _ in range(40):
        record.add("France", hierarchies("origin", "Paris, France"))
    shown = vote("origin", ballots, record.answer("Japan")).shown
    assert (shown.wording, shown.basis) == ("Japan", "model")


def test_a_model_that_knows_regions_and_not_countries_is_broadened():
    record = TrackRecord("origin", 0.1, 10)
    for _ in range(40):
        record.add("France", hierarchies("origin", "Italy"))
    ballots = [Ballot(at, 0.001, hierarchies("origin", "Mali")) for at in range(100)]
    assert vote("origin", ballots, record.answer("Japan")).shown.wording == "East Asia"


def test_a_look_alikes_maker_is_only_ever_a_weak_lead():
    faint, strong = outcome("creator", {"Exekias": 0.3}), outcome("creator", {"Exekias": 1.0})
    assert (faint.shown, wordings(faint.alternatives)) == (None, ["Possibly Exekias"])
    assert (strong.best_guess.wording, strong.shown.wording) == ("Exekias", "Possibly Exekias")
    assert strong.shown.weak_lead and strong.shown.confidence <= 0.5


def test_a_models_title_stands_unless_look_alikes_agree():
    assert outcome("title", {"The Bryant Vase": 0.3}, "A silver vase").shown.wording == "A silver vase"
    assert outcome("title", {"Barbute": 0.9}, "A helmet").shown.wording == "Barbute"


def test_with_few_precedents_or_none():
    assert outcome("origin", {}, others=0) == Outcome()
    alone = outcome("period", {}, "ca. 1920", others=0).shown
    assert (alone.wording, alone.basis, alone.confidence) == ("ca. 1920", "model", pytest.approx(0.1))
    assert outcome("origin", {"Peru": 0.05}, "Japan", others=0).shown.wording == "Japan"
    assert outcome("origin", {"Peru": 0.7}, "Japan", others=0).shown.wording == "Peru"
    assert outcome("origin", {"Peru": 0.05}, others=0).shown is None


PLACES = st.sampled_from(["Peru", "Japan", "Kyoto, Japan", "Paris", "Europe", "Zzyzx", "Iran or Iraq"])


@given(st.dictionaries(PLACES, st.floats(-1, 2)), st.none() | PLACES, st.floats(0.01, 1), st.integers(0, 20))
def test_any_vote_is_well_formed(weights, said, trust, others):
    found = outcome("origin", weights, said, trust, others)
    offers = [offer for offer in (found.shown, *found.alternatives) if offer]
    assert len(set(wordings(offers))) == len(offers) and len(found.alternatives) <= 3
    assert all(0 <= offer.confidence <= 0.95 for offer in offers)
    assert bool(offers) == bool(said or any(weight > 0 for weight in weights.values()))


def test_copies_of_one_precedent_count_little_more_than_it_does():
    near, other, query = np.array([[1, 0, 0], [0.6, 0.8, 0], [0.9, 0.44, 0]], np.float32)
    assert 0.3 < kernel_weights(query, np.stack([near, other]))[0] < 0.9
    assert kernel_weights(query, np.stack([near] * 10 + [other]))[:10].sum() < 0.9
    assert kernel_weights(np.array([0, 0, 1], np.float32), np.stack([near, other])).sum() < 0.05
