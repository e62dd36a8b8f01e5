import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.core.errors import Refused
from curatorium.imports.readers import NeedsMapping, limits, read
from tests.support.readings import facts, ids, words, years

CLEAN = 'id,title,creator\n1990.10,"Café, ""Le Dôme""",NA\n1990.1,Bowl 1850–60,None\n007,Mask,Dürer\n'
SEMICOLONS = CLEAN.replace(",", ";").replace("Café;", "Café,")
RESAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "bars": SEMICOLONS.replace(";", "|"),
    "title and empty rows": "Our objects,,\nDate,3 May,\n\n" + CLEAN.replace("\n007", "\n,,\n\n007"),
    "synonyms": CLEAN.replace("id,title,creator", " Object ID ,TITEL,Artist/Maker"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n007", "\nid,title,creator\n007"),
    "no-break spaces": CLEAN.replace("Bowl ", "Bowl\xa0"),
    "ids kept from the spreadsheet": CLEAN.replace("007", '="007"'),
}


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_table_reads_as_typed(records, form):
    assert [(record.external_id, *facts(record)[:2]) for record in records(RESAVED[form])] == [
        ("1990.10", 'Café, "Le Dôme"', "NA"),
        ("1990.1", "Bowl 1850–60", "None"),
        ("007", "Mask", "Dürer"),
    ]


@pytest.mark.parametrize(
    ("codec", "title"),
    [
        ("cp1251", "Вид на Московский Кремль со стороны Каменного моста"),
        ("cp932", "葛飾北斎の富嶽三十六景より、神奈川沖浪裏という版画"),
        ("cp1250", "Widok Wrocławia z mostu, książę Władysław"),
        ("cp1250", "Zátiší, Josef Čapek"),
        ("cp1251", "Ваза"),
        ("gbk", "青花瓷瓶"),
        ("big5", "青花瓷瓶"),
        ("cp949", "청자 상감 매병"),
        *(("cp1252", title) for title in ("São João, coração", "Größe Öl", "“Untitled” – l’été", "Þórður")),
        ("cp1252", "Eugène Rivière, Peña, Šíma, Dürer"),
        ("cp1254", "Kırmızı ışıklı çini tabak"),
        ("mac_roman", "Cézanne and Dürer, 1850–60"),
        ("cp850", "Cézanne and Dürer"),
    ],
)
def test_a_code_page_is_a_guess_that_says_so(written, codec, title):
    reading = read(written(f"id;title\n1;{title}\n".encode(codec)))
    assert words(next(reading.records), "title") == [title]
    assert "does not say how it is encoded" in reading.warnings[0]


@pytest.mark.parametrize("codec", ["cp1250", "utf-8", "utf-16", "utf-16-le"])
def test_the_first_accent_may_come_late(records, codec):
    plain = "".join(f"{number};{'Bowl ' * 100};Anon\n" for number in range(1000))
    last = records(f"id;title;creator\n{plain}x;Váza;Josef Čapek\ny;Řeka;Jiří Kolář\n".encode(codec))[-2]
    assert facts(last)[:2] == ("Váza", "Josef Čapek")


@pytest.mark.parametrize(("codec", "title"), [("windows-1250", "Čapek"), ("cp1252", "5×7 cm, ½")])
def test_a_chosen_encoding_settles_what_is_too_short_to_detect(written, codec, title):
    path = written(f"id;title\n1;{title}\n".encode(codec), "folder/a.csv")
    assert "--encoding" in read(path).warnings[0]
    for reading in (read(path, encoding=codec), read(path.parent, encoding=codec)):
        assert (words(next(reading.records), "title"), reading.warnings) == ([title], [])


@pytest.mark.parametrize("codec", ["klingon", "hex", "idna", "utf-16"])
def test_an_encoding_that_cannot_apply_is_refused(written, codec):
    with pytest.raises(Refused, match=f"cannot be read as “{codec}”"):
        read(written(CLEAN), encoding=codec)


@pytest.mark.parametrize("pasted", [b"\xfc", b"\xed\xa0\x80"])
def test_bytes_pasted_into_utf_8_are_reported_and_cost_only_their_row(written, pasted):
    path = written(CLEAN.encode().replace("ü".encode(), pasted))
    found = list(read(path, encoding="" if len(pasted) == 1 else "utf-8").records)
    assert (ids(found), facts(found[0])[0]) == (["1990.10", "1990.1", "rejected: line 4"], 'Café, "Le Dôme"')
    assert "bytes that are not UTF-8, near “007,Mask,D\ufffd" in found[2].reason


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2,Bowl, blue,Anon", "4 cells where the header has 3"),
        ("2,Bowl", "2 cells where the header has 3"),
        ('2,"Bowl,Anon', "never closes"),
        (",Bowl,Anon", "no id"),
        ("1.99E+11,Bowl,Anon", "spreadsheet has turned its id"),
        ("3-Dec,Bowl,Anon", "spreadsheet has turned its id"),
        ("Total,2,", "row of totals"),
        ("---,---,---", "dividing line"),
        pytest.param(f"2,{'x' * limits.ROW_CHARACTERS},Anon", "longer than", id="long"),
    ],
)
def test_a_bad_row_is_reported_by_line_and_the_rest_go_in(records, row, reason):
    found = records(f'id,title,creator\n1,"Two\nlines",A\n{row}\n3,"Cup, red",B\n')
    assert ids(found) == ["1", "rejected: line 4", "3"]
    assert reason in found[1].reason


