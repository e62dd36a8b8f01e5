import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.catalog.vqa.turn_markup import unwrap
from curatorium.imports.culturalground import streams
from curatorium.imports.culturalground.names import COUNTRIES, country_named, country_of_file, folder_of
from curatorium.imports.culturalground.rows import Unfit, read_row
from curatorium.imports.culturalground.streams import Broken, Stream
from curatorium.imports.readers import json_stream
from curatorium.terms.places import country_of
from tests.support.pairs import record

ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["human", "MCQ", "[1]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["from", "value"]), inner),
    max_leaves=6,
)
KEYS = "id image media language conversations options correct_answer question_type label property_id country"


def test_every_published_country_has_its_own_name():
    assert [folder_of(country_named(folder)) for folder in COUNTRIES] == list(COUNTRIES)
    assert all(country_of(name) == name for name in map(country_named, COUNTRIES))
    assert country_of_file("united_kingdom2_refined.jsonl") == "United Kingdom"


def test_prefix_quotes_and_the_code_for_hebrew_do_not_make_another_pair():
    one = read_row(record("iw", "מה זה?", "מקדש"))
    other = read_row(record("he", '"מה זה?"\n<image>', '"מקדש"', image="images/japan/Q1_金閣寺.jpg"))
    assert one[:6] == other[:6] == ("Q1", "Japan", "he", "open", "P131", "japan/Q1_金閣寺.jpg")
    assert (one.wording, one.digest) == (other.wording, other.digest)


@pytest.mark.parametrize("image", ["None", None])
def test_a_refined_record_may_name_its_file_in_media(image):
    node = {
        "id": "Q5",
        "language": "sw",
        "label": "Ziwa",
        "property_id": "P17",
        "media": "Q5_a.jpg",
        "image": image,
    }
    node |= {
        "original_question": "Wapi?",
        "original_answer": "Kenya",
        "reformulated_question": '"Hii iko wapi?"',
    }
    row = read_row(node | {"reformulated_answer": "Iko Kenya."}, "Kenya")
    assert (row.country, row.property, row.image_name) == ("Kenya", "P17", "Q5_a.jpg")
    assert row.wording[:2] == ("Hii iko wapi?", "Iko Kenya.")
    assert read_row(node | {"reformulated_answer": None}).wording[:2] == ("Wapi?", "Kenya")


@pytest.mark.parametrize(
    "options",
    [
        ["Kyoto", "Nara"],
        ["A) Kyoto", "B) Nara"],
        {"A": "Kyoto", "B": "Nara"},
        "['Kyoto', 'Nara']",
        "A. Kyoto B. Nara",
        "Kyoto | Nara",
        None,
    ],
)
def test_options_of_any_type(options):
    question = "Where is this?" + "\n(a) Kyoto\n(b) Nara\nAnswer with a letter." * (options is None)
    row = read_row(record("en", question, "B", question_type="mcq", correct_answer="B", options=options))
    assert (row.kind, row.wording.options, row.flags) == ("mcq", ("Kyoto", "Nara"), 0)


@pytest.mark.parametrize("stated", ["TF", "tf", "True/False"])
def test_true_or_false(stated):
    assert read_row(record("en", "This is in Kyoto.", "True", question_type=stated)).kind == "tf"


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ([], "not a JSON object"),
        (
            {"id": "1", "image": "a.jpg", "text": "x", "language": "en"},
            "Its keys are: id, image, text, language",
        ),
        (record("en", "Only a question"), "each with an answer"),
        (record("en", "Question", ' "" '), "answer is empty"),
        (record() | {"conversations": "Hello"}, "not a list of turns"),
        (record() | {"language": "not one!"}, "not a language code"),
        (record() | {"image": ["a.jpg", "b.jpg"]}, "2 images"),
        (record(id=None, image=None), "neither an id nor an image"),
    ],
)
def test_a_record_that_fits_no_form_says_why(node, cause):
    with pytest.raises(Unfit, match=cause):
        read_row(node)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS.split()), ANYTHING, max_size=3), st.booleans())
def test_any_record_is_read_or_unfit(changes, loose):
    node = {"id": "Q1", "question": "What?", "answer": "That"} if loose else record()
    try:
        row = read_row(node | changes)
    except Unfit as unfit:
        assert str(unfit).endswith(".")
    else:
        assert row.entity and row.wording.question and row.wording.answer


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(['"', "<image>", "\n", " ", "a", "é"]), max_size=9).map("".join))
def test_unwrapping_loses_nothing(value):
    assert "".join(unwrap(value)) == value


def test_quotes_that_belong_to_the_text_stay():
    assert unwrap('"Guernica" or "The Dream"')[1] == '"Guernica" or "The Dream"'
    assert unwrap('"It is "Guernica"."')[1] == 'It is "Guernica".'


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_is_read_across_blocks_and_past_a_broken_record(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(json_stream, "_BLOCK", 64)
    monkeypatch.setattr(streams, "LONGEST_RECORD", 700)
    nodes = [record("ja", id=f"Q{number}") for number in range(1, 41)]
    (path := tmp_path / "a.json").write_text(json.dumps(nodes, indent=indent).replace('"Q7"', "Q7"))
    read = list(Stream(path))
    assert [number for number, _ in read] == list(range(1, 41))
    assert [node for _, node in read if not isinstance(node, Broken)] == nodes[:6] + nodes[7:]


@pytest.mark.parametrize("lost", [1, 30])
def test_an_array_that_is_cut_short_says_so(tmp_path, lost):
    (path := tmp_path / "a.json").write_text(json.dumps([record(), record()])[:-lost])
    assert list(Stream(path))[-1][1].cause == "the file is cut short"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_keep_their_numbers_and_become_storable(tmp_path, encoding):
    text = '{"a": "x\u2028y"}\r\n\r\n{"a": \r\n{"a": "\\u0000\\ud800"}'
    (path := tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    first, broken, last = Stream(path)
    assert (first, broken[0], last) == ((1, {"a": "x\u2028y"}), 3, (4, {"a": "\ufffd\ufffd"}))
