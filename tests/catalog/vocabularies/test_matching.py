import pytest

from curatorium.catalog.models import Claim, Object
from curatorium.catalog.vocabularies.authorities import authority_link
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.suggestions import suggest
from curatorium.core.errors import Refused
from tests.support.making import command, make_collection
from tests.support.vocabularies import BASE, add_vocabulary, concept

pytestmark = pytest.mark.django_db
PLACES = [
    concept("es", "Spain", es="España"),
    concept("andalusia", "Andalusia", broader="es"),
    concept("ar", "Argentina"),
    concept("cordoba-es", "Córdoba", "Qurtuba", broader="andalusia", ja="コルドバ"),
    concept("cordoba-ar", "Córdoba", broader="ar"),
    concept("paris", "Paris (France)"),
    concept("fe", "Santa Fe (New Mexico)"),
    concept("kyoto", "Kyoto"),
    concept("zambia", "Zambia"),
    concept("australia", "Australia"),
    concept("or", "Côte-d'Or"),
    concept("site", "Hacilar II"),
    concept("ba", "Buenos Aires", broader="ar"),
    concept("hulst", "Hulsten"),
    concept("holst", "Holsten"),
]


def clear(field, *texts, **options):
    found = match(field, texts, **options)
    return {text: one.concept and one.concept.uri.removeprefix(BASE) for text, one in found.items()}


def test_a_match_is_clear_only_where_one_concept_accounts_for_the_whole_value():
    add_vocabulary("origin", *PLACES)
    expected = {
        "Córdoba": None,
        "Cordoba, Spain": "cordoba-es",
        "CORDOBA (Argentina)": "cordoba-ar",
        "España; Andalusia; Córdoba": "cordoba-es",
        "Córdoba, Espagne": "cordoba-es",
        "Cordova, Spain": "cordoba-es",
        "Córdoba, Argentnia": "cordoba-ar",
        "Córdoba, Punilla, Argentina": "cordoba-ar",
        "Cordoba Spain": "cordoba-es",
        "Córdoba, Mexico": None,
        "Córdoba, Andalusia, Argentina": None,
        "Montilla, Córdoba, Spain": None,
        "Seville, Spain": None,
        "qurtuba": "cordoba-es",
        "コルドバ": "cordoba-es",
        "Paris": "paris",
        "Paris, France": "paris",
        "Paris, Texas": None,
        "Kyoto, Japan": "kyoto",
        "Buenos Aries": "ba",
        "BuenosAires": "ba",
        "Santa Fe, Mexico": None,
        "Santa Fe, USA": "fe",
        "Gambia": None,
        "Sambia": "zambia",
        "Northern Spain": None,
        "Córdoba, probably Spain": None,
        "Austria": None,
        "Hacilar III": None,
        "Halsten": None,
        "Spain (?)": None,
        "probably Spain": None,
        "Spain or Argentina": None,
        "Spain; Argentina": None,
        "Côte-d'Or": "or",
        "": None,
        "\0?": None,
    }
    assert clear("origin", *expected) == expected
    found = match("origin", ["Córdoba", "probably Spain", "Cordoba, Argentina"])
    assert [one.broader for one in found["Córdoba"].candidates] == ["Andalusia, Spain", "Argentina"]
    assert found["probably Spain"].candidates[0].concept.label == "Spain"
    assert found["Cordoba, Argentina"].candidates[0].broader == "Argentina"


def test_each_kind_of_field_has_its_own_wordings():
    add_vocabulary("creator", concept("durer", "Dürer, Albrecht"))
    add_vocabulary("medium", concept("dye", "dyes"))
    greek = concept("greek", "Greek"), concept("attic", "Attic", broader="greek")
    add_vocabulary("culture", concept("edo", "Edo"), concept("italian", "Italian"), *greek)
    assert clear("creator", "Albrecht Durer", "Workshop of Albrecht Dürer") == {
        "Albrecht Durer": "durer",
        "Workshop of Albrecht Dürer": None,
    }
    assert clear("medium", "Dye") == {"Dye": "dye"}
    assert [*clear("culture", "Edo peoples", "Italian, Milan", "Greek, Attic").values()] == [
        "edo",
        "italian",
        "attic",
    ]


def test_a_culture_may_be_written_as_its_country_or_with_a_doubted_town():
    add_vocabulary(
        "culture", concept("it", "Italiaans", "Italian"), concept("fr", "French"), concept("bj", "Beninese")
    )
    expected = {
        "Italy": "it",
        "Benin": None,
        "Italian, probably Milan": "it",
        "probably Italian, Milan": None,
        "Italian, Milan (?)": None,
        "Italian, or French": None,
        "Italian, Paris": None,
    }
    assert clear("culture", *expected) == expected


