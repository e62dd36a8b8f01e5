"""The museums' layouts, on made-up records with the traps that their data is known for."""

import pytest

from tests.support.readings import facts, words, years

MET = {"objectID": 1, "accessionNumber": "1", "isPublicDomain": False, "artistDisplayName": "Ann Lee"}


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("Workshop of", ["Workshop of Ann Lee", "Lee & Co."]), ("Formerly attributed to", ["Lee & Co."])],
)
def test_the_mets_constituents(records, prefix, expected):
    people = [("Ann Lee", "Artist"), ("Lee &amp; Co.", "Publisher"), ("A Queen", "Sitter")]
    constituents = [{"name": name, "role": role} for name, role in people]
    (record,) = records({**MET, "artistPrefix": prefix, "artistRole": "Artist", "constituents": constituents})
    assert words(record, "creator") == expected


@pytest.mark.parametrize(
    ("how", "city", "country", "expected"),
    [
        ("Probably made in", "Kashan", "Iran", ["Probably made in Kashan, Iran"]),
        ("Made in", "Lyon|Paris", "France", ["Lyon, France", "Paris, France"]),
        ("Made in", "Brussels", "France|Belgium", ["France", "Belgium", "Brussels"]),
    ],
)
def test_the_mets_places(records, how, city, country, expected):
    assert (
        words(records({**MET, "geographyType": how, "city": city, "country": country})[0], "origin")
        == expected
    )


@pytest.mark.parametrize(
    ("display", "titles", "expected"),
    [
        ("Attributed to Ann Lee\nDutch, 1600-1650", ["Ann Lee"], ["Attributed to Ann Lee"]),
        (
            "Designed by Ann Lee (American, 1867–1959)\nChicago, 1900-1950",
            ["Ann Lee"],
            ["Designed by Ann Lee"],
        ),
        ("Formerly attributed to Ann Lee (Dutch, 1600-1650)", ["Ann Lee"], []),
        ("Artist unknown\nFrench", [], ["Artist unknown"]),
        ("China, Qing dynasty (1644–1911)", [], []),
        ("Italy\n1500-1550", [], []),
    ],
)
def test_chicagos_display_text(records, display, titles, expected):
    row = {
        "id": 1,
        "api_model": "artworks",
        "artist_display": display,
        "artist_titles": titles,
        "image_id": "i",
    }
    (record,) = records({"data": row, "config": {"iiif_url": "https://images.test/2"}})
    assert words(record, "creator") == expected
    assert record.images[0].location == "https://images.test/2/i/full/843,/0/default.jpg"


def test_cleveland(records):
    creators = [
        {"description": "Ann Lee (Dutch, 1600-1650)", "role": "artist", "qualifier": {"name": "circle of"}},
        {"description": "Bea Fox (British)", "role": "printer", "qualifier": None},
    ]
    row = {"id": 1, "title": "The <em>Argo</em>", "creators": creators, "find_spot": "Thebes"}
    dates = {"creation_date": "c. 480 BC", "creation_date_earliest": 475, "creation_date_latest": 485}
    (record,) = records({"data": [row | dates]})
    assert facts(record) == ("The Argo", "circle of Ann Lee + Bea Fox", "c. 480 BC", "Thebes", "")
    assert (years(record), record.fields["origin"][0].role) == ((None, None), "Found")
    (record,) = records(
        'id,creation_date_earliest,creators\n1,,"Ann (Dutch, 1600-1650), artist; Bea (Dutch, b. 1601), donor"'
    )
    assert words(record, "creator") == ["Ann"]


def test_momas_newer_columns_and_its_json(records):
    (record,) = records(
        'ObjectID,Artist,ConstituentID,ArtistBio,ImageURL\n1,"Al Roe, Jr., Bea Fox","1, 2",,http://i.test/a'
    )
    assert (words(record, "creator"), len(record.images)) == (["Al Roe, Jr.", "Bea Fox"], 1)
    row = {
        "ObjectID": 1,
        "Artist": ["Knoll, NY", "Bea"],
        "ConstituentID": [1, 2],
        "ArtistBio": [],
        "BeginDate": [1900],
    }
    assert facts(records([row])[0]) == ("", "Knoll, NY + Bea", "", "", "")


def test_tates_roles(records):
    header = "id,accession_number,artist,artistRole,artistId,dateText,year\n"
    found = records(
        header + '1,A1,"Lee, Ann",after,3,c.1870-5,1870\n2,A2,"Lee, Ann",formerly attributed to,3,,1850\n'
    )
    assert [facts(record)[1:3] for record in found] == [("after Lee, Ann", "c.1870-5"), ("", "1850")]


def test_the_smithsonians_labels(records):
    def pairs(*texts):
        return [dict(zip(("label", "content"), text.split(": "), strict=True)) for text in texts]

    freetext = {
        "name": pairs(
            "Attributed to: Ann Lee, 3 Dec 1755 - 9 Jul 1828", "Sitter: A Queen", "Culture/People: Hopi"
        ),
        "place": pairs("Place depicted: Paris", "Place made: Arizona"),
        "date": pairs("Date: 1790", "Accession Date: 1950"),
        "identifier": pairs("Barcode: 9", "Accession Number: 007"),
    }
    content = {"descriptiveNonRepeating": {"record_ID": "x_1"}, "freetext": freetext}
    (record,) = records({"response": {"id": "edanmdm-x_1", "title": "Jar", "content": content}})
    assert facts(record) == ("Jar", "Attributed to Ann Lee", "1790", "Arizona", "Hopi")
    assert record.accession_number == "007"
