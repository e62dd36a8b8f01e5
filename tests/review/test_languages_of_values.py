"""A field may hold a value in each language."""

import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.catalog.models import Object
from curatorium.catalog.value_languages import untouched_by
from curatorium.review.statements import Statement
from curatorium.review.undo import undo
from tests.support.making import command, make_collection, make_run, review
from tests.support.snapshots import files_in, ids_in, written

JAR = {"id": "1", "title_ja": "壺", "Title (French)": "Jarre", "title@en": "Jar"}


def held(field="title"):
    claims = Object.objects.get().claims.filter(field=field, current=True)
    return [(one.wording, one.language, one.confirmed) for one in claims]


@pytest.mark.parametrize(
    ("row", "field", "expected"),
    [
        (JAR, "title", {("壺", "ja"), ("Jarre", "fr"), ("Jar", "en")}),
        ({"Material": "Holz", "Material (Englisch)": "Wood"}, "medium", {("Holz", ""), ("Wood", "en")}),
        ({"culture_en": "Inuit", "culture_fr": "Inuit"}, "culture", {("Inuit", "")}),
        ({"artist_ja": "北斎", "artist_en": "Hokusai"}, "creator", {("北斎", "ja"), ("Hokusai", "en")}),
        ({"Artist": "北斎", "Artist (English)": "Hokusai"}, "creator", {("北斎", "")}),
        ({"title": "Jar", "title_id": "5", "title_no": "6"}, "title", {("Jar", "")}),
    ],
)
def test_a_column_gives_the_language_that_it_states(db, row, field, expected):
    make_collection([{"id": "1"} | row], images=False)
    assert {one[:2] for one in held(field)} == expected
    assert ";" not in Object.objects.get().creator


def test_accepting_replaces_one_language_and_vouches_for_no_other(curator):
    run = make_run(make_collection([JAR]), {"1": {"title": "Moon jar"}})
    before = held()
    saved = review(curator, run, "1", title="accept")
    assert held() == [("Moon jar", "", True) if one[1] == "en" else one for one in before]
    undo(curator, saved)
    assert held() == before


said = st.builds(
    Statement, st.sampled_from(["Jar", "Pot", "壺", "جرة"]), language=st.sampled_from(["", "en", "ja"])
)


@given(st.lists(said, max_size=5, unique=True), said)
def test_a_value_with_a_language_replaces_that_language_and_no_other(old, new):
    kept = untouched_by([new], old)
    if new.language:
        assert [one for one in kept if one.language] == [
            one for one in old if one.language not in ("", new.language)
        ]
    else:
        assert len({one.language for one in old if one not in kept} - {""}) <= 1


def test_scripts_tell_apart_what_the_source_did_not_label(curator):
    run = make_run(
        make_collection([{"id": "1", "作品名": "脇指", "Title": "Sword"}]), {"1": {"title": "Knife"}}
    )
    review(curator, run, "1", title=("correct", "Short sword"))
    assert {one[0] for one in held()} == {"脇指", "Short sword"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"language-title": "Deutsch"}, {"壺": "ja", "Jarre": "fr", "Jar": "en", "Pot": "de"}),
        ({"language-title": "FR"}, {"壺": "ja", "Pot": "fr", "Jar": "en"}),
        ({"language-title": "maori", "every-title": "on"}, {"Pot": "mi"}),
        ({"language-title": "Frnch"}, None),
    ],
)
def test_a_correction_on_the_desk_has_a_language(curator, client, typed, expected):
    item = make_run(make_collection([JAR]), {"1": {"title": "Vase"}}).items.get()
    client.force_login(curator)
    form = {
        "version": item.object.version,
        "request_key": "k",
        "action-title": "correct",
        "value-title": "Pot",
    }
    reply = client.post(f"/review/{item.pk}/", form | typed)
    if expected:
        assert {wording: language for wording, language, _ in held()} == expected
    else:
        assert reply.status_code == 400 and "“Frnch” is not a language" in reply.text
        assert 'value="Frnch"' in reply.text


def test_a_script_adds_a_language(curator, api):
    run = make_run(make_collection([JAR]), {"1": {"title": "Vase"}})
    item, decision = (
        run.items.get(),
        {"proposal": run.proposals.get().pk, "action": "accept", "language": "de"},
    )
    body = {"version": item.object.version, "request_key": "k", "decisions": [decision]}
    assert api(curator).post(f"/api/v1/review/{item.pk}/decide/", body).status_code == 201
    (found,) = api(curator).get("/api/v1/objects/").json()["results"]
    assert (found["fields"]["title"][3], found["languages"]["title"][3]) == ("Vase", "de")


def test_the_objects_page_sets_keeps_and_clears_a_language(curator, client):
    obj = make_collection([{"id": "1", "title_fr": "Jarre", "title_en": "Jar"}]).holdings.get()
    client.force_login(curator)
    form = {"wording": ["Grande jarre", "Jar", "kete"], "language": ["fr", "", "mi"], "version": obj.version}
    form |= {part: [""] * 3 for part in ("qualifier", "citation", "authority")}
    client.post(f"/objects/{obj.pk}/edit/title/", form | {"request_key": uuid.uuid4().hex})
    assert [one[:2] for one in held()] == [("Grande jarre", "fr"), ("Jar", ""), ("kete", "mi")]


def test_the_readers_language_comes_first_and_any_is_found_and_right(curator, client, engine):
    collection = make_collection([JAR | {"id": ids_in("train", 1)[0]}])
    obj = collection.holdings.get()
    client.force_login(curator)
    page = client.get(f"/objects/{obj.pk}/").text
    assert 'lang="en">Jar</h1>' in page and page.index(">Jar</span>") < page.index('lang="fr">Jarre</span>')
    assert all(client.get("/objects/", {"q": word}).context["total"] == 1 for word in ("壺", "jarre"))
    run = make_run(collection, {obj.external_id: {"title": "jarre"}})
    assert command("judge", "--run", run.pk).json["correct"] == 1
    taught = b"".join(
        files_in(written("llava", "--collection", "Museum", "--include-imported")).values()
    ).decode(errors="ignore")
    assert '"Jar"' in taught and "Jarre" not in taught
