import csv
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from rdflib import Graph

from curatorium.catalog.vocabularies.editions import Entry
from curatorium.catalog.vocabularies.readers.columns import column_named
from curatorium.catalog.vocabularies.readers.formats import read_vocabulary
from curatorium.core.errors import Refused
from tests.support.needs import shared_data

T = "https://t.example/"
TURTLE = """# A thesaurus
@prefix : <https://t.example/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:scheme a s:ConceptScheme ; s:prefLabel "Peoples"@en .
:arctic a s:Concept ; s:prefLabel "Arctic"@en-GB ; s:narrower :inuit .
:inuit xl:prefLabel [ xl:literalForm "Inuit"@en ] ; s:prefLabel "イヌイット"@ja ; s:altLabel " Inuk "@en ;
  s:hiddenLabel "Innuit" ; s:scopeNote "Volk"@de, "A people"@en ;
  s:exactMatch <http://other.example/1> ; s:closeMatch <http://other.example/2> .
<http://other.example/1> a s:Concept ; s:prefLabel "Inuit"@en .
:old a s:Concept ; s:prefLabel "Eskimo"@en ; <http://www.w3.org/2002/07/owl#deprecated> true ;
  <http://purl.org/dc/terms/isReplacedBy> :inuit .
"""
CONCEPTS = [
    Entry(f"{T}arctic", [["Arctic", "en-gb"]]),
    Entry(
        f"{T}inuit",
        [["Inuit", "en"], ["イヌイット", "ja"]],
        [["Inuk", "en"]],
        [["Innuit", ""]],
        [f"{T}arctic"],
        ["http://other.example/1"],
        "A people",
    ),
    Entry(f"{T}old", [["Eskimo", "en"]], retired=True, replaced_by=f"{T}inuit"),
]
XML = """<?xml version="1.0"?><!DOCTYPE r:RDF [{}]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">
<s:Concept r:about="&t;1"><s:prefLabel>One</s:prefLabel></s:Concept></r:RDF>"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")

    def reading(content):
        (folder / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_vocabulary(folder / "file", folder, "urn:x:")

    return reading


def outline(reading):
    """Each concept's first label, with those of its broader concepts."""
    labels = {one.uri: one.preferred[0][0] for one in reading.entries}
    return [(labels[one.uri], *map(labels.get, one.broader)) for one in reading.entries if not one.retired]


@pytest.mark.parametrize("syntax", ["turtle", "xml", "pretty-xml", "nt", "json-ld"])
def test_skos_is_the_same_in_every_syntax(read, syntax):
    assert read(Graph().parse(data=TURTLE).serialize(format=syntax)).entries == CONCEPTS


def test_skos_as_it_is_saved_and_sent(read):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("a.ttl", TURTLE)
    saved = [
        TURTLE.encode("utf-8-sig"),
        TURTLE.encode("utf-16"),
        TURTLE.replace("\n", "\r\n"),
        zipped.getvalue(),
    ]
    for content in [*saved, gzip.compress(TURTLE.encode())]:
        assert read(content).entries == CONCEPTS
    assert read(TURTLE.replace("\n", "\r")).entries == CONCEPTS
    named = {"@id": T, "@graph": json.loads(Graph().parse(data=TURTLE).serialize(format="json-ld"))}
    assert read(json.dumps(named)).entries == CONCEPTS
    assert read(XML.format(f'<!ENTITY t "{T}">')).entries == [Entry(f"{T}1", [["One", ""]])]
    assert read(XML.format('<!ENTITY t "#">')).entries[0].uri == "urn:x:1"


