import shutil
import tempfile
import zipfile
from pathlib import Path

from django.db.models import F

from curatorium.core.storage import appearing_whole, stored_path
from curatorium.datasets.models import Export
from curatorium.datasets.selection import Selection
from curatorium.datasets.writers import FORMATS
from curatorium.jobs.kinds import handles
from curatorium.jobs.leases import Lease


@handles("export")
def export(lease: Lease) -> None:
    """The download is the one file that the writer made, or else a zip of them all."""
    record = Export.objects.get(job=lease.job)
    selection, format = (
        Selection(record.collection, record.run, record.include_imported, record.within),
        FORMATS[record.format],
    )
    lease.report(total=selection.objects.count(), done=0)
    stored_path("scratch").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stored_path("scratch")) as scratch:
        main = Path(scratch, record.format if format.is_folder else f"{record.format}.jsonl")
        record.rows = format.write(selection, main, lambda more: lease.report(done=F("done") + more))
        alone = not format.is_folder and list(Path(scratch).iterdir()) == [main]
        record.suffix = main.suffix if alone else ".zip"
        with appearing_whole(record.path) as partial:
            if alone:
                shutil.move(main, partial)
            else:
                _zip(main if format.is_folder else Path(scratch), partial)
    with lease.checkpoint():
        record.save(update_fields=["rows", "suffix"])


def _zip(folder: Path, to: Path) -> None:
    with zipfile.ZipFile(to, "w") as archive:
        for path in filter(Path.is_file, folder.rglob("*")):
            packing = zipfile.ZIP_STORED if path.suffix == ".jpg" else zipfile.ZIP_DEFLATED
            archive.write(path, path.relative_to(folder), packing)
