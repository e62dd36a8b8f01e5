"""The jobs that load and remove a vocabulary. Either may start again from its beginning."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db.models import F
from django.utils import timezone

from curatorium.catalog.vocabularies.actions import LOAD, REMOVE, remove_upload
from curatorium.catalog.vocabularies.editions import keep_identifiers, store_edition
from curatorium.catalog.vocabularies.models import Concept, Key, Lookup, Vocabulary
from curatorium.catalog.vocabularies.queries import note_new_vocabulary
from curatorium.catalog.vocabularies.readers.formats import FILE_BYTES, read_vocabulary
from curatorium.catalog.vocabularies.services import service_of
from curatorium.core import storage
from curatorium.core.batches import collecting_rarely
from curatorium.core.errors import Refused
from curatorium.core.fetching import Fetcher
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.core.options import allowed_hosts
from curatorium.core.translation import Message, dump_message

_MANIFEST_BYTES = 1024**2
_DOWNLOAD_SECONDS = 1800
_AT_ONCE = 900


@handles(LOAD)
def load(lease: Lease) -> None:
    params = lease.job.params
    vocabulary = Vocabulary.objects.get(pk=params["vocabulary"])
    with storage.scratch_folder() as scratch:
        if "upload" in params:
            path = storage.fetched(storage.stored_path(params["upload"]))
        elif "path" in params:
            path = Path(os.fsdecode(bytes.fromhex(params["path"])))
        else:
            fetcher = Fetcher([*allowed_hosts(), *params.get("allowed", ())], seconds=_DOWNLOAD_SECONDS)
            fetcher.download(params["source"], path := scratch / "download", FILE_BYTES)
            if service := _service_in(path, params["source"]):
                return _turn_on(lease, vocabulary, service)
        if vocabulary.service:
            raise Refused(
                Message("“%(name)s” is a service. Add the file under another name.", name=vocabulary)
            )
        language = params["language"] or vocabulary.language
        reading = read_vocabulary(path, scratch, vocabulary.base, language)
    keep_identifiers(vocabulary, reading.entries, reading.unnamed)
    lease.report(total=len(reading.entries), done=0)
    vocabulary.language = language
    with collecting_rarely():
        counts = store_edition(vocabulary, reading.entries, lambda done: lease.checkpoint(done=done))
    report = {"form": reading.form, "warnings": [*map(dump_message, reading.warnings)], **counts}
    with lease.checkpoint():
        Vocabulary.objects.filter(pk=vocabulary.pk).update(source=params["source"], report=report)
    return remove_upload(lease.job)


def _service_in(path: Path, address: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if path.stat().st_size <= _MANIFEST_BYTES:
            return service_of(json.loads(path.read_bytes()), address)
    return None


def _turn_on(lease: Lease, vocabulary: Vocabulary, service: dict[str, Any]) -> None:
    if vocabulary.edition and not vocabulary.service:
        raise Refused(Message("“%(name)s” is a file. Add the service under another name.", name=vocabulary))
    params = lease.job.params
    is_same = vocabulary.service.get("address") == service["address"]
    service |= {
        name: params.get(name) or (is_same and vocabulary.service[name]) or "" for name in ("type", "allowed")
    }
    with lease.checkpoint():
        Lookup.objects.filter(vocabulary=vocabulary).delete()
        Vocabulary.objects.filter(pk=vocabulary.pk).update(
            service=service, source=params["source"], edition=F("edition") + 1, loaded=timezone.now()
        )
    note_new_vocabulary()


@handles(REMOVE)
def remove(lease: Lease) -> None:
    concepts = Concept.objects.filter(vocabulary=lease.job.params["vocabulary"])
    lease.report(total=concepts.count(), done=0)
    while batch := list(concepts.values_list("pk", flat=True)[:_AT_ONCE]):
        with lease.checkpoint(done=F("done") + len(batch)):
            Key.objects.filter(concept__in=batch).delete()
            Concept.objects.filter(pk__in=batch).only("pk").delete()
    with lease.checkpoint():
        Vocabulary.objects.filter(pk=lease.job.params["vocabulary"]).delete()