def test_a_real_thesaurus_is_the_same_in_two_syntaxes(read):
    turtle, xml = (
        read(shared_data(f"vocabularies/yso-archaeology.{end}").read_bytes()) for end in ("ttl", "rdf")
    )
    assert len(turtle.entries) == 130
    assert {(one.uri, str(one.preferred)) for one in turtle.entries} == {
        (one.uri, str(one.preferred)) for one in xml.entries
    }
    with pytest.raises(Refused, match="glossary of contentious terms"):
        read(shared_data("vocabularies/words-matter.ttl").read_bytes())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (XML.format('<!ENTITY a "x"><!ENTITY t "&a;&a;">'), "entity “t”"),
        (XML.format('<!ENTITY t SYSTEM "beside.txt">'), "entity “t”"),
        (XML.format('<!ENTITY t "#">')[:-9], "Line 3 cannot be read as RDF/XML"),
        ('{"@context": "beside.json", "@id": "a"}', "not fetched"),
        ('{"@graph": [{"@context": [{}, ["beside.json"]]}]}', "not fetched"),
        ('{"@context": {"@import": "beside.json"}}', "not fetched"),
        ('{\n"a": 1,,}', "Line 2 cannot be read as JSON-LD"),
        (TURTLE.replace(":arctic a", "x:arctic a"), "Line 5 cannot be read as Turtle"),
        (TURTLE[:-3], "cannot be read as Turtle"),
        (TURTLE.replace("イヌイット", "é").encode("cp1252"), "Line 6 is not UTF-8"),
        ("<https://a.example/1> <https://a.example/2> 'x' .", "no SKOS concept|No column"),
        ("<!DOCTYPE html><html></html>", "web page"),
        ("", "empty"),
        ('```json\n{\n"@id": "a"\n}\n```', "neither SKOS"),
        ("id,label\n", "no terms"),
        ("colour,weight\nred,1\n", "No column holds the terms.*colour, weight"),
        ("id,label\n1,Paris\n2,Paris, Texas\n", "Line 3 has more cells"),
        ('id,label\n1,"Paris\n2,Rome\n', "line 2, a quotation mark"),
        ('id,label,note\n1,"Paris,a\n2,Rome,b\n3,"Oslo",c\n', "line 2, a quotation mark"),
        (gzip.compress(TURTLE.encode())[:-20], "damaged"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("skos:prefLabel@fr", ("preferred", "fr")),
        ("label_nl", ("preferred", "nl")),
        ("Term (German)", ("preferred", "de")),
        ("Français", ("preferred", "fr")),
        ("PREFLABEL", ("preferred", "")),
        ("altLabels@en-GB", ("alternative", "en-gb")),
        ("Synonym 2", ("alternative", "")),
        ("Used For", ("alternative", "")),
        ("Term ID", ("id", "")),
        ("broader_uri", ("broader", "")),
        ("Parent ID", ("broader", "")),
        ("AAT ID", ("links", "")),
        ("Terme non préféré", ("alternative", "")),
        ("Term not wanted", ("", "")),
        ("name_alt", ("alternative", "")),
        ("Term no.", ("id", "")),
        ("term_no", ("preferred", "no")),
        ("Term Name", ("preferred", "")),
        ("Former names", ("alternative", "")),
        ("Parent culture", ("broader", "")),
        ("Term type", ("", "")),
        ("Age", ("", "")),
        ("Date added", ("", "")),
    ],
)
def test_columns_by_their_ordinary_names(name, column):
    assert column_named(name) == column


ROWS = [
    ["ID", "Term", "Term (es)", "Used for", "Broader term", "GeoNames"],
    ["1", "Spain", "España", "", "", "2510769"],
    ["2", "Córdoba", "", "Cordova; Qurṭuba, the old".replace("ṭ", "t"), "1", ""],
    ["3", "Córdoba", "", "", "argentina", ""],
    ["4", "Argentina", "", "", "", ""],
]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def test_a_table_however_it_is_saved(read):
    clean = read(as_csv(ROWS))
    assert clean.entries[:2] == [
        Entry("urn:x:1", [["España", "es"], ["Spain", ""]], links=["https://sws.geonames.org/2510769/"]),
        Entry("urn:x:2", [["Córdoba", ""]], [["Cordova", ""], ["Qurtuba, the old", ""]], broader=["urn:x:1"]),
    ]
    assert clean.entries[2].broader == ["urn:x:4"] and clean.warnings == []
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["Our places"], [], *ROWS]:
        sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(workbook := io.BytesIO())
    for content in [
        workbook.getvalue(),
        as_csv(ROWS, delimiter=";").encode("cp1252"),
        as_csv(ROWS, delimiter="\t").encode("utf-16"),
        "sep=|\n" + as_csv(ROWS, delimiter="|"),
        as_csv([["Our places", ""], [], *ROWS, [""] * 6, *ROWS]).encode("utf-8-sig"),
    ]:
        assert read(content).entries == clean.entries


