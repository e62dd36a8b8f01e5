"""Multiple-choice and true/false pairs: what can be approved, what an edit means, and what is exported."""

import json

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.catalog.models import Object
from curatorium.catalog.splits import split_of
from curatorium.catalog.vqa.checks import right_option
from curatorium.catalog.vqa.identity import identify
from curatorium.catalog.vqa.models import Pair
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.errors import Refused
from curatorium.imports.culturalground.rows import read_row
from curatorium.review.workbench import edits
from tests.support.making import command, scratch
from tests.support.pairs import exported, import_pairs, make_pairs, pair_in, record, rule, statuses

pytestmark = pytest.mark.django_db
CITIES = ["Kyoto", "Nara", "Osaka"]


def choice(answer, question="Where is it?", options=CITIES, **more):
    return record("en", question, answer, question_type="MCQ", options=options, **more)


def statement(answer, question="It stands in Osaka.", language="en", **more):
    return record(language, question, answer, question_type="TF", **more)


def text_of(folder):
    rows = [row for path in folder.glob("*.json") for row in json.loads(path.read_text())]
    rows += [
        row for path in folder.glob("data/*") for row in pq.read_table(path, columns=["prompt"]).to_pylist()
    ]
    return json.dumps(rows)


@pytest.mark.parametrize("format", ["llava", "parquet", "lmms-eval"])
def test_options_kept_apart_go_out_with_their_question(curator, format):
    make_pairs([choice("A", correct_answer="A")])
    rule(curator, "en", "accept")
    Object.objects.update(
        split_group=next(filter(is_test, map("{:016x}".format, range(0, 2**64, 2**57 + 1))))
    )
    assert command("snapshot", "freeze", "v1", "--collection", "Ground").status == 0
    for source in (("--collection", "Ground"), ("--snapshot", "v1")):
        assert command("export", *source, "--format", format, "--out", out := scratch() / "set").status == 0
        assert r"Where is it?\nA. Kyoto\nB. Nara\nC. Osaka" in text_of(out)


def is_test(group):
    return split_of(Object(split_group=group)) == "test"


@pytest.mark.parametrize("question", ["Where?", '"Where?"', "Which hold?\n1. It is old\n2. It is red"])
def test_even_unreviewed_a_letter_never_goes_without_its_options(question):
    make_pairs([choice("B", question)])
    [row] = exported("--include-imported")
    assert row["conversations"][0]["value"].endswith("\nA. Kyoto\nB. Nara\nC. Osaka")


def test_the_exported_key_is_the_answer_that_was_accepted(curator):
    make_pairs([choice("Nara", correct_answer="Osaka")])
    rule(curator, "en", "accept")
    assert exported()[0]["correct_answer"] == "Nara"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("B", "A"),
        ("(b)", "(A)"),
        ("B) Nara", "A) Nara"),
        ("The answer is B.", "The answer is A."),
        ("Nara", "Nara"),
    ],
)
def test_deleting_another_option_keeps_the_answer_and_flags_nothing(curator, before, after):
    make_pairs([choice(before), record("ja")])
    rule(curator, "en", options=CITIES[1:])
    assert (pair_in("en").answer, statuses()["ja"]) == (after, "unreviewed")


def test_deleting_an_option_from_the_question_keeps_its_kind_of_label(curator):
    make_pairs([choice("3", "Where?\n1) Kyoto\n2) Nara\n3) Osaka", None)])
    rule(curator, "en", question="Where?\n1) Nara\n2) Osaka")
    assert pair_in("en").wording[1:3] == ("2", ("Nara", "Osaka"))


def test_the_right_option_can_be_respelt_but_not_deleted(curator):
    make_pairs([choice("B")])
    for options in (["Kyoto", "Osaka"], ["Kyoto", "Osaka", "Kobe"]):
        with pytest.raises(Refused, match="“Nara”, is gone"):
            rule(curator, "en", options=options)
    rule(curator, "en", options=["Kyoto", "Nara City", "Osaka"])
    assert pair_in("en").answer == "B"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.permutations(["York", "New York", "2", "A", "Nara"]), st.data())
def test_deleting_and_reordering_never_moves_the_answer(options, data):
    form = data.draw(st.sampled_from(["{0}", "{0}) {1}", "{1}", "The answer is {0}."]))
    at = data.draw(st.integers(0, 4))
    old = Wording("Where?", form.format("ABCDE"[at], options[at]), tuple(options))
    if data.draw(st.booleans()):
        old = old._replace(question=old.prompt)
    meant = options[right_option(old.answer, old.options)]
    kept = data.draw(st.permutations(options))[: data.draw(st.integers(2, 5))]
    new = edits.reconciled("mcq", old, old._replace(options=tuple(kept)))
    if meant in kept:
        edits.check_edit("mcq", old, new)
        assert new.options[right_option(new.answer, new.options)] == meant
    else:
        with pytest.raises(Refused):
            edits.check_edit("mcq", old, new)


UNSOUND = [
    (choice("Kobe"), "names none"),
    (choice("D"), "names none"),
    (choice("B) Kobe", correct_answer="B"), "names none"),
    (choice("A", correct_answer="Kobe"), "is missing"),
    (choice("A", options=None), "needs 2"),
    (choice("A", options=["Nara", "nara"]), "twice"),
    (choice("A", options=["Nara", "{wrong_1}"]), "never filled"),
    (statement("banana"), "true or false"),
    (statement("banana", correct_answer="True"), "true or false"),
    (statement("True or false"), "true or false"),
    (record("en", "Where is {entity}?", "Japan"), "never filled"),
    (record("en", "Where?", "Japan", "And when?", "In {year}."), "never filled"),
]


