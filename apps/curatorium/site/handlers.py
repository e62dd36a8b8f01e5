"""The jobs that span apps: importing and withdrawing, which both reach the review queue."""

from functools import partial

from curatorium.core.jobs.kinds import handles
from curatorium.imports.importing import run_import
from curatorium.imports.withdrawal import run_withdrawal
from curatorium.review.offers import source_changed

handles("import")(partial(run_import, source_changed=source_changed))
handles("withdraw import")(partial(run_withdrawal, source_changed=source_changed))
