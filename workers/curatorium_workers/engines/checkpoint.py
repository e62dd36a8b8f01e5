"""A model's files, whether in a folder or on the hub."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

from curatorium.core.translation import Message
from curatorium_workers.engines.base import EngineUnavailable
from curatorium_workers.engines.downloads import WEIGHTS, download, download_part

WEIGHT_INDEX = "model.safetensors.index.json"
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SAMPLED_BYTES = 4096


@dataclass(frozen=True)
class Checkpoint:
    name: str  # a folder or a hub id
    commit: str | None = None  # of a hub model: every file then comes from the same version

    @classmethod
    def find(cls, model: str, revision: str = "") -> "Checkpoint":
        folder = Path(model).expanduser()
        if model and folder.is_dir():
            if not (folder / "config.json").is_file():
                raise EngineUnavailable(
                    Message(
                        "%(folder)s has no config.json. Name the folder that holds the model's config and "
                        "weights.",
                        folder=folder,
                    )
                )
            return cls(str(folder.resolve()))
        if not _HUB_ID.fullmatch(model):
            raise EngineUnavailable(
                Message(
                    "There is no folder “%(model)s”. Name a model's folder, or a hub id such as owner/name.",
                    model=model,
                )
            )
        try:
            return cls(
                model, Path(hf_hub_download(model, "config.json", revision=revision or None)).parent.name
            )
        except Exception as error:  # the hub's client and its HTTP library share no base class
            at = Message(" at revision “%(revision)s”", revision=revision) if revision else ""
            raise EngineUnavailable(
                Message(
                    "“%(model)s” is no folder, and could not be fetched from the Hugging Face hub%(at)s. "
                    "Check the name and the connection; a private or gated model needs HF_TOKEN. "
                    "(%(error)s)",
                    model=model,
                    at=at,
                    error=gist(error),
                )
            ) from error

    def file(self, name: str) -> Path | None:
        if self.commit is None:
            path = Path(self.name, name)
            return path if path.is_file() else None
        try:
            return download(self.name, name, self.commit)
        except EntryNotFoundError:
            return None

    def settings(self, name: str) -> dict[str, Any]:
        """A JSON file's contents, or nothing if there is no such file."""
        if (path := self.file(name)) is None:
            return {}
        try:
            return dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError, RecursionError) as error:
            raise EngineUnavailable(
                Message("%(path)s is not a JSON object (%(error)s). Fetch it again.", path=path, error=error)
            ) from error

    def weights(self) -> dict[str, Path | None]:
        """Its safetensors files, by name."""
        names = sorted(set(self.settings(WEIGHT_INDEX).get("weight_map", {}).values())) or [WEIGHTS]
        return {name: self.file(name) for name in names}

    def part(self, prefix: str) -> "Checkpoint":
        """One with at least the tensors whose names begin so. Where it can, it fetches no others."""
        folder = self.commit and download_part(self.name, self.commit, prefix)
        return Checkpoint(str(folder)) if folder else self

    def shards(self) -> list[Path]:
        paths = self.weights()
        if absent := [name for name, path in paths.items() if path is None]:
            raise EngineUnavailable(
                Message(
                    "%(name)s lacks %(files)s. Fetch the checkpoint again.",
                    name=self.name,
                    files=", ".join(absent),
                )
            )
        return [path for path in paths.values() if path]

    def revision(self) -> str:
        """The hub's commit, or a fingerprint that changes when a folder's model is trained or edited."""
        if self.commit:
            return self.commit
        digest = hashlib.sha256()
        for path in sorted(Path(self.name).iterdir()):
            if path.suffix in (".json", ".jinja"):
                digest.update(path.read_bytes())
            elif path.suffix == ".safetensors":
                digest.update(_start_of_each_tensor(path))
            elif path.suffix == ".bin":
                digest.update(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}".encode())
        return f"folder-{digest.hexdigest()[:16]}"


def _start_of_each_tensor(path: Path) -> bytes:
    with path.open("rb") as file:
        header = file.read(int.from_bytes(file.read(8), "little"))
        samples = [header]
        for entry in json.loads(header).values():
            if offsets := entry.get("data_offsets"):
                file.seek(8 + len(header) + offsets[0])
                samples.append(file.read(min(_SAMPLED_BYTES, offsets[1] - offsets[0])))
    return b"".join(samples)


def gist(error: BaseException) -> str:
    """The first sentence: libraries go on with advice for programmers."""
    return re.split(r"(?<=\w)\.\s|\n", str(error).strip())[0][:300] or type(error).__name__
