"""Collections whose pictures resemble one another, as the fake embedder sees them."""

from itertools import count

from PIL import Image

from curatorium.catalog.models import Collection
from curatorium.catalog.splits import TEST_FROM, first_group
from curatorium.inference.proposals.models import Run
from tests.support.making import command, picture, scratch, write_table


def alike(kind, name):
    """Like every other picture of its kind, and a duplicate of none."""
    path = scratch() / "picture.png"
    Image.blend(picture(kind), picture(name), 0.17).save(path)
    return path


def outside_test(prefix):
    return next(name for n in count() if first_group(name := f"{prefix}-{n}") < TEST_FROM)


def in_test(prefix):
    return next(name for n in count() if first_group(name := f"{prefix}-{n}") >= TEST_FROM)


def collect(objects, name="Museum"):
    """`objects` maps an id to its kind of picture, or a file, and its values."""
    folder, rows = scratch(), []
    for at, (external_id, (kind, values)) in enumerate(objects.items()):
        source = alike(kind, external_id) if isinstance(kind, str) else kind
        (folder / f"{at}{source.suffix}").write_bytes(source.read_bytes())
        rows.append({"id": external_id, "image": f"{at}{source.suffix}", **values})
    result = command("import", write_table(rows, folder), "--collection", name)
    assert result.status == 0, result
    return Collection.objects.get(name=name)


def propose(*options, collection="Museum"):
    result = command("propose", "--collection", collection, *options)
    assert result.status == 0, result
    return Run.objects.get(pk=result.json["run"])


def proposal(run, external_id, field="origin"):
    return run.proposals.get(object__external_id=external_id, field=field)


def offered(run, external_id, field="origin"):
    one = proposal(run, external_id, field)
    return {one.value, one.best_guess, *one.alternatives} - {""}
