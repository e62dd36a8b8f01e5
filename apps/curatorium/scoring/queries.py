from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from curatorium.catalog.fields import FIELDS, Field
from curatorium.proposals.models import Run
from curatorium.scoring.marking import marked_objects
from curatorium.scoring.metrics import Scores

UNPLACED = "No region recorded"


@dataclass(frozen=True)
class Report:
    run: Run
    fields: list[Field]
    overall: Scores
    regions: dict[str, Scores]

    def as_json(self) -> dict[str, Any]:
        names = [field.name for field in self.fields]
        return {
            "run": str(self.run.pk),
            "model": self.run.model_name,
            "memory": None if self.run.name else self.run.memory,  # another system's is not known
            **self.overall.as_json(names),
            "regions": {region: scores.as_json(names) for region, scores in self.regions.items()},
        }


def report_on(run: Run) -> Report:
    overall: Scores = Scores()
    regions: defaultdict[str, Scores] = defaultdict(Scores)
    for obj, marks in marked_objects(run):
        overall.add_object(marks)
        regions[obj.region or UNPLACED].add_object(marks)
    fields = [field for field in FIELDS.values() if field.standard or field.name in overall.outcomes]
    scored = sorted((name for name in regions if regions[name].objects), key=lambda n: (n == UNPLACED, n))
    return Report(run, fields, overall, {name: regions[name] for name in scored})
