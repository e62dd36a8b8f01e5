"""No object and no photograph is in two splits, however collections grow and overlap."""

from collections import defaultdict

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curatorium.datasets.snapshots.queries import read_rows
from tests.support.making import command, picture, scratch, write_table
from tests.support.snapshots import frozen, ids_in

# Left alone, these would be spread evenly over the splits.
IDS = [name for split in ("train", "validation", "test") for name in ids_in(split, 3)]
COPIES = [((96, 72), 90), ((96, 72), 70), ((192, 144), 85)]
VIEWS = st.lists(
    st.tuples(st.integers(0, 7), st.integers(0, 2)), min_size=1, max_size=2, unique_by=lambda v: v[0]
)
IMPORTS = st.lists(
    st.dictionaries(st.sampled_from(IDS), VIEWS, min_size=2, max_size=4), min_size=2, max_size=3
)


def add(collection, objects):
    folder = scratch()
    for photo, copy in {view for views in objects.values() for view in views}:
        size, quality = COPIES[copy]
        picture(photo).resize(size).save(folder / f"{photo}-{copy}.jpg", quality=quality)
    rows = [
        {"id": name, "title": "Jar", "origin": "Peru", "image": "|".join(f"{a}-{b}.jpg" for a, b in views)}
        for name, views in objects.items()
    ]
    assert command("import", write_table(rows, folder), "--collection", collection).status == 0


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(imports=IMPORTS)
def test_no_object_or_duplicate_image_is_in_two_splits(db, imports):
    collections = {f"C{at}": objects for at, objects in enumerate(imports)}
    with transaction.atomic():
        for size, (name, objects) in enumerate(collections.items(), 1):
            add(name, objects)
            snapshot, splits = frozen("source", collections=list(collections)[:size]), defaultdict(set)
            for split in ("train", "validation", "test"):
                for row in read_rows(snapshot, split):
                    splits[row.collection, row.external_id].add(split)
                    for photo, _ in collections[row.collection][row.external_id]:
                        splits[photo].add(split)
            assert snapshot.summary["objects"] == sum(map(len, imports[:size]))
            assert all(len(found) == 1 for found in splits.values()), splits
        transaction.set_rollback(True)