def test_two_vocabularies_that_name_one_concept_are_no_rivals():
    add_vocabulary("origin", concept("a", "Lima"), concept("b", "Cusco"))
    add_vocabulary("origin", concept("c", "Lima", links=[f"{BASE}a"]), concept("d", "Cusco"), name="Other")
    assert clear("origin", "Lima", "Cusco") == {"Lima": "a", "Cusco": None}


def test_the_records_tell_namesakes_apart_only_if_all_agree_and_nothing_is_written():
    add_vocabulary("origin", *PLACES)
    rows = [("Córdoba", "Spanish"), ("Córdoba", "Argentine"), ("Cordoba", "Spanish"), ("Cordoba", "Spanish")]
    rows += [("CORDOBA", "Spanish"), ("CORDOBA", ""), ("córdoba", "possibly Spanish"), ("Atlantis", "")]
    make_collection(
        [{"id": at, "origin": row[0], "culture": row[1]} for at, row in enumerate(rows)], images=False
    )
    before = [*Claim.objects.values(), *Object.objects.values()]
    result = command("reconcile", "--collection", "Museum", "--field", "origin")
    assert [
        (one["value"], one["objects"], one["uri"], len(one["candidates"])) for one in result.json["matches"]
    ] == [
        ("CORDOBA", 2, None, 2),
        ("Cordoba", 2, f"{BASE}cordoba-es", 2),
        ("Córdoba", 2, None, 2),
        ("Atlantis", 1, None, 0),
        ("córdoba", 1, None, 2),
    ]
    assert result.status == 0 and [*Claim.objects.values(), *Object.objects.values()] == before
    assert (
        "has no vocabulary"
        in command("reconcile", "--collection", "Museum", "--field", "culture").json["error"]
    )


def test_prose_tells_namesakes_apart_only_by_where_the_object_was_made():
    add_vocabulary("origin", *PLACES)
    said = [
        ("Córdoba", "A jar. Made in Argentina.", "cordoba-ar"),
        ("Cordoba", "Made in Córdoba, Spain.", "cordoba-es"),
        ("CORDOBA", "Bought in Spain.", None),
        ("cordoba", "Made in Córdoba.", None),
        ("córdoba", "Possibly made in Spain.", None),
        ("CÓRDOBA", "Made in Spain.", None),
        ("CÓRDOBA", "A jar.", None),
    ]
    rows = [{"id": at, "origin": origin, "description": text} for at, (origin, text, _) in enumerate(said)]
    objects = make_collection(rows, images=False).holdings.all()
    expected = {origin: meant for origin, _, meant in said}
    assert clear("origin", *expected, objects=objects) == expected


def test_one_known_place_is_not_offered_for_another():
    add_vocabulary("origin", concept("ir", "Iran"), concept("town", "Tokyo"), concept("rival", "Togo"))
    found = match("origin", ["Iraq", "Milan, Italy", "Irann", "Tokio"])  # the last is a slip, with a rival
    assert [len(one.candidates) for one in found.values()] == [0, 0, 1, 2]


def test_suggestions_in_any_language_with_what_tells_namesakes_apart():
    vocabulary = add_vocabulary("origin", *PLACES)

    def hints(typed, **options):
        return [(one.concept.label, one.hint) for one in suggest([vocabulary], typed, **options)]

    assert hints("cord") == [("Córdoba", "Andalusia, Spain"), ("Córdoba", "Argentina")]
    assert hints("コル", language="es") == [("Córdoba", "コルドバ · Andalusia, España")]
    assert hints("Córdoba, arg") == [("Córdoba", "Argentina")]
    assert hints("aire") == [("Buenos Aires", "Argentina")]
    assert [label for label, _ in hints("a", most=3)] == ["Andalusia", "Argentina", "Australia"]
    assert hints("%") == hints(" ") == hints("\0") == []


def test_the_authority_box_takes_any_thesaurus_and_refuses_a_slip():
    add_vocabulary("origin", *PLACES)
    taken = {
        f"{BASE}es": f"{BASE}es",
        f"{BASE.replace('https', 'http')}es/": f"{BASE}es",
        "https://www.geonames.org/2519240/cordoba.html": "https://sws.geonames.org/2519240/",
        "geonames 2519240": "https://sws.geonames.org/2519240/",
        "aat 300010662": "http://vocab.getty.edu/aat/300010662",
        "https://hdl.handle.net/20.500.11840/termmaster1": "https://hdl.handle.net/20.500.11840/termmaster1",
    }
    assert {text: authority_link(text, "origin") for text in taken} == taken
    for slip in [
        "aat 1",
        "ulan 300010662",
        "http://vocab.getty.edu/aat/1",
        "Q0",
        f"{BASE}ess",
        "https://a.example/",
        "urn:x:1",
    ]:
        with pytest.raises(Refused):
            authority_link(slip, "origin")
