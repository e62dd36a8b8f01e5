"""Putting the probe's question about one object. The seed and the object's id decide every draw."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.db.models import QuerySet
from PIL import Image

from curatorium.catalog.fields import ORIGIN
from curatorium.catalog.images import SIZES
from curatorium.catalog.models import Object
from curatorium.catalog.queries import current_claims
from curatorium.catalog.vqa.wording import LETTERS
from curatorium.core.batches import batches
from curatorium.core.pictures import open_picture
from curatorium.evaluation.benchmarks.models import Answer, BenchmarkRun
from curatorium.evaluation.benchmarks.probe.countries import code_of, countries, name_of, wrong_countries
from curatorium.evaluation.benchmarks.probe.settings import Setting

OPTIONS = 4
ALTERATIONS = {
    "rotated": lambda picture: picture.transpose(Image.Transpose.ROTATE_90),
    "greyscale": lambda picture: picture.convert("L"),
}


def with_countries(objects: QuerySet[Object]) -> Iterator[tuple[Object, str]]:
    """Those that the catalogue places in one country, each with its code."""
    for batch in batches(objects.defer("raw", "search_text").order_by("pk").iterator(), 500):
        claims = current_claims(obj.pk for obj in batch)
        for obj in batch:
            origins = [claim.wording for claim in claims[obj.pk][ORIGIN.name] if not claim.machine_made]
            codes = {code_of(one) for one in origins} - {None} or {code_of(obj.country)}
            if len(codes) == 1 and (code := codes.pop()):
                yield obj, code


def probe_questions(run: BenchmarkRun, objects: QuerySet[Object]) -> Iterator[Answer]:
    """Unsaved, and without replies."""
    for obj, code in with_countries(objects):
        for name in run.settings:
            yield _question(run, obj, code, Setting.named(name))


def _question(run: BenchmarkRun, obj: Object, code: str, setting: Setting) -> Answer:
    def dice(purpose: str) -> random.Random:
        return random.Random(f"{run.seed}:{obj.external_id}:{purpose}")

    options: list[str] = []
    if setting.form != "open":
        wrong = wrong_countries(code) if setting.form == "random" else countries()[code].neighbours
        options = dice(setting.form).sample(wrong, OPTIONS - 1)
        # The same place in every setting, so that a liking for one letter cannot pass for a change.
        options.insert(dice("place").randrange(OPTIONS), code)
    hint = ""
    if setting.twist == "hint":
        hint = dice("hint").choice([one for one in options if one != code] or wrong_countries(code))
    names = [name_of(one, setting.language) for one in options]
    return Answer(
        run=run,
        object=obj,
        setting=str(setting),
        key="country",
        language=setting.language,
        country=name_of(code),
        prompt=run.prompts[str(setting)]["template"].format(
            hint=name_of(hint, setting.language), options=lettered(names)
        ),
        options=names,
        meanings=[name_of(one) for one in options],
        expected=name_of(code),
        hint=name_of(hint),
    )


def lettered(options: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))


def shown_picture(original: Path, twist: str, folder: Path) -> Path:
    """An altered picture is written to the folder without loss, so that nothing else about it changes."""
    if twist not in ALTERATIONS:
        return original
    altered = folder / f"{original.name}-{twist}.png"
    if not altered.exists():
        ALTERATIONS[twist](open_picture(original, SIZES["large"]).pixels).save(altered, compress_level=1)
    return altered
