from pathlib import Path

import pytest

from curatorium.pairmaking.rewording import Discarded, Filled, refined
from curatorium.pairmaking.templates import read_library

LIBRARY = read_library(Path(__file__).with_name("none"))
FACTS = {
    "origin": ("en", "origin", "Japan"),
    "maker": ("en", "creator", "Paul Revere"),
    "date": ("en", "period", "1857"),
    "fr": ("fr", "origin", "Japon"),
    "ja": ("ja", "period", "12世紀"),
    "ar": ("ar", "origin", "اليابان"),
}
FROM = "Which present-day country is this bowl from?"


def reworded(fact, question, answer, truncated=False):
    language, name, value = FACTS[fact]
    template, siblings = LIBRARY.templates[language, "object", name], LIBRARY.questions(language, "object")
    filled = Filled(language, "bowl", template.question, template.answered(value), value, siblings)
    return refined(filled, f" {question}\nAnswer: {answer}", truncated)


@pytest.mark.parametrize(
    ("fact", "question", "answer"),
    [
        ("origin", FROM, "This bowl comes from Japan."),
        ("maker", "Who made this bowl?", "This bowl was made by Paul Revere."),
        ("date", "When was this bowl made?", "It was made in 1857."),
        ("fr", "De quel pays actuel provient ce bol ?", "Ce bol provient du Japon."),
        ("ja", "この鉢はいつ制作されましたか？", "この鉢は12世紀に制作されました。"),
        ("ar", "من أي بلد بحدوده الحالية جاء هذا الوعاء؟", "جاء هذا الوعاء من اليابان."),
    ],
)
def test_a_sound_rewording_is_kept(fact, question, answer):
    assert reworded(fact, question, answer) == (question, answer)


@pytest.mark.parametrize(
    ("fact", "question", "answer", "reason"),
    [
        ("origin", FROM, "It comes from East Asia.", "Lost the fact"),
        ("origin", FROM, "It does not come from Japan.", "Lost the fact"),
        ("origin", FROM, "It comes from Japan or China.", "Lost the fact"),
        ("origin", FROM, "It probably comes from Japan.", "Lost the fact"),
        ("date", "When was this bowl made?", "It was made in 18570.", "Lost the fact"),
        ("ja", "この鉢はいつ制作されましたか？", "112世紀です。", "Lost the fact"),
        ("ja", "この鉢はいつ制作されましたか？", "12世紀ではありません。", "Lost the fact"),
        ("origin", "Which present-day country is this Japanese bowl from?", "Japan.", "Gave the answer away"),
        ("origin", "Which present-day country is this Kyoto bowl from?", "Japan.", "Gave the answer away"),
        ("maker", "Who made this Revere bowl?", "Paul Revere made it.", "Gave the answer away"),
        ("fr", "Which country is this from?", "It is from Japon.", "Changed or mixed the language"),
        ("fr", "De quel pays actuel provient ce bowl ?", "Du Japon.", "Changed or mixed the language"),
        ("ja", "この鉢はいつ制作されましたか？", "It is 12世紀.", "Changed or mixed the language"),
        ("ja", "这个碗是何时制作的？", "12世紀", "Changed or mixed the language"),
        ("maker", "What is this object made of?", "Paul Revere.", "Asked something else"),
        ("maker", "Who made this bowl?", "Paul Revere made it in 1768.", "Added what"),
        ("maker", "Who made this bowl?", "Paul Revere and John Hurd.", "Added what"),
        ("date", "When was this bowl made?", "It was made before 1857.", "Added what"),
        ("date", "When was this <image> made?", "In 1857.", "Added what"),
        ("maker", "Who made this object?", "Maker of this object: Paul Revere.", "Changed nothing"),
        ("maker", "Sure, here it is.", "Paul Revere.", "Not a question"),
    ],
)
def test_an_unsound_rewording_is_discarded(fact, question, answer, reason):
    with pytest.raises(Discarded, match=reason):
        reworded(fact, question, answer)


def test_an_answer_that_was_cut_off_is_discarded():
    with pytest.raises(Discarded, match="cut off"):
        reworded("maker", "Who made this bowl?", "Paul Revere made", truncated=True)
    assert reworded("maker", "Who made this bowl?", "Paul Revere.\nAnd", truncated=True)[1] == "Paul Revere."