@pytest.mark.parametrize(("node", "cause"), UNSOUND)
def test_an_unsound_pair_can_be_rejected_but_not_approved(curator, node, cause):
    make_pairs([node], images=False)
    for action in ("accept", "correct"):
        with pytest.raises(Refused, match=cause):
            rule(curator, "en", action)
    rule(curator, "en", "reject", "language")


def test_nor_can_an_edit_make_a_pair_unsound(curator):
    make_pairs([statement("True")])
    for parts in ({"answer": "banana"}, {"question": "{entity} is in Osaka."}):
        with pytest.raises(Refused):
            rule(curator, "en", **parts)


@pytest.mark.parametrize(
    "node",
    [
        statement("No, it is in Kyoto."),
        statement("It does stand there.", correct_answer=True),
        statement("እውነት"),
        statement("Ydy", options=["Ydy", "Nac ydy"]),
        choice("Он стоит в Москве.", options=["Москва", "Тверь"], correct_answer="Москва"),
    ],
)
def test_sound_answers_of_other_shapes_can_be_approved(curator, node):
    make_pairs([node], images=False)
    rule(curator, "en", "accept")


def test_only_an_answer_that_was_wrong_is_exported_as_rejected(curator):
    make_pairs([choice("A"), record("ja")])
    rule(curator, "en", answer="Kyoto")
    rule(curator, "ja", answer="京都")
    assert (
        command("export", "--collection", "Ground", "--format", "dpo", "--out", scratch()).json["rows"] == 1
    )


def test_an_unsound_pair_is_named_and_not_exported_even_if_stored_as_accepted(curator):
    make_pairs([statement("True"), record("ja", "どこ？", "A", question_type="MCQ")])
    rule(curator, "en", "accept")
    Pair.objects.update(answer="banana")
    result = command("export", "--collection", "Ground", "--format", "llava", "--out", scratch() / "set")
    assert result.json["rows"] == 0 and f"pair {pair_in('en').pk}." in result.json["warnings"][0]
    assert exported("--include-imported") == []


@pytest.mark.parametrize(
    ("question", "answer", "options", "flags"),
    [
        ("Where is it?\nA) Kyoto\nB) Nara", "Nara", 2, 0),
        ("Where is it? A. Kyoto B. Nara C. Osaka", "B. Nara", 3, 0),
        ("Choose the city\n(a) Kyoto\n(b) Nara\nGive a letter.", "b", 2, 0),
        ("Where is it?\nA) Kyoto\nB) Nara", "Kobe", 2, 2),
        ("Is it by A. Dürer or B. Strigel?", "Dürer", 0, 0),
        ("Tell me:\n1. Who built it?\n2. When?", "Yoshimitsu, in 1397", 0, 0),
        ("Describe:\n1. the roof\n2. the walls", "1. Bark\n2. Gilded", 0, 0),
    ],
)
def test_options_in_a_plain_conversation_make_it_multiple_choice(question, answer, options, flags):
    row = read_row(record("en", question, answer))
    assert (row.kind, len(row.wording.options), row.flags) == ("mcq" if options else "open", options, flags)
    assert (row.asked, row.digest) == identify("en", row.image_name, Wording(question, answer))


def test_such_a_pair_is_accepted_as_it_came_and_not_imported_twice(curator):
    make_pairs(records := [record("en", "Where is it?\nA) Kyoto\nB) Nara", "Nara")])
    rule(curator, "en", "accept")
    assert (statuses(), import_pairs(records).json["created"]) == ({"en": "accepted"}, 0)
    assert exported()[0]["conversations"] == records[0]["conversations"]


@pytest.mark.parametrize(
    ("node", "parts", "flags"),
    [
        (statement("True"), {"question": "It stands in Kyoto."}, True),
        (statement("True"), {"answer": "False"}, True),
        (record("en", "Is it in Osaka?", "Yes"), {"question": "Is it in Kyoto?"}, True),
        (statement("True"), {"answer": "Yes."}, False),
        (statement("True"), {"question": "it stands in Osaka"}, False),
        (record("en", "यह कहाँ है?", "यह ओसाका में है।"), {"answer": "यह ओसाका में है"}, False),
        (record("en", "یہ کہاں ہے؟", "اوساکا۔"), {"answer": "«اوساکا»"}, False),
        (record("en", "यह कहाँ है?", "काशी"), {"answer": "कोशी"}, True),
        (record("en", "How tall?", "1.5 m"), {"answer": "15 m"}, True),
        (choice("It is in Kobe."), {"options": [*CITIES, "Kobe"]}, False),
        (choice("A"), {"answer": "Kyoto"}, False),
        (choice("A"), {"answer": "B"}, True),
    ],
)
def test_only_another_fact_flags_the_siblings(curator, node, parts, flags):
    make_pairs([node, record("ja")], images=False)
    rule(curator, "en", **parts)
    assert statuses() == {"en": "corrected", "ja": "flagged" if flags else "unreviewed"}
