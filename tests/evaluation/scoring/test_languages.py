import json

import pytest
from django.db import connection
from django.utils import translation

from curatorium.core.translation import Message, translated
from curatorium.evaluation.scoring.marks import Mark, Provenance
from curatorium.evaluation.scoring.models import Score
from curatorium.evaluation.scoring.reports import file_of
from curatorium.evaluation.scoring.scores import keep_score


@pytest.fixture
def in_french(monkeypatch):
    french = {"Rules": "Règles", "Country": "Pays", "Read as: %(said)s": "Lu comme : %(said)s"}
    monkeypatch.setattr(translation, "gettext", lambda text: french.get(text, text))
    with translation.override("fr"):
        yield


def keep(judge, heading, reason):
    about = Provenance("probe", "Probe", model="Rules", judge=judge, dimensions={"country": heading})
    marks = [Mark(name, "q", "correct", {"country": name}, reason=reason) for name in ("Japan", "Egypt")]
    return Score.objects.get(pk=keep_score(about, marks, None).pk)


def keep_with_messages():
    return keep(Message("Rules"), Message("Country"), Message("Read as: %(said)s", said="A"))


def test_a_kept_score_is_read_in_any_language_but_for_its_names(db, in_french):
    score = keep_with_messages()
    about = score.about
    assert [translated(one) for one in (about.judge, about.dimensions["country"], about.model)] == [
        "Règles",
        "Pays",
        "Rules",
    ]
    assert [translated(mark.reason) for mark in score.marks()] == ["Lu comme : A"] * 2


def test_a_score_kept_in_plain_english_is_the_same_score(db, in_french):
    plain = keep("Rules", "Country", "Read as: A")
    assert keep_with_messages().pk == plain.pk
    assert translated(plain.about.judge) == "Rules"


def test_what_is_stored_and_downloaded_stays_english(db, in_french):
    score = keep_with_messages()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT provenance FROM {Score._meta.db_table}")
        assert json.loads(cursor.fetchone()[0])["judge"] == "Rules"
    assert "@messages" not in score.provenance
    for format in ("html", "csv", "json", "answers"):
        content = file_of(score, format, None).decode()
        assert "Japan" in content and "Japon" not in content
