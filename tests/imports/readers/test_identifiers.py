import csv
import io

import pytest

from curatorium.catalog.models import Claim
from curatorium.catalog.queries import EXTRA_FIELDS_OPTION
from curatorium.core.options import set_option
from tests.support.making import command, make_collection
from tests.support.snapshots import written

A, B = "https://terms.example.org/a", "https://terms.example.org/b"
AAT, WIKIDATA = "http://vocab.getty.edu/aat/300017455", "http://www.wikidata.org/entity/Q189975"


@pytest.fixture
def read(records):
    def one(row, **options):
        csv.writer(file := io.StringIO()).writerows([["id", *row], ["1", *row.values()]])
        [record] = records(file.getvalue(), **options)
        return record

    return one


@pytest.mark.parametrize(
    ("field", "row", "expected"),
    [
        ("culture", {"culture": "Inuit; Aleut", "culture_uri": f"{A}; {B}"}, [A, B]),
        ("culture", {"Culture": "Inuit|Aleut", "Culture ID": f"|{B}"}, ["", B]),
        ("culture", {"Culture": "Inuit; Aleut;", "Culture URIs": f"{A}, {B}"}, [A, B]),
        ("culture", {"Kultur": "Inuit", "cultureAAT": "300017455"}, [AAT]),
        ("culture", {"Culture": "Inuit", "Culture identifier": "aat:300017455"}, [AAT]),
        ("culture", {"Culture": "Inuit", "Culture URI": f"{WIKIDATA} {AAT}"}, [AAT]),
        ("culture", {"Culture": "Inuit", "Culture AAT": "", "Culture Wikidata ID": "Q189975"}, [WIKIDATA]),
        (
            "culture",
            {"Culture 1": "Inuit", "Culture 2": "Aleut", "Culture 1 URI": "", "Culture 2 URI": B},
            ["", B],
        ),
        ("culture", {"Culture": "Inuit", "Culture ID": "42"}, [""]),
        ("origin", {"Place made": "Delft", "origin authority": A}, [A]),
        (
            "origin",
            {"Origin": "Delft", "Origin GeoNames ID": "2757345"},
            ["https://sws.geonames.org/2757345/"],
        ),
        (
            "creator",
            {"Artist": "Ann Lee; Bea Kim", "Artist ULAN": ";500115493"},
            ["", "http://vocab.getty.edu/ulan/500115493"],
        ),
        ("period", {"Date": "1700", "Period": "Edo period", "Period URI": A}, ["", A]),
        ("medium", {"Medium": "silk; gold", "Medium URI": f"{A}|{B}"}, [A, B]),
        ("title", {"Title": "The Night Watch", "Title URI": A}, [A]),
        ("title", {"Title": "The Night Watch", "Title URL": A}, [""]),
    ],
)
def test_an_identifier_goes_to_its_own_value(read, field, row, expected):
    record = read(row)
    assert ([one.authority for one in record.fields[field]], record.warnings) == (expected, [])
    assert record.external_id == "1"


def test_an_identifier_whose_value_is_unclear_is_left_out(read):
    record = read({"Culture": "Inuit; Aleut", "Culture URI": A})
    assert [one.authority for one in record.fields["culture"]] == ["", ""]
    assert "a place for each value" in record.warnings[0]


def test_a_museums_own_codes_are_read_when_they_are_chosen(read):
    record = read({"Culture": "Inuit", "Code": "C-17"}, column_map={"culture_authority": ["Code"]})
    assert record.fields["culture"][0].authority == "C-17"


def linked(collection):
    claims = Claim.objects.filter(object__collection__name=collection, current=True)
    return sorted(
        claims.values_list("object__external_id", "field", "position", "wording", "authority"),
        key=lambda one: one[:3],
    )


@pytest.fixture
def linked_museum(db):
    command("field", "add", "subjects", "--label", "Subjects", "--kind", "term")
    cells = {
        "title": "Mask",
        "creator": "Workshop of Rubens; Ann Lee",
        "culture": "Aleut; Inuit",
        "origin": "Delft",
    }
    cells |= {"date": "1700", "period": "Edo period", "medium": "silk", "subjects": "seals; hunting"}
    uris = {f"{name} URI": f"{A}/{name}" for name in cells}
    uris |= {"creator URI": f"{A}; {B}", "culture URI": f"; {AAT}", "subjects URI": f"urn:x:1; {B}"}
    set_option(EXTRA_FIELDS_OPTION, ["medium"])
    make_collection([{"id": "0", "title": "Bare"}, {"id": "1", **cells, **uris}], images=False)
    assert sum(bool(one[-1]) for one in linked("Museum")) == 10


@pytest.mark.any_database
@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "linked-art"])
def test_identifiers_survive_export_and_import(linked_museum, format):
    path = written(format, name=f"out.{format.replace('linked-art', 'jsonld')}")
    assert command("import", path, "--collection", "Again").status == 0
    assert linked("Again") == linked("Museum")
    if format in ("csv", "xlsx"):
        assert command("import", path, "--collection", "Museum").json["updated"] == 0


def test_identifiers_are_in_columns_that_can_be_edited(linked_museum):
    rows = list(csv.DictReader((path := written("csv", name="out.csv")).open(encoding="utf-8-sig")))
    assert (rows[1]["culture_uri"], rows[1]["origin_uri"]) == (f"| {AAT}", f"{A}/origin")
    rows[1] |= {"culture_uri": "Q189975 |", "origin_uri": "", "medium": "wool"}
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    command("import", path, "--collection", "Museum")
    uris = {wording: uri for *_, wording, uri in linked("Museum")}
    assert [uris[one] for one in ("Aleut", "Inuit", "Delft", "wool")] == [WIKIDATA, "", "", ""]


@pytest.mark.parametrize("format", ["changes-csv", "handover-csv"])
def test_a_link_reaches_the_source_and_comes_back(db, format):
    rows = [{"id": "1", "culture": "Aleut; Inuit", "date": "1700", "period": "Edo"}]
    for name in ("Museum", "Copy"):
        make_collection(rows, name, images=False)
    for field, value, uri in (("culture", "Inuit", AAT), ("period", "Edo", WIKIDATA)):
        asked = "--field", field, "--old", value, "--new", value, "--identifier", uri
        assert command("replace", "--collection", "Museum", *asked).json["changed"] == 1
    path = written(format, name="out.csv")
    assert f'{AAT}"' in path.read_text()  # in a cell of its own
    command("import", path, "--collection", "Copy")
    assert [one[-2:] for one in linked("Copy")] == [one[-2:] for one in linked("Museum")]
