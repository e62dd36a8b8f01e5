"""Recording another system's proposals as a run."""

from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from curatorium.accounts.models import User
from curatorium.accounts.roles import May
from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Collection
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.proposals.exchange import Line, read_lines
from curatorium.proposals.models import Proposal, Run


@dataclass
class Arrival:
    run: Run
    created: int = 0
    unchanged: int = 0
    rejected: list[str] = field(default_factory=list)


@transaction.atomic
def record_outside_run(path: Path, collection: Collection, name: str, by: User | None) -> Arrival:
    """The same file under the same name adds only what it could not before."""
    if by:
        by.require(May.IMPORT)
    name = name.strip()
    if not name or len(name) > 200 or not name.isprintable():
        raise Refused("A run's name needs 1 to 200 printable characters.")
    if not path.is_file():
        raise Refused(f"There is no file at {path}.")
    digest = sha256_of(path)
    run, _ = collection.runs.get_or_create(name=name, defaults={"digest": digest, "started_by": by})
    if run.digest != digest:
        raise Refused(
            f"A run called “{name}” came from another file, and runs never change. Choose a new name."
        )
    arrival = Arrival(run)
    seen: dict[tuple[int, str], int] = {}
    for lines in batches(read_lines(path), 1000):
        _record(arrival, lines, seen)
    if not seen:
        first = arrival.rejected[0] if arrival.rejected else "It is empty."
        raise Refused(f"{path.name} holds no proposal for an object of “{collection}”. {first}")
    return arrival


def _record(arrival: Arrival, lines: list[Line], seen: dict[tuple[int, str], int]) -> None:
    run = arrival.run
    named = run.collection.holdings.filter(external_id__in={line.external_id for line in lines})
    ids = dict(named.values_list("external_id", "pk"))
    recorded = set(run.proposals.filter(object__in=ids.values()).values_list("object", "field"))
    fresh = []
    for line in lines:
        fault = line.fault
        if line.proposal and line.external_id not in ids:
            fault = f"No object has the id “{line.external_id[:200]}”."
        elif line.proposal:
            key = (ids[line.external_id], line.proposal.field)
            if seen.setdefault(key, line.number) != line.number:
                fault = f"Line {seen[key]} already gave this object's {line.proposal.field}."
            elif key in recorded:
                arrival.unchanged += 1
            else:
                line.proposal.run, line.proposal.object_id = run, key[0]
                fresh.append(line.proposal)
        if fault:
            arrival.rejected.append(f"line {line.number}: {fault}")
    arrival.created += len(Proposal.objects.bulk_create(fresh))
