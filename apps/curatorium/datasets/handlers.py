import shutil
import tempfile
import zipfile
from pathlib import Path

from django.db.models import F

from curatorium.core.storage import appearing_whole, stored_path
from curatorium.datasets.consistency import reporting
from curatorium.datasets.models import Comparison, Export, Preview, Snapshot
from curatorium.datasets.selection import Selection
from curatorium.datasets.snapshots import comparing, freezing
from curatorium.datasets.writers import FORMATS
from curatorium.jobs.kinds import handles
from curatorium.jobs.leases import Lease


@handles("count snapshot")
def count_snapshot(lease: Lease) -> None:
    if preview := Preview.objects.filter(job=lease.job).first():
        freezing.count(preview, lease)


@handles("freeze snapshot")
def freeze_snapshot(lease: Lease) -> None:
    freezing.take(Snapshot.objects.get(job=lease.job), lease)


@handles("compare snapshots")
def compare_snapshots(lease: Lease) -> None:
    record = Comparison.objects.get(job=lease.job)
    with reporting(lease, record.old.summary["rows"] + record.new.summary["rows"]) as progress:
        record.result = comparing.compare(record.old, record.new, progress)
    with lease.checkpoint():
        record.save(update_fields=["result"])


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
