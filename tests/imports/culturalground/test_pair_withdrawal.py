from itertools import permutations
from pathlib import Path

import pytest

from curatorium.catalog.models import Object
from curatorium.catalog.vqa.models import Pair, Repeat
from curatorium.imports.models import Import
from tests.support.making import command
from tests.support.pairs import assert_buckets_are_true, import_pairs, record, write_archive

pytestmark = pytest.mark.django_db


def imported(*languages):
    import_pairs(list(map(record, languages)))
    return Import.objects.latest("pk")


def languages():
    assert_buckets_are_true()
    return set(Pair.objects.values_list("language", flat=True))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_what_stays_is_what_the_other_imports_hold(order):
    held = [("en", "ar", "ja"), ("en", "ar"), ("en", "ja", "ja")]
    imports = [imported(*codes) for codes in held]
    for count, at in enumerate(order, 1):
        assert command("withdraw", imports[at].pk).status in (0, 1)
        assert languages() == {code for other in order[count:] for code in held[other]}
    assert not Object.objects.exists() and not Repeat.objects.exists()


def test_the_images_of_a_later_archive_stay():
    first = imported("en")
    command("import", write_archive(), "--collection", "Ground")
    command("withdraw", first.pk)
    assert not languages() and Object.objects.get().cover


@pytest.mark.parametrize("is_there", [True, False])
def test_an_import_that_kept_no_record_of_its_repeats_is_read_again_or_else_keeps_all(is_there):
    first, second = imported("en", "ar"), imported("en")
    Repeat.objects.update(added_by=None, pairs=None)
    if not is_there:
        Path(second.path).unlink()
    command("withdraw", first.pk)
    assert languages() == ({"en"} if is_there else {"en", "ar"})
    assert first.problems.filter(text__contains="no longer there").exists() != is_there
    command("withdraw", second.pk)
    assert not languages()
