"""Gathering a few dozen public-domain objects from the Met's API, a few from each department."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import F

from curatorium.catalog.actions import check_collection_name
from curatorium.catalog.queries import find_collection
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.fetching import FetchFailed
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.leases import Lease
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.options import get_option
from curatorium.core.translation import Message, joined
from curatorium.imports import uploads
from curatorium.imports.readers.values import listed, objects
from curatorium.imports.record_importer import RecordImporter
from curatorium.imports.web_images import fetcher

KIND = "met sample"
ADDRESS_OPTION = "met_api"
ADDRESS = "https://collectionapi.metmuseum.org/public/collection"
EACH, TRIES, DEPARTMENTS = 2, 5, 24  # many highlights are in copyright, and have no image


def start_sample(collection: str, by: User) -> Job:
    by.require(Permission.IMPORT)
    name = check_collection_name(collection)
    if not by.sees_all_collections:
        find_collection(by, name)
    return start_job(KIND, Queue.FILES, {"collection": name}, by)


def gather(lease: Lease) -> None:
    """The records then go in as any upload does. No collection is made unless some arrive."""
    job = lease.job
    if "import" in job.params:
        return
    departments = objects(_ask("v1/departments"), "departments")[:DEPARTMENTS]
    lease.report(total=len(departments), done=0)
    found: dict[Any, dict[str, Any]] = {}
    failure = ""
    for department in departments:
        try:
            for highlight in islice(_highlights(department.get("departmentId")), EACH):
                found[str(highlight.get("objectID"))] = highlight
        except FetchFailed as error:
            failure = str(error)
            if error.status in (None, 403, 429):  # asking on would be rude, or slow and in vain
                break
        lease.report(done=F("done") + 1)
    if not found:
        raise Refused(failure or Message("The Met’s API named no public-domain object with an image."))
    assert job.started_by
    upload = uploads.begin(job.started_by)
    lines = "\n".join(map(json.dumps, found.values()))
    uploads.put(upload, "The Met’s API.jsonl", [lines.encode()])
    upload.name, upload.collection = Message("the Met’s API"), job.params["collection"]
    upload.column_map = {"image": ["primaryImageSmall"]}  # the originals run to many megabytes each
    with lease.checkpoint():
        upload.save()
        record = uploads.confirm(upload, RecordImporter(uploads.material_of(upload)), fetch_images=True)
        Job.objects.filter(pk=job.pk).update(params={**job.params, "import": record.pk})
        if failure:
            Job.objects.filter(pk=record.job_id).update(
                warning=joined([Message("Some departments are missing."), failure])
            )


def _highlights(department: Any) -> Iterator[dict[str, Any]]:
    if not isinstance(department, int):
        return
    # Only the search has moved on to v1.1. The one under v1 is retired.
    reply = _ask(f"v1.1/search?departmentId={department}&isHighlight=true&hasImages=true&limit={TRIES}&q=*")
    for number in [each for each in listed(reply.get("objectIDs")) if isinstance(each, int)][:TRIES]:
        try:
            record = _ask(f"v1/objects/{number}")
        except FetchFailed as error:
            if error.status != 404:  # its searches name objects that it no longer has
                raise
        else:
            if record.get("isPublicDomain") is True and record.get("primaryImageSmall"):
                yield record


def _ask(path: str) -> dict[str, Any]:
    body = fetcher().get(f"{get_option(ADDRESS_OPTION, ADDRESS).rstrip('/')}/{path}")
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise FetchFailed(Message("The Met’s API answered with something that is not its usual JSON."))
    return reply
