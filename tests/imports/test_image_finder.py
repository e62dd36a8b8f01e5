import pytest

from curatorium.imports.image_finder import ImageFinder
from curatorium.imports.records import ImageRef, Record

FILES = ["1990.1.jpg", "1990.1_back.jpg", "1990.10.jpg", "1990.1.2.jpg", "T_12.tif", "scans/Du\u0308rer.JPG"]
FILES += ["bowl/front.jpg", "vase/front.jpg"]


@pytest.fixture
def find(tmp_path):
    root = tmp_path / "import"
    for name in [*FILES, "../secret.jpg"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    (root / "up").symlink_to(tmp_path)

    def find(*locations, number=""):
        record = Record("line 2", "x", images=list(map(ImageRef, locations)), accession_number=number)
        found, warnings = ImageFinder(root).find(record)
        return [path.relative_to(root).as_posix() for _, path in found], warnings

    return find


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("1990.1", FILES[:2]),
        ("1990.10", ["1990.10.jpg"]),
        ("t/12", ["T_12.tif"]),
        ("bowl", [FILES[6]]),
        ("link", []),
    ],
)
def test_images_match_by_accession_number(find, number, expected):
    assert find("https://museum.test/a.jpg", number=number) == (expected, [])


@pytest.mark.parametrize(
    "location", ["dürer.jpg", "C:\\Photos\\scans\\Dürer.jpg", "file:///x/scans/D%C3%BCrer.jpg"]
)
def test_a_path_from_another_computer_is_found(find, location):
    assert find(location) == ([FILES[5]], [])


def test_paths_never_reach_outside(find, tmp_path):
    found, warnings = find(
        "../secret.jpg", "..\\secret.jpg", str(tmp_path / "secret.jpg"), "link.jpg", "up/secret.jpg"
    )
    assert found == []
    assert ["outside the import’s folder" in warning for warning in warnings] == [True] * 5


def test_missing_and_ambiguous_images_are_reported(find):
    found, warnings = find("gone.jpg", "front.jpg", "cup/front.jpg", "a\0b", "1990.10.jpg")
    assert found == ["1990.10.jpg"]
    for warning, cause in zip(warnings, ["not found", "any of 2", "not found", "not a usable"], strict=True):
        assert cause in warning
