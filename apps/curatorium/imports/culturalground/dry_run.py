"""What an import of pairs would do. Nothing is written."""

import sqlite3
from collections import Counter
from contextlib import closing

from curatorium.catalog.models import Collection
from curatorium.imports.culturalground import entities
from curatorium.imports.culturalground.batching import read_batches
from curatorium.imports.culturalground.plans import Plan
from curatorium.imports.culturalground.writing import known_pairs
from curatorium.imports.importing import problems_in
from curatorium.imports.models import Problem

MOST_PROBLEMS = 10_000


def rehearse_pairs(plan: Plan, collection: Collection | None) -> tuple[Counter[str], list[Problem]]:
    counts: Counter[str] = Counter()
    problems = [Problem(text="A dry run does not open the archives of images.")] if plan.archives else []
    # A nameless database spills to disk, so millions of pairs take no more memory than a few.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE seen (entity, digest, PRIMARY KEY (entity, digest)) WITHOUT ROWID")
        for batch in read_batches(plan, 0, plan.choice.limit):
            held = entities.find(collection.pk, {row.entity for row in batch.rows}) if collection else {}
            known = known_pairs(held, batch.rows)
            new = [
                (row.entity, row.digest)
                for row in batch.rows
                if row.entity not in held or (held[row.entity].pk, row.asked, row.digest) not in known
            ]
            created = max(seen.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", new).rowcount, 0)
            counts.update(created=created, unchanged=len(batch.rows) - created, rejected=len(batch.rejected))
            problems += problems_in(batch.rejected[: max(MOST_PROBLEMS - len(problems), 0)])
    return counts, problems
