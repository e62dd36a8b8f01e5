import pytest

from curatorium.catalog.vqa.checks import faults_of, right_option
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.wording import Wording, split_options
from curatorium.terms.languages import direction_of, language_code


@pytest.mark.parametrize(
    ("language", "question", "answer", "flags"),
    [
        ("en", "Which country is this in?", "Japan", 0),
        ("en", "Which country is this Kenyan fort in?", "Kenya", 0),
        ("en", "Is this in Kyoto or in Nara?", "Kyoto", 0),
        ("en", "Which city is Kyoto Tower in?", "Kyoto.", Flag.GIVEN_AWAY),
        ("en", "Which city is Kyoto Tower in?", "It is in Kyoto.", Flag.GIVEN_AWAY),
        ("en", "Which city is Kyoto Tower in?", "Kyoto Tower is in Shimogyo.", 0),
        ("ja", "この金閣寺の名前は何ですか？", "金閣寺", Flag.GIVEN_AWAY),
        ("ja", "京都タワーはどの都市にありますか？", "京都にあります。", Flag.GIVEN_AWAY),
        ("zh", "图中的Tour de Paris位于哪个城市？", "它位于Paris。", Flag.GIVEN_AWAY),
        ("zh", "图中的Notre-Dame de Strasbourg位于哪个城市？", "它位于Rome。", 0),
        ("zh", "这座1918年的建筑是哪一年重建的？", "1981年", 0),
        ("ja", "パリオペラ座はどの都市にありますか？", "パリにあります。", Flag.GIVEN_AWAY),
        ("ja", "マリア像はどの都市にありますか？", "リマにあります。", 0),
        ("nl", "Is dit Delft of Leiden?", "Delft", 0),
        ("ja", "これを設計したのは誰ですか？", "Frank Lloyd Wright and Arata Endo", 0),
        ("ja", "这座建筑在哪个城市？", "京都", Flag.WRONG_LANGUAGE),
        ("zh", "この建物はどこにありますか？", "京都", Flag.WRONG_LANGUAGE),
        ("ar", "Where is this?", "القاهرة", Flag.WRONG_LANGUAGE),
        ("ar", "أين يقع هذا؟", "It is in the city of Cairo, in Egypt.", Flag.WRONG_LANGUAGE),
        ("hi", "এটি কোথায় অবস্থিত?", "ঢাকা", Flag.WRONG_LANGUAGE),
        ("sw", "What is the name of this lake?", "Kivu", Flag.WRONG_LANGUAGE),
        ("fr", "What is the name of a lake in this image?", "Kivu", Flag.WRONG_LANGUAGE),
        ("sw", "Jina la ziwa hili ni nini?", "The Lake of the Woods in Canada", 0),
        ("de", "Wer schrieb The Lord of the Rings?", "Tolkien", 0),
        ("xx", "Anything at all?", "Yes", 0),
        ("en", "Where is {entity}?", "Japan", Flag.BROKEN_TEXT),
    ],
)
def test_open_pairs(language, question, answer, flags):
    assert faults_of(language, "open", Wording(question, answer)) == flags


@pytest.mark.parametrize(
    ("answer", "key", "options", "flags"),
    [
        ("B", "", "Kyoto Nara", 0),
        ("It is in Nara.", "Nara", "Kyoto Nara", 0),
        ("Osaka", "", "Kyoto Nara", Flag.OPTION_MISSING),
        ("C", "", "Kyoto Nara", Flag.OPTION_MISSING),
        ("B) Osaka", "B", "Kyoto Nara", Flag.OPTION_MISSING),
        ("Nara", "Osaka", "Kyoto Nara", Flag.OPTION_MISSING),
        ("Nara", "", "Nara nara Kyoto", Flag.REPEATED_OPTION),
        ("Temple", "", "Temple Shrine", Flag.GIVEN_AWAY),
    ],
)
def test_multiple_choice(answer, key, options, flags):
    assert (
        faults_of("en", "mcq", Wording("What of this temple?", answer, tuple(options.split())), key) == flags
    )


@pytest.mark.parametrize(
    "question",
    ["أين؟ أ) x ب) y", "どこ？（Ａ）x（Ｂ）y", "Где?\nА. x\nБ. y\nОтветьте.", "By A. Dürer?\n1. x\n2. y"],
)
def test_options_that_a_question_lists(question):
    assert split_options(question)[1] == ("x", "y")


def test_an_answer_names_the_longest_option_that_it_holds():
    assert right_option("It is in New York.", ("York", "New York")) == 1
    assert right_option("The answer is B.", ("Kyoto", "Nara")) == 1


def test_languages_have_one_code_and_a_direction():
    assert [language_code(one) for one in ("iw", "HE", "Hebrew", "pt_BR", "?")] == ["he"] * 3 + [
        "pt-br",
        None,
    ]
    assert [direction_of(one) for one in ("ar", "fa", "he", "ur", "ja", "und")] == ["rtl"] * 4 + [
        "ltr",
        "auto",
    ]
