import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.terms.makers import Attribution, identify, parse_makers
from curatorium.terms.makers.vocabulary import QUALIFIERS
from tests.support.needs import shared_data


def only(text):
    (maker,) = parse_makers(text)
    return maker


@pytest.mark.parametrize(
    ("text", "name", "qualifier", "attribution"),
    [
        ("Peter Paul Rubens", "Peter Paul Rubens", "", "own"),
        ("Workshop of Rubens", "Rubens", "Workshop of", "workshop"),
        ("Rubens (workshop of)", "Rubens", "workshop of", "workshop"),
        ("Rubens, Peter Paul, circle of", "Rubens, Peter Paul", "circle of", "circle"),
        ("Attributed to Bihzad", "Bihzad", "Attributed to", "doubted"),
        ("Bihzad (?)", "Bihzad", "?", "doubted"),
        ("Attributed to the workshop of Giotto", "Giotto", "Attributed to workshop of", "workshop"),
        ("Formerly attributed to Goya", "Goya", "Formerly attributed to", "rejected"),
        ("In the style of Ni Zan", "Ni Zan", "In the style of", "style"),
        ("Miniature in the style of Hilliard", "Hilliard", "in the style of", "style"),
        ("After a design by Raphael", "Raphael", "After", "after"),
        ("Marquetry panel after a design by Oudry", "Oudry", "after", "after"),
        ("Designed and possibly engraved by Callot", "Callot", "possibly", "doubted"),
        ("Hokusai School", "Hokusai", "School", "follower"),
        ("Atelier d'Ingres", "Ingres", "Atelier d'", "workshop"),
        ("Werkstatt des Lucas Cranach", "Lucas Cranach", "Werkstatt des", "workshop"),
        ("伝狩野永徳", "狩野永徳", "伝", "doubted"),
        ("Commissioned by Shah Jahan", "Shah Jahan", "Commissioned by", "bystander"),
        ("Fitz Henry Lane (formerly Fitz Hugh Lane)", "Fitz Henry Lane", "", "own"),
        ("Master of the Legend of Saint Lucy", "Master of the Legend of Saint Lucy", "", "own"),
        ("Tiffany & Co.", "Tiffany & Co.", "", "own"),
        ("Pat Burns/The New York Times", "Pat Burns", "", "own"),
        ("NA", "NA", "", "own"),
        ("None", "None", "", "own"),
    ],
)
def test_a_name_is_told_from_its_qualifier(text, name, qualifier, attribution):
    maker = only(text)
    assert (maker.name, maker.qualifier, maker.attribution, maker.unknown) == (
        name,
        qualifier,
        attribution,
        False,
    )


@pytest.mark.parametrize(
    ("text", "born", "died"),
    [
        ("Claude Monet (French, Paris 1840–1926 Giverny)", 1840, 1926),
        ("Monet, Claude, 1840-1926", 1840, 1926),
        ("El Anatsui (born 1944)", 1944, None),
        ("Raphael (1483–20)", None, None),
        ("Georges Seurat (1859–91)", 1859, 1891),
        ("Exekias (active ca. 550–525 BC)", None, None),
        ("Phidias (ca. 480–430 BC)", -480, -430),
        ("بهزاد (١٤٥٠–١٥٣٥)", 1450, 1535),
        ("Master of 1518", None, None),
    ],
)
def test_life_dates(text, born, died):
    assert (only(text).born, only(text).died) == (born, died)