def test_nul_is_cleaned_and_named(records):
    damaged, _ = records("id,title\n1,Bo\0wl\n2,Café à Nîmes\n")
    assert words(damaged, "title") == [damaged.raw["title"]] == ["Bo\ufffdwl"]
    assert "cannot be stored" in " ".join(damaged.warnings)


def test_cells_split_but_media_do_not_and_titles_only_at_bars(records):
    (record,) = records(
        "id,title,creator,origin,medium,tk labels,shelf\n"
        '1,A; B | C,"Smith, J. (a; b); Tiffany &amp; Co. | Anna (sitter)",'
        '"Kush, Syria | Egypt",ink; silk,TK A; TK B,3\n'
    )
    assert facts(record) == (
        "A; B + C",
        "Smith, J. (a; b) + Tiffany & Co.",
        "",
        "Kush, Syria + Egypt",
        "",
    )
    assert (words(record, "medium"), record.knowledge_labels) == (["ink; silk"], ["TK A", "TK B"])
    assert record.raw["shelf"] == "3"


def test_roles_follow_their_own_makers(records):
    (record,) = records("id,Maker 1,Maker 2,Maker 3,Role 2,Role 3\n1,Ann,Bea,Cy,donor,workshop\n")
    assert words(record, "creator") == ["Ann", "Workshop of Cy"]


@pytest.mark.parametrize("column", ["date", "date_text", "period"])
def test_a_year_only_date_stays_a_year(records, column):
    assert words(records(f"id,{column}\n1,1850\n")[0], "period") == ["1850"]


@pytest.mark.parametrize(
    ("cells", "expected", "warns"),
    [
        ("ca. 1500;1.490;1,510", (1490, 1510), False),
        ("500 BCE;(500);490-", (-500, -490), False),
        ("1850s;1850.0;1.859E+03", (1850, 1859), False),
        ("n.d.;0;0", (None, None), False),
        ("500 BC;500;500", (None, None), True),
        ("1850s;1859;1850", (None, None), True),
        ("1850s;1850-;", (None, None), True),
        ("18336;;", (None, None), True),
    ],
)
def test_years_are_right_or_reported(records, cells, expected, warns):
    (record,) = records(f"id;date;year_begin;year_end\n1;{cells}\n")
    assert (years(record), bool(record.warnings)) == (expected, warns)


def test_id_outranks_an_accession_number_and_a_map_outranks_both(records):
    table = "Accession Number,id,Notes\n09.9.15,7,Bowl\n"
    assert ids(records(table)) == ["7"]
    assert ids(records("Accession Number\n09.9.15\n")) == ["09.9.15"]
    (record,) = records(table, {"id": ["accession number"], "title": ["Notes"]})
    assert (record.external_id, words(record, "title")) == ("09.9.15", ["Bowl"])


def test_without_an_id_the_columns_come_back(written):
    with pytest.raises(NeedsMapping, match="upload: no column holds an id") as refusal:
        read(written("shelf,title\nA,Bowl\n"))
    assert (refusal.value.columns, refusal.value.mapping) == (["shelf", "title"], {"title": ["title"]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("id,title\n", "no rows"),
        ("id," + ",".join(map(str, range(limits.COLUMNS))), "the limit is 2,000"),
        (bytes(range(256)) * 4, "not a text file"),
        (b"%PDF-1.7", "a PDF"),
        (b"\xd0\xcf\x11\xe0", "Save it as XLSX"),
    ],
    ids=range(6),
)
def test_what_cannot_be_a_table_is_refused(written, content, message):
    with pytest.raises(Refused, match=message):
        read(written(content))


TITLES = st.text('ab ,;|\t"\né北😀', min_size=1, max_size=12).map(lambda text: f"x{text}x")


@given(
    st.lists(TITLES, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"])
)
def test_any_written_table_reads_back(tmp_path_factory, titles, separator, codec):
    rows = [(f"0{number}.10", title) for number, title in enumerate(titles)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("id", "description"), *rows])
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.getvalue().encode(codec))
    assert [(record.external_id, *words(record, "description")) for record in read(path).records] == rows
