import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.catalog.labels import restrictions

SACRED = [
    "TK Secret / Sacred",
    "TK Secret/Sacred (TK SS)",
    "tk secret-sacred",
    "TK Secret and Sacred",
    "ＴＫ Ｓｅｃｒｅｔ／Ｓａｃｒｅｄ",
    "TK SS",
    "TK-SS",
    "secret_sacred",
    "Traditional Knowledge Label: Secret / Sacred",
    "https://localcontexts.org/label/tk-secret-sacred/",
    "TK Attribution, TK Secret / Sacred",
]
KIN = [
    *("TK Culturally Sensitive", "TK Community Use Only", "TK Seasonal", "TK Clan", "TK Family"),
    *("TK Women Restricted", "TK Men's Restricted", "TK Women General", "TK Men General"),
    *("TK Outreach", "TK Non-Commercial", "TK Non-Verified", "BC Consent Non-Verified", "BC Research Use"),
    *("TK CS", "TK CO", "TK S", "TK WR", "TK MR", "TK WG", "TK MG"),
    *("Tapu", "CT Secreto / Sagrado", "TK Attribution, TK Secreto", "TK Verified, women restricted"),
]
OPEN = [
    *("TK Attribution", "TK Attribution (TK A)", "TK A", "Attribution", "TK Verified", "TK Creative"),
    *("TK Community Voice (TK CV)", "TK Multiple Communities", "TK Open to Collaboration (TK CB)"),
    *("TK Open to Commercialization (TK OC)", "BC Provenance", "BC Consent Verified", "TK Notice"),
    *("https://localcontexts.org/label/tk-attribution/", "TK Attribution: name the Smith family"),
    *("", "none", "N/A", "-"),
]


@pytest.mark.parametrize("label", SACRED)
def test_every_spelling_of_a_label_is_the_same_label(label):
    assert restrictions([label]) == {"ss": label}


def test_its_kin_and_unknown_labels_restrict_and_the_others_do_not():
    assert [label for label in KIN if not restrictions([label])] == []
    assert [label for label in OPEN if restrictions([label])] == []


def test_a_label_counts_in_the_rights_and_in_a_column_that_fills_no_field():
    assert list(restrictions([], rights="CC BY. TK WR")) == ["wr"]
    assert list(restrictions([], record='{"Protocol": "See\\nTK Secret / Sacred"}')) == ["ss"]
    ordinary = '{"shelf": "TK-S-12", "title": "Sacred family, 500 BC", "maker": "Atkins Clan"}'
    assert restrictions([], "Non-commercial use only", ordinary) == {}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text() | st.sampled_from(OPEN)), st.sampled_from(SACRED + KIN), st.text())
def test_no_other_label_or_text_cancels_a_restriction(others, label, text):
    assert restrictions([label]).keys() <= restrictions([*others, label], text, text).keys()
