"""Harvesting an OAI-PMH repository into a folder of its pages, which are then imported as any files are."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.db.models import F

from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.leases import Lease, LeaseLost
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.outages import outage_in
from curatorium.core.storage import share
from curatorium.core.translation import Message, joined
from curatorium.imports import uploads
from curatorium.imports.readers.sources import Source
from curatorium.imports.readers.xml_stream import Elements, local
from curatorium.imports.web_images import fetcher

KIND = "harvest"
MOST_PAGES = 50_000
PAGE_BYTES = 256 * 1024**2
_OF_FIRST_REQUEST = ("metadataPrefix", "set", "from", "until")
_ERRORS = {
    "noRecordsMatch": Message("It has no records that match."),
    "cannotDisseminateFormat": Message("It does not offer that metadataPrefix."),
    "badResumptionToken": Message("The harvest expired. Try again."),
}


def name_of(address: str) -> str:
    """Without the query or a password, where API keys travel."""
    parts = urlsplit(address)
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


def harvest(address: str, folder: Path) -> Iterator[Path]:
    """Saves each page in turn. Raises Refused unless all arrive, since a part would pass for the whole."""
    try:
        parts = urlsplit(address.strip())
    except ValueError as error:
        raise Refused(Message("It is not an http or https address.")) from error
    given = {key: value for key, value in parse_qsl(parts.query) if key != "resumptionToken"}
    query = {"metadataPrefix": "oai_dc", **given, "verb": "ListRecords"}
    tokens: set[str] = set()
    while len(tokens) < MOST_PAGES:
        page = folder / f"page {len(tokens) + 1:05}.xml"
        try:
            fetcher().download(parts._replace(query=urlencode(query)).geturl(), page, PAGE_BYTES)
            token = _token_in(page)
        except Refused as error:
            raise Refused(
                Message(
                    "%(address)s, page %(page)s: %(cause)s Nothing was imported.",
                    address=name_of(address),
                    page=len(tokens) + 1,
                    cause=error,
                )
            ) from error
        yield page
        if not token:
            return
        if token in tokens:
            raise Refused(
                Message(
                    "%(address)s gives the same pages again and again. Nothing was imported.",
                    address=name_of(address),
                )
            )
        tokens.add(token)
        query = {key: query[key] for key in query if key not in _OF_FIRST_REQUEST} | {
            "resumptionToken": token
        }
    raise Refused(
        Message(
            "%(address)s has more than the limit of %(most)s pages. Harvest it by set.",
            address=name_of(address),
            most=MOST_PAGES,
        )
    )


def _token_in(page: Path) -> str:
    source, token = Source(page), ""
    if "OAI-PMH" not in source.opening:
        raise Refused(Message("It is no OAI-PMH repository. To import a file, download it first."))
    wanted = Elements(lambda path: len(path) < 4 and local(path[-1]) in ("error", "resumptionToken"))
    for _, element in wanted.read(source, []):
        if local(element.tag) == "error":
            code = element.get("code", "")[:60]
            raise Refused(
                joined([Message("The repository answered “%(code)s”.", code=code), _ERRORS.get(code, "")])
            )
        token = (element.text or "").strip()
    return token


def start_harvest(address: str, by: User) -> Job:
    by.require(Permission.IMPORT)
    return start_job(KIND, Queue.FILES, {"address": address}, by)


def gather(lease: Lease) -> None:
    """The pages become an upload, which its owner looks over and confirms as any other."""
    job = lease.job
    if "upload" in job.params:
        return
    if not job.params:
        raise Refused(
            Message("The address of a failed harvest is not kept. Start it again on the Import page.")
        )
    assert job.started_by
    upload = uploads.begin(job.started_by)
    try:
        lease.report(done=0)
        for _ in harvest(job.params["address"], upload.folder):
            lease.report(done=F("done") + 1)
    except BaseException as error:
        uploads.discard(upload)
        if isinstance(error, Exception) and not (isinstance(error, LeaseLost) or outage_in(error)):
            Job.objects.filter(pk=job.pk).update(params={})  # it has failed for good
        raise
    share(upload.folder)
    upload.name = name_of(job.params["address"])
    with lease.checkpoint(total=F("done")):
        upload.save()
        Job.objects.filter(pk=job.pk).update(params={"upload": upload.pk})  # the address may hold a key
