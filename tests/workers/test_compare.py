import pytest

from curatorium_workers.engines.base import EngineUnavailable
from tests.support.making import command

pytestmark = pytest.mark.django_db
HEADER = "field,reference,proposal\n"
OPEN_TO_RULES = "title,Moon jar,White porcelain vessel\n"


@pytest.fixture
def compare(tmp_path, engine):
    def on(text, *flags, encoding="utf-8"):
        (tmp_path / "cases.csv").write_text(text, encoding=encoding)
        return command("compare", tmp_path / "cases.csv", *flags)

    return on


def labels(result):
    return [row["label"] for row in result.json]


def test_rows_come_back_in_order_and_no_model_is_loaded(compare, engine):
    result = compare(
        HEADER + 'date,500-450 BCE,5th century BC\nMaker,"Dürer, Albrecht",Albrecht Durer\n'
        "origin,Korea,Asia\norigin,,Peru\nperiod,not recorded,1650\norigin,Korea,\ncreator,NA,NA\n"
    )
    assert labels(result) == [
        *("correct", "correct", "partial", "no_reference", "no_reference", "incorrect", "correct")
    ]
    assert [row["reference_years"] for row in result.json] == [[-500, -450], *[None] * 6]
    assert all(row["reason"] for row in result.json)
    assert (result.status, engine.specs) == (0, [])


def test_the_model_takes_what_the_rules_leave_unless_told_not_to(compare, engine):
    assert labels(compare(HEADER + OPEN_TO_RULES, "--rules-only")) == ["unsure"]
    assert engine.specs == []
    [row] = compare(HEADER + OPEN_TO_RULES).json
    assert (row["label"], row["method"], row["suggestion"]) == ("incorrect", "model", "Moon jar")


def test_a_spreadsheets_table_with_questions(compare):
    text = "My cases;;;;\r\nProposal;Field;Reference;Question;Language\r\nOui;vqa;Oui;Est-ce un café ?;fr\r\n"
    assert labels(compare(text, encoding="cp1252")) == ["correct"]


def test_a_bad_row_is_named_by_line_and_keeps_its_place(compare):
    result = compare(HEADER + "colour,red,red\norigin,Lima, Peru,Peru\n,a,b\norigin,Peru,Peru\n")
    assert (result.status, labels(result)) == (1, ["failed", "failed", "failed", "correct"])
    assert "line 2: There is no field “colour”" in result.stderr
    assert "line 3: It has 4 cells" in result.stderr


def test_a_missing_column_is_refused_by_name(compare):
    result = compare("field,reference,guess\norigin,Peru,Peru\n")
    assert result.status == 2
    assert "proposal" in result.json["error"]


def test_without_the_model_the_rules_still_answer(compare, engine):
    def refuse(request):
        raise EngineUnavailable("The server is down.")

    engine.reply = refuse
    result = compare(HEADER + OPEN_TO_RULES + "origin,Peru,Peru\n")
    assert (result.status, labels(result)) == (1, ["failed", "correct"])
    assert "The server is down." in result.json[0]["reason"]
