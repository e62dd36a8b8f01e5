"""Fetching from the Hugging Face Hub only the files that a choice needs. They are kept, for the next time."""

import os
import re
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote

import httpx
from tqdm import tqdm

from curatorium.core.errors import Refused
from curatorium.core.storage import stored_path
from curatorium.imports.culturalground.forms import Row
from curatorium.imports.culturalground.names import folder_of
from curatorium.imports.culturalground.plans import Choice, Plan, Reading
from curatorium.imports.culturalground.recognising import recognise
from curatorium.terms.text import storable

PAIR_FILES = (
    "CulturalGround-Recipes/CulturalGround-Refined-OE/{}_refined.jsonl",
    "CulturalGround-Recipes/CulturalGround-Raw-MCQ/{}_mcq_vqa.jsonl",
)
IMAGE_FILE = "CultureGroundImages/{}.tar.gz"
ATTEMPTS = 4
PAUSE_SECONDS = 1.0
_PART = r"\w[\w.-]{0,200}"
_ADDRESS = re.compile(
    rf"hf://datasets/({_PART}/{_PART})(?:@(\w[\w.%-]{{0,200}}))?((?:/{_PART})*)/?", re.ASCII
)


class _Absent(Refused):
    pass


@dataclass(frozen=True)
class Address:
    repository: str
    revision: str
    file: str

    @classmethod
    def read(cls, text: str) -> "Address":
        if not (found := _ADDRESS.fullmatch(text)):
            raise Refused(
                f"“{storable(text)}” is not of the form hf://datasets/OWNER/NAME[@REVISION][/FILE]."
            )
        return cls(found[1], found[2] or "main", found[3].lstrip("/"))

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


def plan_from_hub(
    address: Address, choice: Choice, images: Path | None, with_images: bool
) -> tuple[Plan, list[str]]:
    """With a note for each file that the Hub does not have. Images that are given are not fetched."""
    if not (address.file or choice.countries):
        raise Refused(
            "The whole of CulturalGround is very large. Choose a --country, or name one of its files."
        )
    folders = [folder_of(country) for country in choice.countries]
    wanted = [address.file] if address.file else [form.format(one) for one in folders for form in PAIR_FILES]
    notes: list[str] = []
    files: list[Path] = []
    for name in wanted:
        if not (files and _fill_limit(files, choice)):
            files += _fetched_if_there(address, name, notes)
    if not files:
        raise Refused(" ".join(notes))
    plans = [plan for file in files if (plan := recognise(file, images, choice))]
    if not plans:
        raise Refused(f"{files[0].name} holds neither questions and answers nor a country’s images.")
    pairs = [file for plan in plans for file in plan.files]
    packed = list(dict.fromkeys(archive for plan in plans for archive in plan.archives))
    for folder in folders if with_images and pairs and not images else ():
        packed += map(str, _fetched_if_there(address, IMAGE_FILE.format(folder), notes))
    return Plan(pairs, packed, plans[0].folder, choice), notes


def _fill_limit(files: list[Path], choice: Choice) -> bool:
    rows = (row for row in Reading(Plan(list(map(str, files)), [], "", choice)) if type(row) is Row)
    return bool(choice.limit and next(islice(rows, choice.limit - 1, None), None))


def _fetched_if_there(address: Address, name: str, notes: list[str]) -> list[Path]:
    try:
        return [fetch(address, name)]
    except _Absent as absence:
        notes.append(str(absence))
        return []


def fetch(address: Address, name: str) -> Path:
    """A broken download goes on from where it stopped, and an unchanged file is not sent again."""
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = (
        f"{endpoint}/datasets/{address.repository}/resolve/{quote(unquote(address.revision), safe='')}/{name}"
    )
    to = stored_path("hub", address.repository, address.revision, name).absolute()
    cause = ""
    for attempt in range(ATTEMPTS):
        time.sleep(PAUSE_SECONDS * (2**attempt - 1))
        try:
            to.parent.mkdir(parents=True, exist_ok=True)
            _download(url, to)
            return to
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            if status == 404:
                raise _Absent(f"{address.repository} has no {name}.") from error
            cause = f"it answered {status}" + " (a private dataset needs HF_TOKEN)" * (status in (401, 403))
            if status < 500 and status not in (416, 429):
                break
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
        except OSError as error:
            raise Refused(f"{name} cannot be kept at {to}: {error.strerror}.") from error
    raise Refused(f"{name} could not be fetched from the Hub: {cause}. The same command goes on from here.")


def _download(url: str, to: Path) -> None:
    partial, tag_file = to.with_name(f".{to.name}.part"), to.with_name(f".{to.name}.etag")
    tag = tag_file.read_text() if tag_file.exists() else ""
    headers = {"Accept-Encoding": "identity"}
    if token := os.environ.get("HF_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"  # httpx drops it when sent on to another host
    if tag and partial.exists():
        headers |= {"Range": f"bytes={partial.stat().st_size}-", "If-Range": tag}
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as reply:
        if reply.status_code == 416:
            partial.unlink(missing_ok=True)
        reply.raise_for_status()
        sent_tag, length = reply.headers.get("ETag", ""), int(reply.headers.get("Content-Length", 0))
        if tag and sent_tag == tag and to.exists():
            return
        to.unlink(missing_ok=True)
        with partial.open("ab" if reply.status_code == 206 else "wb") as file:
            tag_file.write_text(sent_tag)
            sizes = {"initial": file.tell(), "total": length and file.tell() + length}
            with tqdm(desc=to.name, unit="B", unit_scale=True, **sizes) as bar:
                for block in reply.iter_bytes():
                    bar.update(file.write(block))
    partial.replace(to)
