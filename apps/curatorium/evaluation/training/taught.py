"""Which objects a tuned model has learnt from, for scoring and for withholding."""

from collections.abc import Iterator, Sequence

from curatorium.catalog.models import Object
from curatorium.core.errors import Refused
from curatorium.datasets.holdings import held_among, withheld_objects
from curatorium.evaluation.scoring.exposure import TEACHERS
from curatorium.evaluation.training.models import Training


def taught(model: str, objects: Sequence[Object]) -> Iterator[Object]:
    """By its own training, or by that of its base, which may have been tuned here too."""
    # By the folder's last parts, which stay the same when a home is restored elsewhere.
    for training in Training.objects.only("engine").order_by("-pk"):
        if model.endswith("/".join(training.model_folder.parts[-3:])):
            yield from held_among(objects, training.held_path)
            model = training.engine.get("model", "")


def check_usable(model: str) -> None:
    """It names no object, since whoever asked may not be allowed to see them."""
    if "/tuned-" in model and next(taught(model.rstrip("/"), withheld_objects()), None):
        raise Refused(
            "This model learned from an object that has since been withheld, and could repeat what it "
            "learned. Choose another model, train again, or release the object."
        )


TEACHERS.append(taught)
