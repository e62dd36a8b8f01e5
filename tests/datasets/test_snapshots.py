from curatorium.datasets.recipes import Recipe
from curatorium.datasets.snapshots.actions import freeze
from curatorium.datasets.snapshots.reading import read_rows
from tests.support.making import review


def test_a_snapshot_holds_what_people_vouched_for(run, curator):
    review(curator, run, "1990.1", origin=("correct", "Gwangju"), period="reject")
    (row,) = read_rows(freeze("v1", Recipe(["Museum"])))
    assert (row.external_id, row.field, row.answer, row.trust) == ("1990.1", "origin", "Gwangju", "person")
    assert row.rejected == ["Japan"]
    assert row.image_path.is_file()
