from typing import Any

from django import template

from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job
from curatorium.core.jobs.queries import is_unattended
from curatorium.core.outages import disk_is_full

register = template.Library()


@register.inclusion_tag("core/jobs/progress.html")
def progress(
    job: Job, unit: str, cause: bool = True, controls: JobControls[Any] | None = None
) -> dict[str, Any]:
    """`cause` is off where the page lists the failures' causes itself. `controls` need a form around them."""
    # Looked for here, since a worker cannot write that down in a database on the same disk.
    is_full = job.is_running and disk_is_full()
    return {
        "job": job,
        "unit": unit,
        "controls": controls,
        "without_cause": not cause,
        "disk_is_full": is_full,
        "unattended": not is_full and is_unattended(job),
    }