def test_the_shapes_of_a_table(read):
    listed = read("Córdoba, Spain\nLima\n")
    assert outline(listed) == [("Córdoba, Spain",), ("Lima",)] and "without a header" in listed.warnings[0]
    assert outline(read("Culture\nMaya\nMaya\n")) == [("Maya",)]
    assert outline(read("Place,Country\nCórdoba,Spain\nCórdoba,Argentina\n")) == [
        ("Córdoba", "Spain"),
        ("Córdoba", "Argentina"),
    ]
    assert outline(read("Level 1,Level 2,Level 3\nAsia,Japan,Kyoto\n,,Nara\n,Korea,\n")) == [
        ("Asia",),
        ("Japan", "Asia"),
        ("Kyoto", "Japan"),
        ("Nara", "Japan"),
        ("Korea", "Asia"),
    ]
    assert outline(read("id,label,parent\n1,Asia,NaN\n2,Japan,1.0\n")) == [("Asia",), ("Japan", "Asia")]
    (inuit,) = read("Term,USE\nEskimo,Inuit\nInuit,\n").entries
    assert inuit.alternative == [["Eskimo", ""]]
    (bowl,) = read(f"uri,label,language\n{T}1,bowl,en\n{T}1,kom,Dutch\n{T}1,basin,en\n").entries
    assert bowl == Entry(f"{T}1", [["bowl", "en"], ["kom", "nl"]], [["basin", "en"]])
    assert (
        read('label,note\nbowl,"Round, open.\nSee cup, too."\n').entries[0].note
        == "Round, open.\nSee cup, too."
    )


def test_towns_of_one_name_and_country_are_told_apart_by_their_province(read):
    table = "City,Province,Country\nLa Paz,Córdoba,Argentina\nLa Paz,Mendoza,Argentina\nCórdoba,,Spain\n"
    first, second, town, *_ = (reading := read(table)).entries
    assert outline(reading)[:2] == [("La Paz", "Argentina", "Córdoba"), ("La Paz", "Argentina", "Mendoza")]
    assert first.uri != second.uri and town.uri not in first.broader


def test_commas_part_synonyms_only_where_they_can_mean_nothing_else(read):
    def synonyms(rows):
        entries = read(f"Term;Synonyms;Broader\n{rows}").entries
        return [[text for text, _ in one.alternative] for one in entries if one.alternative]

    rows = "Inuit;Eskimo, Esquimaux;\nAlbrecht Dürer;Dürer, A.;\nCórdoba;Cordova, Spain;Spain\n"
    assert synonyms(rows) == [["Eskimo", "Esquimaux"], ["Dürer, A."], ["Cordova, Spain"]]
    for other in ("Sami;Lapp|Saami;", "bowls, tea;;"):
        assert synonyms(rows + other)[0] == ["Eskimo, Esquimaux"]


def test_what_is_amiss_in_a_table_is_said(read):
    reading = read("id,label,broader,colour\n1,A,,\n2,A,,\n3,B,A,\n4,,,red\n5,C,99,\n")
    assert outline(reading) == [("A",), ("A",), ("B",), ("C",)]
    assert [one.rpartition(": ")[2] for one in reading.warnings] == [
        "colour",
        "#5",
        "B (#4) → A",
        "C (#6) → 99",
    ]


@settings(max_examples=60)
@given(
    st.sampled_from(["", "id,label,broader,use\n", TURTLE, "{", "<?xml"]),
    st.text('ab1,;"\n<>@.\0é', max_size=40),
)
def test_any_text_is_read_or_refused(read, opening, rest):
    try:
        uris = [one.uri for one in read(opening + rest).entries]
    except Refused:
        return
    assert len(set(uris)) == len(uris) > 0 and "\0" not in "".join(uris)
