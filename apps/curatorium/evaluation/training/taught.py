"""Tells scoring which objects a tuned model has learnt from."""

from collections.abc import Iterator, Sequence

from curatorium.catalog.models import Object
from curatorium.datasets.holdings import held_among
from curatorium.evaluation.scoring.exposure import TEACHERS
from curatorium.evaluation.training.models import Training


def taught(model: str, objects: Sequence[Object]) -> Iterator[Object]:
    """By its own training, or by that of its base, which may have been tuned here too."""
    # By the folder's last parts, which stay the same when a home is restored elsewhere.
    for training in Training.objects.only("engine").order_by("-pk"):
        if model.endswith("/".join(training.model_folder.parts[-3:])):
            yield from held_among(objects, training.held_path)
            model = training.engine.get("model", "")


TEACHERS.append(taught)
