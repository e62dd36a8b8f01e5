"""Finding pairs by their words, and by who reviewed them."""

import random
import uuid
from importlib import import_module

import pytest
from django.apps import apps

from curatorium.catalog.models import Object
from curatorium.catalog.vqa import queries, search
from curatorium.catalog.vqa.models import Pair, PairWords
from curatorium.core.paging import ApiPages
from curatorium.review.decisions import Choice, Sheet, decide
from curatorium.review.models import Action
from curatorium.review.workbench import decisions, queue, selection
from curatorium.review.workbench.filters import Scope
from curatorium.review.workbench.undo import undo
from tests.support.pairs import CITY, annotator, import_pairs, make_pairs, pair_in, record, rule

pytestmark = [pytest.mark.django_db, pytest.mark.every_case]


def found(user, **chosen):
    scope = Scope.read(user, chosen)
    return sorted(pair.language for pair in selection.every(scope, scope.buckets))


def test_words_and_names_are_found_in_any_script_also_in_pairs_stored_before_the_index(curator):
    hindi = record("hi", "यह इमारत किस शहर में है?", "यह ओसाका में है।", label="स्वर्ण मंदिर")
    make_pairs([*map(record, CITY), hindi], images=False)
    everything = ["ar", "en", "he", "hi", "ja"]
    expected = {
        "ÓSAKA city": ["en"], "阪": ["ja"], "اوساكا": ["ar"], "ओसाका": ["hi"], "金閣寺": everything,
        "मंदिर osaka": ["en"], "q1": everything, "osaka 大阪": [], "jpg": [], '%" OR _\0': [],
    }  # fmt: skip
    assert {words: found(curator, q=words) for words in expected} == expected
    PairWords.objects.all().delete()
    import_module("curatorium.catalog.vqa.migrations.0007_pair_words").index_stored_pairs(apps, None)
    assert {words: found(curator, q=words) for words in expected} == expected
    assert found(annotator("ja"), q="金閣寺") == ["ja"]


def test_corrected_added_and_renamed_text_is_found_at_once(curator):
    make_pairs(images=False)
    correction = rule(curator, "en", answer="It stands in Kyoto.")
    assert (found(curator, q="kyoto"), found(curator, q="osaka")) == (["en"], [])
    undo(curator, correction)
    assert (found(curator, q="kyoto"), found(curator, q="osaka")) == ([], ["en"])
    french = decisions.Addition("fr", "open", decisions.Wording("Où est-il ?", "À Nara."))
    decisions.add(curator, pair_in("en"), "key", french)
    obj = Object.objects.get()
    decide(
        curator,
        uuid.uuid4().hex,
        [Sheet(obj.pk, obj.version, [Choice("title", Action.CORRECT, None, "Rokuon")])],
    )
    assert found(curator, q="rokuon nara") == ["fr"]


@pytest.mark.parametrize("few", [0, 1000])
def test_the_cursor_visits_just_the_matches_however_pairs_arrived(api, curator, monkeypatch, few):
    monkeypatch.setattr(ApiPages, "page_size", 2)
    monkeypatch.setattr(search, "MOST_MISSES", 3)
    monkeypatch.setattr(queries, "FEW_PAIRS", few)
    chance, words = random.Random(few), ["amber", "birch", "cedar", "delta"]
    for part in range(2):
        rows = [
            record(
                "en", f"What is {part}.{n}?", " ".join(chance.sample(words, 2)), id=f"Q{chance.randrange(12)}"
            )
            for n in range(30)
        ]
        import_pairs(rows)
    address, seen = "/api/v1/pairs/?q=cedar+birch", []
    while address:
        page = api(curator).get(address).json()
        seen, address = seen + [one["id"] for one in page["results"]], page["next"]
    wanted = Pair.objects.filter(answer__contains="cedar").filter(answer__contains="birch")
    assert len(seen) > 4 and seen == [pair.pk for pair in wanted.order_by("object", "pk")]
    counts = api(curator).get("/api/v1/pairs/counts/?q=cedar+birch")
    assert counts.json()["language"] == {"en": len(seen)} if few else counts.status_code == 400


def test_a_search_keeps_to_the_filters_and_leads_the_queue(client, curator):
    make_pairs(images=False)
    client.force_login(curator)
    assert "1 pair with" in client.get("/pairs/?q=osaka").text
    assert "No pair matches" in client.get("/pairs/?q=osaka&language=ja").text
    assert queue.reserve_next(Scope.read(curator, {"q": "大阪"})) == pair_in("ja")
    Object.objects.update(withheld=True)
    assert (found(annotator(), q="osaka"), found(curator, q="osaka")) == ([], ["en"])


def test_the_reviewer_filter_gives_away_no_pending_review(client, api, curator):
    ground, first, second = make_pairs(images=False), annotator(), annotator()
    rule(first, "ar", "accept")
    undo(first, rule(first, "he", "accept"))
    decisions.set_policy(None, ground, reviews=2)
    rule(first, "en", "accept")
    rule(first, "ja", "accept")
    name = first.username.upper()
    assert [found(one, reviewer=name) for one in (curator, first, second)] == [["ar"]] * 3
    assert api(curator).get(f"/api/v1/pairs/counts/?reviewer={name}").json()["language"] == {"ar": 1}
    rule(second, "en", "accept")
    rule(second, "ja", "reject", reason="language")
    assert [found(one, reviewer=name) for one in (curator, second)] == [["ar", "en", "ja"], ["ar", "en"]]
    assert (found(curator, reviewer=name, q="osaka"), found(curator, reviewer="nobody")) == (["en"], [])
    client.force_login(curator)
    assert "3 pairs" in client.get(f"/pairs/?reviewer={name}").text
