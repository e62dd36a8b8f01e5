"""The migration that mends stored pairs, on rows as the first release left them."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from curatorium.catalog.models import Object
from curatorium.catalog.vqa import buckets
from curatorium.catalog.vqa.models import Pair, Repeat
from curatorium.catalog.vqa.wording import Wording
from curatorium.imports.models import Import
from curatorium.review.workbench import decisions
from curatorium.review.workbench.models import PairDecision
from tests.support.pairs import CITY, correct_origin, import_pairs, make_pairs, pair_in, record, statuses

pytestmark = pytest.mark.django_db


def test_countries_undone_additions_bare_names_and_repeats_are_mended(curator):
    make_pairs([*map(record, CITY), record("sw", "Nini?", "Hekalu", image="Q1_金閣寺.jpg")])
    import_pairs([record()])
    addition = decisions.Addition("fa", "open", Wording("کجا؟", "کیوتو"))
    added = decisions.add(curator, pair_in("en"), "add", addition)
    correct_origin(curator, "Peru")
    obj, image = Object.objects.get(), pair_in("sw").image
    PairDecision.objects.create(
        pair=added.pair, user=curator, action="undo", undoes=added, request_key="undo"
    )
    pairs = list(Pair.objects.select_related("bucket").order_by("pk"))
    pairs[-1].status = "rejected"
    with buckets.recounting(obj.collection_id, [obj.pk]):
        buckets.move(pairs, "Japan")
    Pair.objects.filter(language="sw").update(image=None)
    Repeat.objects.all().delete()
    Import.objects.update(format="questions and answers")  # plain text then, and a message now

    apps = MigrationLoader(connection).project_state(("workbench", "0003_mend_pairs")).apps
    mend = import_module("curatorium.review.workbench.migrations.0003_mend_pairs").mend
    mend(apps, SimpleNamespace(connection=connection))

    assert statuses() == dict.fromkeys(("en", "ar", "ja", "he", "sw"), "unreviewed")
    assert set(Pair.objects.values_list("bucket__country", "image")) == {("Peru", image.pk)}
    assert Repeat.objects.get(added_by=None).source == Import.objects.latest("pk").source
    assert decisions.add(curator, pair_in("en"), "again", addition).pair.status == "accepted"
