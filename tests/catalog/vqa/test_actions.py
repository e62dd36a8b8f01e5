from curatorium.catalog.models import Source
from curatorium.catalog.vqa.actions import add_pairs
from curatorium.catalog.vqa.facts import fact_changed
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Bucket, EntityCount, Pair
from curatorium.catalog.vqa.queries import Trust, pairs_of, worst_first


def made(museum):
    obj = museum.holdings.get(external_id="1990.1")
    fact = {"object": obj, "claim": obj.claims.get(field="origin"), "field": "origin", "property": "origin"}
    drafts = [
        Pair(**fact, language="en", question="Where was this made?", answer="Korea", stages=[{"stage": "a"}]),
        Pair(**fact, language="ja", question="Where was this made?", answer="韓国"),
    ]
    return obj, add_pairs(drafts, Source.objects.create(kind=Source.Kind.POLICY, name="A model"))


def test_made_pairs_are_checked_counted_and_added_once(museum):
    _, (english, japanese) = made(museum)
    assert made(museum)[1] == []
    assert worst_first(Bucket.objects.all(), None, 5) == [japanese, english]
    assert (japanese.flags, english.flags) == (Flag.WRONG_LANGUAGE, 0)
    assert list(EntityCount.objects.values_list("size", flat=True)) == [1]
    assert [trust for _, trust in pairs_of(museum.holdings.all())] == [Trust.UNCHECKED] * 2


def test_a_pair_is_flagged_only_once_its_own_claim_has_gone(museum):
    obj, (english, _) = made(museum)
    fact_changed(obj, ["origin"])
    assert Pair.objects.get(pk=english.pk).status == "unreviewed"
    obj.claims.filter(field="origin").update(current=False)
    fact_changed(obj, ["origin"])
    assert all(pair.flags & Flag.FACT_CHANGED for pair in Pair.objects.all())
    assert set(Bucket.objects.filter(size__gt=0).values_list("status", "size")) == {("flagged", 1)}
