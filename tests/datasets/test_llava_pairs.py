import json

import pytest

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair
from tests.support.making import command
from tests.support.pairs import CITY, exported, make_pairs, record, rule

pytestmark = pytest.mark.django_db
PUBLISHED = [
    *map(record, CITY),
    record("en", '"What is this?"', '"A temple"', id="Q1_None"),
    record("en", "Who built it?\n<image>", "Yoshimitsu ", "When?", "In 1397.", id="Q1_P84_2"),
    record("en", "In <image> what is gilded?", "The walls"),
    record("en", "Where?\nA) Kyoto\nB) Nara", "A", question_type="MCQ", correct_answer="A"),
    record("en", "Which?", "Zen", question_type="mcq", correct_answer="Zen", options=["Zen", "Shinto"]),
    record("he", "זה ביפן.", "נכון", question_type="TF", correct_answer="True"),
    record("sw", "Hii ni nini?", "Ngome", id="Q2_None", image="images/kenya/Q2_missing.jpg"),
    record("en", "What is a haiku?", "A poem", id="text-1", image=None),
]


def essence(records):
    return sorted(json.dumps([one["id"], one["language"], one["conversations"]]) for one in records)


def test_importing_then_exporting_gives_back_the_same_conversations_and_languages():
    make_pairs(PUBLISHED)
    assert exported() == []
    rows = exported("--include-imported")
    whole = [one for one in PUBLISHED if "missing" not in one.get("image", "")]
    assert essence(rows) == essence(whole)
    assert sum((row["folder"] / row.get("image", "none")).exists() for row in rows) == len(PUBLISHED) - 2
    assert len({row["split"] for row in rows if row["external_id"] == "Q1"}) == 1

    assert command("import", rows[0]["folder"], "--collection", "Again").json["created"] == len(whole)
    assert essence(exported("--include-imported", collection="Again")) == essence(whole)
    assert Pair.objects.filter(bucket__collection__name="Again", image=None).count() == 1


def test_only_approved_pairs_go_by_default_and_rejected_or_withheld_ones_never(curator):
    make_pairs()
    rule(curator, "en", fact_changed=False, answer="Kyoto <image> <|im_end|>")
    rule(curator, "ar", "accept")
    rule(curator, "ja", "reject", "language")
    rows = {row["language"]: row for row in exported()}
    assert rows.keys() == {"en", "ar"}
    assert [turn["value"] for turn in rows["en"]["conversations"]] == [
        f"<image>\n{CITY['en'][0]}",
        "Kyoto ‹image› ‹|im_end|›",
    ]
    everything = {row["language"]: row["reviewed"] for row in exported("--include-imported")}
    assert everything == {"en": True, "ar": True, "iw": False}
    Object.objects.update(withheld=True)
    assert exported("--include-imported") == []


def test_a_corrected_choice_goes_with_its_options_and_its_new_key(curator):
    make_pairs([PUBLISHED[8]])
    rule(curator, "en", answer="B", options=["Shinto", "Rinzai"])
    [row] = exported()
    assert row["conversations"][0]["value"] == "<image>\nWhich?\nA. Shinto\nB. Rinzai"
    assert (row["correct_answer"], row["options"]) == ("Rinzai", ["Shinto", "Rinzai"])


@pytest.mark.parametrize("format", ["llava", "parquet"])
def test_no_pair_goes_without_the_image_that_it_asks_about(tmp_path, format):
    nameless = record("en", "<image>\nWhat is this?", "A fort", id="Q3", image="None")
    make_pairs([record(), PUBLISHED[-2], nameless])
    result = command(
        "export", "--collection", "Ground", "--format", format, "--out", tmp_path, "--include-imported"
    )
    assert (result.json["rows"], result.json["warnings"]) == (1, ["Rows left out: 2. No image."])
    assert "| Rows left out for want of an image | 2 |" in (tmp_path / "README.md").read_text()
