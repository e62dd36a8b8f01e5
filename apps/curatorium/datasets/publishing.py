"""Sending a snapshot to the Hugging Face Hub, as one commit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from curatorium.core.accounts import audit
from curatorium.core.errors import Refused
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.datasets.actions import select_snapshot, write_export
from curatorium.datasets.licences import licence_named
from curatorium.datasets.models import Snapshot
from curatorium.datasets.recipes import NOT_RECORDED
from curatorium.datasets.selection import Progress
from curatorium.datasets.writers.description import CHECKSUMS, CREDITS

if TYPE_CHECKING:
    from huggingface_hub import HfApi

HUB_FORMATS = ("parquet", "dpo")  # few files, which the Hub can show and `datasets` can load
_ROWS_FILE = re.compile(r"data/[a-z]+-\d+\.parquet")


@dataclass(frozen=True)
class Publication:
    url: str
    is_private: bool
    rows: int
    left_out: Counter[str]  # rows, by their licence


def publish(
    snapshot: Snapshot,
    repository: str,
    progress: Progress,
    format: str = "parquet",
    public: bool = False,
    also: Collection[str] = (),
) -> Publication:
    """`also` names the licences that are not open and go all the same.

    A snapshot always gives the same bytes and the Hub keeps what it was sent, so running again resumes.
    """
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi  # slow to import
    from huggingface_hub.utils import httpx

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository, re.ASCII):
        raise Refused(f"“{repository}” is not of the form OWNER/NAME.")
    selection = select_snapshot(snapshot, format)
    held = [name or NOT_RECORDED for name in sorted(snapshot.summary["by"]["licence"])]
    listed = ", ".join(f"“{name}”" for name in held[:20])
    if unknown := set(also).difference(held):
        raise Refused(f"No row has the licence “{min(unknown)}”. They have: {listed}.")
    going = {name for name in held if name in also or licence_named(name).is_open}
    selection = replace(selection, licences=going)
    with scratch_folder() as scratch:
        if not (rows := write_export(selection, format, folder := scratch / "set", progress)):
            raise Refused(
                f"Nothing was sent, since no row for {format} has an open licence. The snapshot's are: "
                f"{listed or 'none'}. If you may pass such rows on, choose them with --licence."
            )
        files = {
            path.relative_to(folder).as_posix(): path for path in filter(Path.is_file, folder.rglob("*"))
        }
        hub = HfApi()
        try:
            is_private, earlier = _prepare(hub, repository, public)
            added = [CommitOperationAdd(name, files[name]) for name in sorted(files)]
            hub.preupload_lfs_files(repository, added, repo_type="dataset", free_memory=False)
            select_snapshot(snapshot, format)  # which refuses, if an object was withheld meanwhile
            outdated = map(
                CommitOperationDelete, filter(_ROWS_FILE.fullmatch, sorted(earlier - files.keys()))
            )
            message = f"Snapshot {snapshot.name} ({snapshot.digest[:16]})"
            hub.create_commit(repository, [*outdated, *added], commit_message=message, repo_type="dataset")
        except (OSError, ValueError, RuntimeError, httpx.HTTPError) as error:
            raise Refused(f"{repository} was not published. {_cause(error)}") from error
    url = f"{hub.endpoint}/datasets/{repository}"
    if is_private:
        said = Message("Published “%(name)s” privately, at %(url)s.", name=snapshot, url=url)
    else:
        said = Message("Published “%(name)s” for everyone, at %(url)s.", name=snapshot, url=url)
    audit.record(audit.Event.EXPORT, None, said)
    return Publication(url, is_private, rows, selection.left_out)


def _prepare(hub: "HfApi", repository: str, public: bool) -> tuple[bool, set[str]]:
    """Whether it is private, and its files. A private one stays so, since its history may hold other rows."""
    from huggingface_hub.errors import HfHubHTTPError

    try:
        hub.create_repo(repository, repo_type="dataset", private=not public)
        return not public, set()
    except HfHubHTTPError as error:
        if error.response.status_code not in (403, 409):  # a token may write to one and create none
            raise
    found = hub.dataset_info(repository)
    files = {one.rfilename for one in found.siblings or ()}
    if not (found.private or public):
        raise Refused(f"{repository} is public, so nothing was sent. To publish there, give --public.")
    if files - {".gitattributes", "README.md"} and not files >= {CHECKSUMS, CREDITS}:
        raise Refused(f"{repository} holds another dataset, so nothing was sent. Choose a new name.")
    return bool(found.private), files


def _cause(error: Exception) -> str:
    if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
        return "The Hub refused: set HF_TOKEN to a token that may write there."
    said = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{said}. Run it again to go on: files that arrived are not sent twice."
