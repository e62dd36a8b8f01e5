import random

import pytest

from curatorium.learning.lessons.style.induction import draw, observations_on
from curatorium.learning.lessons.style.reflection import read_rules, reflect
from curatorium.learning.lessons.style.rules import Kind, Rule, apply_rules, fixed_rules
from curatorium.learning.lessons.style.support import Example, State, state_of


def examples(text):
    """ "a>b" is a correction, and "a" an acceptance."""
    pairs = (one.partition(">") for one in text.split("|"))
    return [Example(at, at, shown, settled or shown) for at, (shown, _, settled) in enumerate(pairs)]


def drawn(field, text):
    seen = examples(text)
    return {rule: state_of(rule, observations_on(rule, field, seen)) for rule in draw(field, seen)}


def after(field, text, value):
    return apply_rules(
        [rule for rule, state in drawn(field, text).items() if state is State.IN_USE], field, value
    )[0]


ESKIMO = "Eskimo>Inuit|Eskimo, Alaska>Inuit, Alaska|Probably Eskimo>Probably Inuit"
ERAS = (
    "500 B.C.>500 BCE|circa 300 B.C.>ca. 250 BCE|5th century B.C.>5th century BCE|"
    "circa 1650>ca. 1650|circa 1700>ca. 1720"
)
NAMES = "Claude Monet>Monet, Claude|Albrecht Dürer>Dürer, Albrecht|Paul Klee>Renoir, Auguste"
COUNTRIES = "Japan>日本|France>法国|Peru>埃及"


@pytest.mark.parametrize(
    ("field", "corrections", "value", "wanted"),
    [
        ("culture", ESKIMO, "Eskimo (Canada)", "Inuit (Canada)"),
        ("culture", "Navajo>Diné|Navajo>Diné|Navajo>Diné", "Navajo, Arizona", "Diné, Arizona"),
        (
            "culture",
            "Inuit>Inuit people|Inuit>Inuit people|Inuit>Inuit people",
            "Inuit people",
            "Inuit people",
        ),
        (
            "title",
            "Eskimo mask>Inuit mask|Eskimo doll>Inuit doll|Eskimo cup>Inuit cup",
            "An Eskimo boat",
            "An Inuit boat",
        ),
        ("origin", "Persia>Iran|Isfahan, Persia>Isfahan, Iran|Persia>Iran", "Persian Gulf", "Persian Gulf"),
        ("origin", "波斯>伊朗|波斯>伊朗|波斯>伊朗", "古代波斯", "古代伊朗"),
        ("period", ERAS, "Circa 44 B.C.", "ca. 44 BCE"),
        ("period", ERAS, "30 B.C.E.", "30 B.C.E."),
        ("period", ERAS, "٥٠٠ B.C.", "٥٠٠ BCE"),
        ("period", "18th century>16世纪|19th century>19世纪|12th century>5世纪", "7th century", "7世纪"),
        (
            "period",
            "18th century>القرن ١٦|19th century>القرن ١٩|12th century>القرن ٥",
            "7th century",
            "القرن ٧",
        ),
        ("period", "1650-1700>1650–1700|1500-1550>1500–1550|1200-1300>1200–1250", "900-950", "900–950"),
        ("period", "dated 1650>1650|dated 1700>1710|dated 1800>1800", "dated 1500", "1500"),
        (
            "period",
            "18e siècle>XVIIIe siècle|19e siècle>XIXe siècle|6e siècle>VIe siècle",
            "7e siècle",
            "7e siècle",
        ),
        ("creator", NAMES, "Workshop of Peter Paul Rubens", "Workshop of Rubens, Peter Paul"),
        ("creator", NAMES, "Иван Шишкин", "Шишкин, Иван"),
        ("creator", NAMES, "John La Farge", "La Farge, John"),
        ("creator", NAMES, "Qian Xuan", "Qian Xuan"),
        ("creator", NAMES, "Tiffany Studios", "Tiffany Studios"),
        ("creator", NAMES, "Katsushika Hokusai", "Katsushika Hokusai"),
        (
            "creator",
            "Monet, Claude>Claude Monet|Dix, Otto>Otto Dix|Klee, Paul>Paul Klee",
            "Gogh, Vincent van",
            "Vincent van Gogh",
        ),
        ("origin", COUNTRIES, "Germany", "德国"),
        ("origin", COUNTRIES, "Allemagne", "德国"),
        ("origin", "Japan>Made in Japan|Peru>Made in Peru|Iran>Made in Iraq", "Mali", "Made in Mali"),
        (
            "origin",
            "Kyoto, Japan>Japan, Kyoto|Paris, France>France, Paris|Rome, Italy>Italy, Rome",
            "Cairo, Egypt",
            "Egypt, Cairo",
        ),
        ("medium", "Bronze>bronze|Oil on Canvas>oil on canvas|Silk>silk", "Gold", "gold"),
    ],
)
def test_a_rule_is_drawn_and_carries_over_to_new_values(field, corrections, value, wanted):
    assert after(field, corrections, value) == wanted


