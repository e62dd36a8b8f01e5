from typing import Any

from curatorium.catalog.own_fields import FILL_JOB
from curatorium.core.jobs.kinds import handles
from curatorium.core.jobs.leases import Lease
from curatorium.imports import harvesting, met_sample, pipeline, uploads, web_images
from curatorium.imports.culturalground.importer import PairImporter
from curatorium.imports.earlier_records import fill_field
from curatorium.imports.record_importer import RecordImporter
from curatorium.imports.withdrawal import run_withdrawal


def register(importer: type[pipeline.Importer[Any]]) -> None:
    pipeline.IMPORTERS[importer.job_kind] = importer
    handles(importer.job_kind)(_import)


def _import(lease: Lease) -> None:
    pipeline.run_import(lease)
    uploads.sweep()


@handles("withdraw import")
def _withdraw(lease: Lease) -> None:
    run_withdrawal(lease)
    uploads.sweep()


handles(FILL_JOB)(fill_field)
register(RecordImporter)
register(PairImporter)
handles("fetch images", set_aside=web_images.mark_failed)(web_images.fetch_images)
handles(met_sample.KIND)(met_sample.gather)
handles(harvesting.KIND)(harvesting.gather)
