"""The records that pairs give to the LLaVA export."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from curatorium.catalog.images import viewable
from curatorium.catalog.models import Image, Object
from curatorium.vqa.conversations import as_record
from curatorium.vqa.streaming import Trust, pairs_of


def copied(image: Image, folder: Path) -> str:
    name = f"images/{image.sha256}.jpg"
    if not (folder / name).exists():
        shutil.copyfile(viewable(image, "large"), folder / name)
    return name


def pair_records(
    objects: Sequence[Object], imported: bool, folder: Path, clean: Callable[[str], str]
) -> Iterator[tuple[Object, dict[str, Any]]]:
    for pair, trust in pairs_of(objects):
        if trust is Trust.REVIEWED or (imported and trust is Trust.SOURCE):
            record = as_record(pair, clean) | {"reviewed": trust is Trust.REVIEWED}
            if pair.image:
                record["image"] = copied(pair.image, folder)
            elif pair.image_name:
                # Where unpacking the country's archive into `images` puts it.
                record |= {"image": f"images/{pair.image_name.replace('../', '')}", "image_missing": True}
            yield pair.object, record
