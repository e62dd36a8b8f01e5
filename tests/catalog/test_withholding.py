"""What withholds an object: a curator, a label, or a photograph that a withheld object shows."""

import importlib
import random
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from curatorium.catalog.actions import open_collections, release, withhold
from curatorium.catalog.models import Collection, Object, WithheldImage
from tests.support.making import command, picture, scratch, write_table
from tests.support.pairs import import_pairs, record, write_archive

pytestmark = pytest.mark.django_db
SACRED = "TK Secret / Sacred"


def bring(collection, external_id, *photographs, size=(96, 72), **columns):
    folder = scratch()
    for seed in photographs:
        picture(seed).resize(size).save(folder / f"{seed}.png")
    row = {"id": external_id, "title": "Mask", "image": "|".join(f"{seed}.png" for seed in photographs)}
    result = command("import", write_table([row | columns], folder), "--collection", collection)
    assert result.status == 0, result
    return result.json["import"]


def the(external_id):
    return Object.objects.get(external_id=external_id)


def withheld():
    return set(Object.objects.filter(withheld=True).values_list("external_id", flat=True))


def test_a_label_withholds_until_a_curator_says_otherwise(curator, engine):
    bring("A", "open", 1, tk_labels="TK Attribution")
    bring("A", "mask", 2, tk_labels=SACRED)
    assert withheld() == {"mask"} and SACRED in the("mask").withheld_reason
    assert command("propose", "--collection", "A", "--memory", "off").status == 0
    assert len({request.image for request in engine.requests}) == 1
    assert (
        command("export", "--collection", "A", "--format", "csv", "--out", scratch() / "a").json["rows"] == 1
    )
    bring("A", "mask", 2, tk_labels="TK Attribution")
    assert withheld() == {"mask"}

    bring("A", "mask", 2, tk_labels=SACRED)
    assert release(curator, the("mask")) == ""
    for spelling in (SACRED, "TK SS; TK Attribution"):
        bring("A", "mask", 2, tk_labels=spelling)
        assert withheld() == set()
    bring("A", "mask", 2, tk_labels="TK SS; TK Women Restricted")
    bring("A", "open", 1, rights="TK Seasonal")
    assert withheld() == {"mask", "open"}


def test_a_label_leaves_a_curators_reason(curator):
    bring("A", "mask", 1)
    withhold(curator, the("mask"), "The elders asked")
    bring("A", "mask", 1, tk_labels=SACRED)
    assert the("mask").withheld_reason == "The elders asked"


def test_withdrawing_removes_what_no_curator_withheld(curator):
    bring("B", "copy", 1)
    labelled, by_hand = bring("A", "mask", 1, tk_labels=SACRED), bring("A", "drum", 2, tk_labels=SACRED)
    later = bring("C", "later", 2)
    withhold(curator, the("drum"), "The elders asked")
    assert withheld() == {"mask", "copy", "drum", "later"}
    for one in (labelled, by_hand, later):
        assert command("withdraw", one).status == 0
    assert dict(Object.objects.values_list("external_id", "withheld")) == {"copy": False, "drum": True}


def test_a_photograph_is_withheld_wherever_it_is_or_arrives(curator):
    bring("A", "mask", 1, 2)
    bring("B", "before", 3, 2, size=(192, 144))
    bring("B", "other", 4)
    assert withhold(curator, the("mask"), "The elders asked") == 1
    bring("C", "after", 1, size=(144, 108))
    bring("B", "other", 4, 1)
    picture(1).save(file := scratch() / "1.png")
    archive = write_archive([("japan/Q1_金閣寺.jpg", file.read_bytes())])
    assert import_pairs([record()], "--images", archive).status == 0
    assert withheld() == {"mask", "before", "after", "other", "Q1"}
    assert "elders" not in the("before").withheld_reason

    bring("B", "other", 4)
    assert "“Mask” in “A”" in release(curator, the("after"))
    assert withheld() == {"mask", "before", "after", "Q1"}
    withhold(curator, the("before"), "On loan")
    assert release(curator, the("mask")).startswith("It stays withheld")
    assert withheld() == {"mask", "before"}
    release(curator, the("before"))
    assert withheld() == set() and not WithheldImage.objects.exists()


def test_a_photograph_stays_withheld_when_the_source_replaces_it(admin, curator):
    bring("A", "mask", 1, tk_labels=SACRED)
    bring("B", "copy", 1)
    bring("A", "mask", 2)
    open_collections(admin, curator, Collection.objects.filter(name="B"))
    assert release(curator, the("copy")).endswith("an object in a collection that is closed to you.")
    assert withheld() == {"mask", "copy"}
    assert (release(admin, the("copy")), withheld()) == ("", {"mask"})


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_withholds_just_what_it_should(curator, seed):
    chance, shows, own = random.Random(seed), {}, {}  # `own` has the photographs shown since it was withheld
    for _ in range(20):
        name, act = chance.choice("abcd"), chance.choice(["import", "import", "withhold", "release"])
        if act == "import" or name not in shows:
            shows[name] = chance.randrange(3)
            bring(name, name, shows[name])
        elif act == "withhold":
            withhold(curator, the(name), "Asked")
            own.setdefault(name, set())
        elif name in withheld():
            release(curator, the(name))
            own = {other: held - {shows[name]} for other, held in own.items() if other != name}
        own = {other: held | {shows[other]} for other, held in own.items()}
        assert withheld() == {one for one, shown in shows.items() if shown in set().union(*own.values())}


def test_the_migration_withholds_what_is_stored(curator):
    for at, name in enumerate(("labelled", "by hand", "open")):
        bring("A", name, at)
        bring("B", f"copy of {name}", at, size=(192, 144))
    Object.objects.filter(external_id="labelled").update(knowledge_labels=["TK SS"])
    Object.objects.filter(external_id="by hand").update(withheld=True, withheld_reason="Asked")
    migration = importlib.import_module("curatorium.catalog.migrations.0004_withhold_stored_objects")
    apps = MigrationLoader(connection).project_state(("catalog", "0004_withhold_stored_objects")).apps
    migration.withhold(apps, SimpleNamespace(connection=connection))
    assert withheld() == {"labelled", "by hand", "copy of labelled", "copy of by hand"}
    assert the("by hand").withheld_reason == "Asked"
    release(curator, the("labelled"))
    assert withheld() == {"by hand", "copy of by hand"}