@pytest.mark.parametrize(
    ("field", "correction"),
    [
        ("origin", "Japan>Korea"),
        ("origin", "日本>中国"),
        ("origin", "Japan>Kyoto, Japan"),
        ("origin", "Japan>East Asia"),
        ("origin", "Japan>Probably Japan"),
        ("origin", "Northern India>Southern India"),
        ("origin", "Niger>Nigeria"),
        ("culture", "Japanese>Japanese style"),
        ("culture", "Aztec>Maya"),
        ("period", "18th century>17th century"),
        ("period", "5th century>5th century BCE"),
        ("period", "18th century>late 18th century"),
        ("period", "1650>ca. 1650"),
        ("period", "Ming dynasty>Qing dynasty"),
        ("creator", "Claude Monet>Alfred Sisley"),
        ("period", "1st century>5th century"),
        ("period", "15th century>2nd century"),
        ("period", "1er siècle>5e siècle"),
        ("creator", "Rembrandt>Workshop of Rembrandt"),
        ("creator", "Rembrandt>Attributed to Rembrandt"),
        ("title", "Japanese bowl>Korean bowl"),
    ],
)
def test_a_correction_of_fact_is_no_rule_however_often_it_is_made(field, correction):
    assert drawn(field, "|".join([correction] * 8)) == {}


@pytest.mark.parametrize(
    ("field", "correction"),
    [
        ("title", "Vase>Bowl"),
        ("creator", "Rembrandt>Vermeer"),
        ("creator", "Claude Monet>Édouard Manet"),
        ("culture", "Xyzzy>Plugh"),
        ("medium", "Gold>Brass"),
    ],
)
def test_what_may_be_a_correction_of_fact_is_only_suggested(field, correction):
    assert set(drawn(field, "|".join([correction] * 8)).values()) == {State.SUGGESTED}


def test_a_rule_is_not_applied_where_it_would_change_the_fact():
    corrections = "Paris>Paris, France|Lyon>Lyon, France|Rouen>Rouen, France"
    assert [after("origin", corrections, one) for one in ("Limoges", "Kyoto")] == ["Limoges, France", "Kyoto"]


def test_a_rule_that_holds_only_by_accident_is_not_drawn():
    corrections = (
        "5世紀 BCE>前5世紀|3世紀 BCE>前3世紀|2世紀 BCE>前2世紀|40 BCE>前40|" + "18世紀>17世紀|" * 5 + "9世紀"
    )
    assert [str(rule) for rule in drawn("period", corrections)] == ["Write “前#世紀” for “#世紀 BCE”"]


def test_a_word_that_is_corrected_in_many_ways_suggests_nothing():
    assert drawn("title", "|".join(["Vase>Bowl", "Vase>Jar", "Vase>Dish"] * 4)) == {}


def test_a_known_rule_hides_its_variants_but_not_its_rivals():
    known = [Rule(Kind.PHRASE, "{1}th c.", "{1}th century")]
    assert draw("period", examples("|".join(["5th century>5th c."] * 3)), known) == []
    assert draw("period", examples("|".join(["5th century>5th cent."] * 3)), known) != []


def test_it_takes_three_different_objects():
    assert draw("culture", examples(ESKIMO)[:2]) == []
    assert draw("culture", [Example(at, at % 2, "Eskimo", "Inuit") for at in range(6)]) == []


@pytest.mark.parametrize(
    ("history", "state"),
    [
        (f"Eskimo|Eskimo|Eskimo|{ESKIMO}", State.IN_USE),
        (f"{ESKIMO}|Eskimo", State.IN_USE),
        (f"{ESKIMO}|Inuit>Eskimo|Eskimo", State.LAPSED),
        (f"{'Eskimo>Inuit|' * 40}Inuit>Eskimo|Inuit>Eskimo", State.LAPSED),
        ("Eskimo>Inuit|Eskimo|" * 3 + "Eskimo>Inuit", State.LAPSED),
        (f"{ESKIMO}|Inuit>Maya|Inuit>Maya", State.IN_USE),
    ],
)
def test_a_rule_lapses_when_reviewers_contradict_it(history, state):
    rule = Rule(Kind.PHRASE, "Inuit", "Eskimo")
    assert state_of(rule, observations_on(rule, "culture", examples(history))) is state


def test_any_text_is_safe_to_learn_from_and_to_restyle():
    pieces = [
        "{1}",
        "{value}",
        "\\1",
        "(",
        ")",
        "$",
        ".*",
        " ",
        ", ",
        "B.C.",
        "12",
        "٣",
        "Japan",
        "é",
        "世纪",
        "Ann Lee",
    ]
    chance = random.Random(0)

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(1, 4)))

    for _ in range(150):
        field, shown, settled = chance.choice(["title", "period", "origin", "creator"]), text(), text()
        rules = draw(field, [Example(at, at, shown, settled) for at in range(3)])
        assert all(apply_rules([rule], field, settled)[0] == settled and str(rule) for rule in rules)
        assert apply_rules([*rules, *chance.sample(list(fixed_rules()), 3)], field, text())[0]


AMID_OTHERS = "Old Eskimo mask>Inuit dance mask|Eskimo toy>Small Inuit doll|Eskimo blade>Inuit knife"


@pytest.mark.parametrize(
    ("field", "corrections", "reply", "kept"),
    [
        ("title", AMID_OTHERS, 'Eskimo" with "Inuit".', ["Write “Inuit” for “Eskimo”"]),
        ("title", AMID_OTHERS, 'Eskimo" with "Yupik".', []),
        ("title", AMID_OTHERS, 'Eskimo toy" with "Small Inuit doll".', []),
        ("title", AMID_OTHERS, "I cannot tell.", []),
        ("origin", "Japan>Korea|Japan>Korea|Japan>Korea", 'Japan" with "Korea".', []),
    ],
)
def test_a_models_rule_is_kept_only_if_the_corrections_bear_it_out(field, corrections, reply, kept):
    assert drawn(field, corrections) == {}
    rules = reflect(field, examples(corrections), [], lambda questions: [reply] * len(questions))
    assert list(map(str, rules)) == kept


def test_a_reply_cannot_bring_in_slots():
    assert read_rules('x" with "{1}"') == []
