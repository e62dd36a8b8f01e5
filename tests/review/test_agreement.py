from collections import Counter

import pytest

from curatorium.review.agreement import Confusion, krippendorff_alpha


def test_alpha_matches_the_published_example():
    """Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, nominal, 0.743."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[None if said == "." else said for said in unit] for unit in zip(*observers, strict=True)]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=0.0005)


def test_alpha_at_its_edges():
    assert krippendorff_alpha(["aa", "bb"]) == 1
    assert krippendorff_alpha(["ab", "ba"]) < 0
    assert krippendorff_alpha(["aa", "aa"]) is krippendorff_alpha([]) is None


def test_kappa_worked_by_hand():
    # Agreement is 35/50; by chance it would be (25·30 + 25·20)/50² = 0.5.
    counts = {("correct", True): 20, ("correct", False): 5, ("incorrect", True): 10, ("partial", False): 15}
    kappa, low, high = Confusion(Counter(counts)).kappa
    assert kappa == pytest.approx(0.4)
    assert low < kappa < high


def test_unsure_is_a_miss_and_one_sided_counts_have_no_kappa():
    assert Confusion(Counter({("correct", True): 3, ("unsure", True): 1})).agreement.value == 0.75
    assert Confusion(Counter({("correct", True): 3})).kappa is Confusion().kappa is None
