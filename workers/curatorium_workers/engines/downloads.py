"""Fetching a model's files from the hub, with progress, and no more of its weights than is used."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import cached_assets_path, constants, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils import build_hf_headers, http_stream_backoff
from tqdm import tqdm

from curatorium.core.activity import activity
from curatorium.core.translation import Message

WEIGHTS = "model.safetensors"
_LONGEST_HEADER = 100_000_000  # safetensors' own limit


class _NoRanges(Exception):
    """The file is not there, or its server sends only whole files."""


@contextmanager
def _progress(model: str) -> Iterator[type[tqdm]]:
    """A class of progress bar, which also tells the page of the job in hand."""
    bars: list[tqdm] = []

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": None, "leave": False})  # drawn only on a terminal
            self.received, self.size = options.get("initial", 0), options.get("total") or 0
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            self.received += n
            super().update(n)

    def describe() -> str:
        if not bars:
            return ""
        received, size = (max(getattr(bar, name) for bar in bars) / 1e6 for name in ("received", "size"))
        return Message(
            "Downloading %(model)s, which is done only once: %(received)s of %(size)s MB.",
            model=model,
            received=round(received),
            size=round(size),
        )

    with activity(describe):
        yield Bar


def download(model: str, name: str, commit: str) -> Path:
    with _progress(model) as bar:
        return Path(hf_hub_download(model, name, revision=commit, tqdm_class=bar))


def download_part(model: str, commit: str, prefix: str) -> Path | None:
    """A folder with the model's config, and only the tensors whose names begin so.

    None if the whole is here already, or the part cannot be had alone.
    """
    if isinstance(try_to_load_from_cache(model, WEIGHTS, revision=commit), str):
        return None
    folder = cached_assets_path("curatorium", model, f"{commit}-{prefix.strip('.')}")
    with FileLock(folder / "lock"):
        if not (folder / WEIGHTS).exists():
            shutil.copyfile(download(model, "config.json", commit), folder / "config.json")
            try:
                _copy_tensors(model, commit, prefix, folder / "incomplete")
            except _NoRanges:
                return None
            (folder / "incomplete").replace(folder / WEIGHTS)
    return folder


def _copy_tensors(model: str, commit: str, prefix: str, path: Path) -> None:
    url = hf_hub_url(model, WEIGHTS, revision=commit)
    length = int.from_bytes(b"".join(_read(url, 0, 8)), "little")
    header = json.loads(b"".join(_read(url, 8, 8 + min(length, _LONGEST_HEADER))))
    names = sorted(
        (one for one in header if one.startswith(prefix)), key=lambda one: header[one]["data_offsets"]
    )
    kept, size = {"__metadata__": {"format": "pt"}}, 0
    spans: list[list[int]] = []
    for name in names:
        begin, end = header[name]["data_offsets"]
        kept[name] = header[name] | {"data_offsets": [size, size := size + end - begin]}
        if spans and spans[-1][1] == begin:
            spans[-1][1] = end
        else:
            spans.append([begin, end])
    text = json.dumps(kept).encode()
    text += b" " * (-len(text) % 8)
    with (
        _progress(model) as kind,
        kind(total=size, unit="B", unit_scale=True) as bar,
        path.open("wb") as file,
    ):
        file.write(len(text).to_bytes(8, "little") + text)
        for begin, end in spans:
            for piece in _read(url, 8 + length + begin, 8 + length + end):
                bar.update(file.write(piece))


def _read(url: str, begin: int, end: int) -> Iterator[bytes]:
    headers = build_hf_headers() | {"Range": f"bytes={begin}-{end - 1}", "Accept-Encoding": "identity"}
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with http_stream_backoff("GET", url, headers=headers, follow_redirects=True, timeout=timeout) as reply:
        if reply.status_code != 206:
            raise _NoRanges
        for piece in reply.iter_bytes(1 << 20):
            begin += len(piece)
            yield piece
    if begin != end:
        raise ConnectionError("The download broke off")
