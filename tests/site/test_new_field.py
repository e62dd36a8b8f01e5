"""A field is added in catalog/fields.py alone. This adds one of each kind to a copy of the source."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.needs import ROOT

NEW_FIELDS = """
for name, kind in %r.items():
    prompt = Prompt(f"What is its {name}?", f"{name.title()}:")
    FIELDS[name] = Field(name, name.title(), FieldKind(kind), prompt, f"{name} as stated")
"""
# Its kind, the catalogue's value, the model's answer, and a reviewer's correction.
VALUES = {
    "motto": ("text", "Ever onward", "Ever onward", "Never backward"),
    "binder": ("name", "Roger Payne", "Payne, Roger", "Sarah Prideaux"),
    "wearers": ("culture", "Yoruba", "Yoruba", "Asante"),
    "findspot": ("place", "Peru", "Peru", "Chile"),
    "restored": ("date", "19th century", "19th century", "1902"),
    "glaze": ("term", "Celadon", "Celadon", "Tenmoku"),
}


@pytest.mark.any_database
def test_a_new_field_goes_from_import_to_score(installation):
    source = installation.folder / "source"
    shutil.copytree(ROOT / "apps", source / "apps")
    for name in ("templates", "static"):
        (source / name).symlink_to(ROOT / name)
    with (source / "apps/curatorium/catalog/fields.py").open("a", encoding="utf-8") as file:
        file.write(NEW_FIELDS % {name: kind for name, (kind, *_) in VALUES.items()})
    paths = os.pathsep.join(map(str, (source / "apps", ROOT / "workers", ROOT)))
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.new_field", json.dumps(VALUES)],
        env=installation.env | {"PYTHONPATH": paths, "DJANGO_SETTINGS_MODULE": "curatorium.site.settings"},
        cwd=installation.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    for name, (_, held, answer, corrected) in VALUES.items():
        assert seen["imported"][name] == [held]
        assert seen["served"][name] == [answer, "correct"]
        assert name.title() in seen["desk"]
        assert seen["exported"][name] == [corrected]
        assert [format for format, text in seen["exports"].items() if corrected not in text] == []
        assert seen["scores"][name] == [2, 0.5]
