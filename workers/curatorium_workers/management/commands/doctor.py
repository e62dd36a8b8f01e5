from contextlib import suppress
from dataclasses import asdict
from typing import Any

from curatorium.core.errors import Refused
from curatorium.site import commands
from curatorium.site.operations.checkups import examine
from curatorium.site.operations.checkups.site import CHECKUPS
from curatorium.site.operations.schema import migrate_if_needed


class Command(commands.Command):
    help = "Check the database, locale, broker, workers, storage, GPU and models, and say how to mend each."
    migrates = False  # a database that is down is one of its findings

    def run(self, **options: Any) -> commands.Outcome:
        from curatorium_workers.checkups import gpu, models  # slow to import

        with suppress(Refused, OSError):
            migrate_if_needed()
        findings = list(examine(CHECKUPS | {"gpu": gpu, "models": models}))
        lines = [
            f"{one.status:<8} {name:<9} {one.text}" + (f"\n{'':<19}{one.mend}" if one.mend else "")
            for name, one in findings
        ]
        is_well = all(one.status != "failed" for _, one in findings)
        data = {"ok": is_well, "checks": [{"check": name, **asdict(one)} for name, one in findings]}
        return commands.Outcome(data, "\n".join(lines), flawed=not is_well)