@pytest.mark.parametrize(
    ("text", "generation"),
    [
        ("Lucas Cranach the Elder", 1),
        ("Cranach, Lucas, d. J.", 2),
        ("Jean I Pénicaud", 1),
        ("Jacques de Gheyn III", 3),
        ("Robert Havell, Jr.", 2),
        ("二代歌川広重", 2),
        ("I. M. Pei", None),
        ("Smith, D. J.", None),
        ("John Elder", None),
    ],
)
def test_generations(text, generation):
    assert only(text).generation == generation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Charles and Ray Eames", [("Charles Eames", "own"), ("Ray Eames", "own")]),
        ("Claude Monet, Edgar Degas", [("Claude Monet", "own"), ("Edgar Degas", "own")]),
        ("Rubens and workshop", [("Rubens", "own"), ("Rubens", "workshop")]),
        ("Marcantonio Raimondi after Raphael", [("Marcantonio Raimondi", "own"), ("Raphael", "after")]),
        ("William Hogarth, engraved by Thomas Cook", [("William Hogarth", "own"), ("Thomas Cook", "own")]),
        ("Goya; Duchess of Alba (sitter)", [("Goya", "own"), ("Duchess of Alba", "bystander")]),
        ("Jan Steen and a collaborator", [("Jan Steen", "own")]),
        ("Frederick Ponsonby, 3rd Earl of Bessborough", [("Frederick Ponsonby", "own")]),
    ],
)
def test_several_makers(text, expected):
    assert [(maker.name, maker.attribution) for maker in parse_makers(text)] == expected


def test_roles_and_alternatives():
    makers = parse_makers("Designer: Hokusai | Nishimuraya Yohachi (publisher) or Tsutaya Jūzaburō")
    assert [(maker.role, maker.alternative) for maker in makers] == [
        ("Designer", False),
        ("publisher", False),
        ("", True),
    ]


@pytest.mark.parametrize(
    ("text", "description"),
    [
        *[(form, "") for form in ("Unknown", "Anon.", "Unidentified artist", "Okänd", "Auteur inconnu")],
        *[
            (form, "")
            for form in ("Неизвестный художник", "佚名", "作者不詳", "فنان مجهول", "작자 미상", "अज्ञात")
        ],
        ("Anonymous (French?)", "French"),
        ("British School 17th or 18th century", "British"),
        ("Cupisnique artist(s)", "Cupisnique"),
        ("unknown English, Staffordshire or Leeds", "English Staffordshire Leeds"),
    ],
)
def test_unknown_makers(text, description):
    maker = only(text)
    assert (maker.unknown, maker.name, maker.description) == (True, "", description)


@pytest.mark.parametrize("text", ["Berlin Painter", "The Kota Master", "Master E.S."])
def test_an_anonymous_master_is_somebody(text):
    assert (only(text).name, only(text).unknown) == (text, False)


def test_museums_ways_of_saying_unknown():
    with shared_data("terms/unknown_makers.csv").open(encoding="utf-8") as table:
        said = [row["value"] for row in csv.DictReader(table)]
    said = [text for text in said if text.lower().startswith(("unknown", "anonym", "unidentified", "okänd"))]
    assert len(said) > 100
    assert [text for text in said if not parse_makers(text)[0].unknown] == []


PIECES = """and or , ; / & ( ) ? : by after of the Workshop Attributed to called
Master I II Jr. d. J. 1500 1650-90 c. born active unknown French School artist Al van Jan Steen J.
北斎 伝 派 ・ Моне sitter formerly made Earl - ' ."""
TEXTS = st.text(max_size=60) | st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join)


@settings(max_examples=400)
@given(TEXTS, TEXTS)
def test_any_two_texts_can_be_read_and_compared(one, other):
    makers = parse_makers(one) + parse_makers(other)
    assert all(bool(maker.name) != maker.unknown for maker in makers)
    assert all(isinstance(maker.attribution, Attribution) for maker in makers)
    assert all(identify(maker, makers[0]) for maker in makers)


@pytest.mark.parametrize("piece", ["(", "a ", "Jan ", "after ", "I ", "1", "by and ", "(or a ", "北", ", "])
def test_a_megabyte_of_one_piece_is_read_only_in_part(piece):
    assert sum(len(maker.name) for maker in parse_makers(piece * 1_000_000)) <= 4000


def test_every_qualifier_is_read_whole_before_a_name():
    for qualifier, attribution in QUALIFIERS.items():
        for written in (qualifier, qualifier.capitalize()):
            read = [(one.name, one.attribution) for one in parse_makers(f"{written} Rembrandt")]
            assert read == [("Rembrandt", attribution)], written
