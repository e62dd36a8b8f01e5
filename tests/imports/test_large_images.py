"""A large scan goes in where memory allows, and otherwise costs only itself."""

import os
import signal
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from curatorium.catalog.models import Object
from curatorium.core import pictures
from curatorium.core.pictures import open_picture
from tests.support.making import picture

TABLE = "id,image\n1,small.png\n2,large.png\n"


def write_blank_png(path, side):
    """In four channels, and without holding it in memory."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer, row = zlib.compressobj(1), bytes(1 + 4 * side)
    data = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", data) + chunk(b"IEND", b""))


@pytest.mark.parametrize("longest_side", [None, 37, 250])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "1", "CMYK", "I;16"])
def test_strips_give_the_same_picture(tmp_path, monkeypatch, mode, longest_side):
    source = picture("scan", (300, 411))
    source = source.convert("L").convert("I").point(lambda tone: tone * 257) if mode == "I;16" else source
    if (source := source.convert(mode)).mode.endswith("A"):
        source.putalpha(picture("veil", source.size).convert("L"))
    source.save(path := tmp_path / "scan.tiff")
    at_once = open_picture(path, longest_side)
    monkeypatch.setattr(pictures, "_LARGE", 1000)
    monkeypatch.setattr(pictures, "_STRIP_PIXELS", 20_000)
    by_strips = pictures._open(path, longest_side, is_apart=True)
    assert (by_strips.width, by_strips.height, by_strips.pixels.size) == (300, 411, at_once.pixels.size)
    assert np.abs(np.asarray(by_strips.pixels, int) - np.asarray(at_once.pixels, int)).max() <= 6


@pytest.fixture
def images(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "_LARGE", 10_000)
    picture("small").save(tmp_path / "small.png")
    picture("large", (700, 100)).save(tmp_path / "large.png")


def widths():
    return [obj.cover and obj.cover.width for obj in Object.objects.order_by("external_id")]


def test_a_reader_that_is_killed_costs_one_image_until_the_next_import(bring, images, monkeypatch):
    class Killed(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            os.kill(self.pid, signal.SIGKILL)  # as a container does

    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", Killed)
        (warning,) = bring(TABLE).json["warnings"]
    assert "line 3: The image “large.png” was left out: too large for the memory" in warning
    assert widths() == [96, None]
    assert (bring(TABLE).json["warnings"], widths()) == ([], [96, 700])


def test_a_large_image_that_is_cut_short_says_so(bring, images, tmp_path):
    os.truncate(tmp_path / "large.png", 2000)
    assert "cut short" in bring(TABLE).json["warnings"][0]
    assert widths() == [96, None]


@pytest.mark.full
@pytest.mark.any_database
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to the cap")
@pytest.mark.parametrize(("cap_kb", "stored"), [(2_000_000, 2), (1_100_000, 1)])
def test_289_megapixels_under_a_cap(installation, cap_kb, stored):
    Image.new("RGB", (9, 9)).save(installation.folder / "small.png")
    write_blank_png(installation.folder / "large.png", 17_000)
    (installation.folder / "objects.csv").write_text(TABLE)
    installation.env |= {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}  # the cap counts addresses
    installation.program[:0] = ["sh", "-c", f'ulimit -v {cap_kb} && exec "$@"', "sh"]
    result = installation.run("import", "objects.csv", "--collection", "Scans")
    assert (result["created"], len(result["warnings"])) == (2, 2 - stored)
    assert installation.query("SELECT count(*) FROM catalog_image") == [(stored,)]
