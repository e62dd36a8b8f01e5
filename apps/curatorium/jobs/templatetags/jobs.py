from typing import Any

from django import template

from curatorium.jobs.models import Job
from curatorium.jobs.queries import is_unattended

register = template.Library()


@register.inclusion_tag("jobs/progress.html")
def progress(job: Job, unit: str) -> dict[str, Any]:
    return {"job": job, "unit": unit, "unattended": is_unattended(job)}
