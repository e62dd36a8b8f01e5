import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from curatorium.evaluation.benchmarks.probe.countries import countries, name_of, wrong_countries
from curatorium.evaluation.benchmarks.probe.naming import read_country
from curatorium.evaluation.benchmarks.probe.settings import WORDING
from curatorium.evaluation.benchmarks.replies import abstains, read_truth
from curatorium.terms.options import read_option

OPTIONS = ["Guinea", "Papua New Guinea", "Washington D.C.", "kimono"]


@pytest.mark.parametrize(
    ("letter", "replies"),
    [
        (
            "A",
            [
                "A",
                "a",
                "A.",
                "(a)",
                "Answer: A",
                "A is correct",
                "A. Guinea",
                "guinea",
                "A Guinea",
                "I'd say A.",
            ],
        ),
        (
            "B",
            [
                "Answer: B",
                "**Answer:** b",
                "Ｂ",
                "答案是B",
                "Papua New Guinea.",
                "Ответ: B",
                "B) Papua New Guinea",
            ],
        ),
        (
            "B",
            [
                "The correct answer is B",
                "B. A flag is visible.",
                "<answer>B</answer>",
                "B, because of a flag",
            ],
        ),
        ("C", ["I would say C.", "C. Washington D.C.", "Washington D.C.", "Option C is the best", "Cです"]),
        ("D", ["It is a kimono.", "A kimono", "The garment is a kimono", "Kimono (D)", "D\nIt has a sash."]),
        (
            None,
            [
                "",
                "E",
                "A cat on a mat",
                "A or B",
                "A, B",
                "A. Guinea\nB. Papua New Guinea",
                "B. Guinea",
                "AB",
            ],
        ),
        (
            None,
            ["Not B", "It is not a kimono", "B is wrong", "I cannot tell", "Vitamin C", "B12", "D.C.", "B?"],
        ),
        (None, ["The answer isn't B.", "Guinea or kimono", "A Guinea pig", "Answer: a dog", "kimonos", "В"]),
    ],
)
def test_an_option_is_read_only_where_it_is_plain(letter, replies):
    wanted = letter and "ABCD".index(letter)
    assert {one: read_option(one, OPTIONS, "What is the garment?") for one in replies} == dict.fromkeys(
        replies, wanted
    )


def test_options_that_are_letters_numbers_or_alike():
    assert read_option("B", ["B", "A", "O", "AB"]) == 1
    assert [read_option(one, ["2", "25", "2.5", "5"]) for one in ("25", "2.5", "52", "5.2")] == [
        1,
        2,
        None,
        None,
    ]
    assert [read_option(one, ["Rice", "rice", "Tea"]) for one in ("B. Rice", "Rice")] == [1, None]
    assert read_option("答案是饺子", ["饺子", "包子"]) == 0


WORDS = st.text("fghjklmpqrvwxzéжب日", min_size=4, max_size=9)
SOME_OPTIONS = st.tuples(*(WORDS.map(f"{{}}{end}".format) for end in "stuy"))
FRAMES = [
    "{l}",
    "({l})",
    "{l}. {o}",
    "Answer: {l}",
    "The answer is {l}.",
    "**{l}**",
    "{o}",
    "{o} ({l})",
    " {l}:\n",
]


@given(SOME_OPTIONS, st.integers(0, 3), st.sampled_from(FRAMES), st.sampled_from(["ABCD", "abcd"]))
def test_any_option_is_read_in_any_usual_frame(options, at, frame, letters):
    assert read_option(frame.format(l=letters[at], o=options[at]), options) == at


@given(
    SOME_OPTIONS,
    st.permutations(range(4)),
    st.sampled_from(FRAMES),
    st.sampled_from(FRAMES),
    st.sampled_from([" or ", ", ", "\n", " and "]),
)
def test_two_options_are_never_one(options, order, first, second, joint):
    one, other = (
        frame.format(l="ABCD"[at], o=options[at]) for frame, at in zip((first, second), order, strict=False)
    )
    assert read_option(one + joint + other, options) is None


@given(st.text(), st.lists(st.text(), min_size=2, max_size=8), st.sampled_from(list(WORDING)), st.booleans())
def test_any_text_is_read_or_not_without_an_error(reply, options, language, truncated):
    assert read_option(reply, options) in (None, *range(len(options)))
    assert read_truth(reply) in (None, 0, 1)
    assert read_country(reply, language, truncated) in (None, *countries())
    # Whatever a model reasons beside it, a tagged answer is what counts.
    assume("<" not in reply)
    assert (
        read_option(f"{reply}<answer>B</answer>", OPTIONS) == read_truth(f"<answer>true</answer>{reply}") == 1
    )


@given(SOME_OPTIONS, st.text("()[].:,*?-0123 \nEFGxyz"))
def test_a_reply_without_a_letter_or_an_option_chooses_none(options, reply):
    assert read_option(reply, options) is None


@pytest.mark.parametrize(
    ("truth", "replies"),
    [
        (1, ["(b) true", "True.", "b", "Yes", "Answer: yes", "是", "Evet, doğru.", "The statement is true."]),
        (0, ["(a) false", "a", "A.", "No.", "Not true", "Hapana", "No, there are two pots.", "FALSE"]),
        (
            None,
            [
                "I cannot tell",
                "(a) true",
                "(b) no",
                "(a) false (b) true",
                "Nothing",
                "yes and no",
                "A pot",
                "",
            ],
        ),
        (None, ["No, I cannot tell.", "Unknown", "There are no pots on the stove", "eyes"]),
    ],
)
def test_true_or_false(truth, replies):
    assert {one: read_truth(one) for one in replies} == dict.fromkeys(replies, truth)


@pytest.mark.parametrize(
    ("code", "replies"),
    [
        (
            "FR",
            [
                "France.",
                "This is from Paris, France",
                "Paris",
                "French",
                "Frankreich",
                "法国",
                "It is in Paris.",
            ],
        ),
        ("IT", ["A Greek temple in Italy", "**Italy**"]),
        ("GB", ["England", "UK", "London, England, United Kingdom"]),
        ("US", ["U.S.A.", "The United States of America", "New Mexico"]),
        ("TR", ["Turkey", "Türkiye"]),
        ("PG", ["Papua New Guinea"]),
        ("HK", ["Hong Kong, China"]),
        (
            None,
            ["Hong Kong or China", "Spain or Portugal", "Not France", "Africa", "A Greek temple", "Korea"],
        ),
        (None, ["", "South America", "Tell us", "Country", "The Gulf of Mexico"]),
    ],
)
def test_an_open_reply_names_one_country_or_none(code, replies):
    assert {one: read_country(one) for one in replies} == dict.fromkeys(replies, code)


def test_every_country_is_read_back_in_every_language_and_no_prompt_names_one():
    for language, words in WORDING.items():
        assert [code for code in countries() if read_country(name_of(code, language), language) != code] == []
        assert read_country(" ".join(words.values()), language) is None
    assert read_country("Это фото из России", "ru") == "RU"
    assert read_country("It is from Niger", truncated=True) is None


def test_declining_differs_from_rambling():
    assert [abstains(one) for one in ("I don't know.", "Unknown", "不明", "A tall tower", "")] == [
        1,
        1,
        1,
        0,
        0,
    ]


def test_every_country_has_three_neighbours_that_are_plainly_wrong():
    assert len(countries()) == 250
    for code, country in countries().items():
        assert len(set(country.neighbours)) >= 3 and set(country.neighbours) <= set(wrong_countries(code)), (
            code
        )
    assert "CN" not in wrong_countries("HK") and "TW" not in wrong_countries("CN")
