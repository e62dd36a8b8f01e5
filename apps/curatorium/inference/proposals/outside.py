"""Recording another system's proposals as a run."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from curatorium.catalog.images import sha256_of
from curatorium.catalog.models import Collection
from curatorium.core import bulk
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.translation import Message
from curatorium.inference.proposals.concepts import with_concepts
from curatorium.inference.proposals.exchange import Line, Said, read_lines
from curatorium.inference.proposals.models import VQA, Proposal, Run
from curatorium.inference.proposals.outside_pairs import PairFinder

LINES_AT_ONCE = 6000
Seen = defaultdict[str, dict[int, int]]  # the line that gave each proposal, by field, and object or pair


@dataclass
class Arrival:
    run: Run
    created: int = 0
    unchanged: int = 0
    rejected: list[str] = field(default_factory=list)


@transaction.atomic
def record_outside_run(
    path: Path, collection: Collection, name: str, by: User | None, encoding: str = ""
) -> Arrival:
    """The same file under the same name adds only what it could not before."""
    if by:
        by.require(Permission.IMPORT)
    name = name.strip()
    if not name or len(name) > 200 or not name.isprintable():
        raise Refused(Message("A run's name needs 1 to 200 printable characters."))
    if not path.is_file():
        raise Refused(Message("There is no file at %(path)s.", path=path))
    digest = sha256_of(path)
    run, is_new = collection.runs.get_or_create(name=name, defaults={"digest": digest, "started_by": by})
    if run.digest != digest:
        raise Refused(
            Message(
                "A run called “%(name)s” came from another file, and runs never change. Choose a new name.",
                name=name,
            )
        )
    arrival = Arrival(run)
    seen: Seen = defaultdict(dict)
    for lines in batches(read_lines(path, encoding), LINES_AT_ONCE):
        _record(arrival, with_concepts(lines), seen, is_new)
    bulk.analyse(Proposal, "run_id", "object_id")
    if not seen:
        first = arrival.rejected[0] if arrival.rejected else Message("It is empty.")
        raise Refused(
            Message(
                "%(file)s holds no proposal for an object of “%(collection)s”. %(first)s",
                file=path.name,
                collection=collection,
                first=first,
            )
        )
    return arrival


def _record(arrival: Arrival, lines: list[Line], seen: Seen, is_new: bool) -> None:
    run, run_id = arrival.run, arrival.run.pk
    named = run.collection.holdings.filter(external_id__in={line.external_id for line in lines})
    rows = list(named.values_list("external_id", "pk", "cover"))
    ids, covers = {name: pk for name, pk, _ in rows}, {pk: cover for _, pk, cover in rows}
    earlier = run.proposals.filter(object__in=[] if is_new else ids.values())
    recorded, fresh = set(earlier.values_list("object", "field", "pair")), []
    pairs = PairFinder({ids[line.external_id] for line in lines if line.asked and line.external_id in ids})
    for number, external_id, proposal, fault, asked, _ in lines:
        try:
            if proposal is None:
                raise Refused(fault)
            if (pk := ids.get(external_id)) is None:
                raise Refused(
                    Message("No object has the id “%(external_id)s”.", external_id=external_id[:200])
                )
            pair_id = None
            if asked:
                pair, question = pairs.find(pk, asked)
                proposal = proposal._replace(evidence=proposal.evidence | {"question": question})
                pair_id = pair.pk
            if asked and is_new and not seen:
                run.task = VQA
                run.save(update_fields=["task"])
            if bool(asked) != (run.task == VQA):
                raise Refused(
                    Message("A run answers pairs or proposes fields, and not both. Give each its own file.")
                )
            if (first := seen[proposal.field].setdefault(pair_id or pk, number)) != number:
                raise Refused(
                    Message("Line %(line)s already gave this pair's answer.", line=str(first))
                    if asked
                    else Message(
                        "Line %(line)s already gave this object's %(field)s.",
                        line=str(first),
                        field=proposal.field,
                    )
                )
        except Refused as refusal:
            arrival.rejected.append(
                Message("line %(number)s: %(refusal)s", number=str(number), refusal=refusal)
            )
            continue
        if (pk, proposal.field, pair_id) in recorded:
            arrival.unchanged += 1
        else:
            fresh.append((run_id, pk, None if asked else covers[pk], pair_id, *proposal))
    bulk.insert_values(Proposal, ["run", "object", "image", "pair", *Said._fields], fresh)
    arrival.created += len(fresh)
