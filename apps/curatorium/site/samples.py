"""Twelve drawn vessels with invented records, so that the demo needs nobody's data."""

import csv
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SIDE = 1200  # drawn at twice the saved size, for smooth edges
# A vessel's radius from lip to foot, as a share of the picture's width.
_PROFILES = {
    "vase": (0.10, 0.06, 0.07, 0.17, 0.23, 0.22, 0.17, 0.11, 0.12),
    "jar": (0.13, 0.13, 0.24, 0.29, 0.29, 0.26, 0.21, 0.15),
    "bottle": (0.05, 0.035, 0.035, 0.05, 0.14, 0.22, 0.22, 0.13),
    "bowl": (0.37, 0.36, 0.33, 0.28, 0.20, 0.12, 0.13),
}
# Body colour, ornament colour, and the record that goes with them.
_WARES = {
    "blue and white": ((236, 238, 240), (36, 66, 148), ("Chinese", "China", "15th century")),
    "black and red": ((196, 104, 52), (32, 26, 24), ("Greek", "Greece", "ca. 520 BCE")),
    "turquoise": ((52, 160, 166), (22, 44, 56), ("Persian", "Iran", "12th–13th century")),
}
_UNCATALOGUED = "bottle"


def draw_samples(folder: Path) -> Path:
    """Write the drawings and their table, and return the table's path."""
    folder.mkdir(parents=True, exist_ok=True)
    table = folder / "Samples.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "image", "credit_line", "title", "culture", "origin", "date"])
        credit = "A sample drawn by Curatorium. It is no real object, and its record is invented."
        for shape in _PROFILES:
            for ware, (body, ornament, record) in _WARES.items():
                name = f"sample-{ware.replace(' ', '-')}-{shape}"
                _draw(shape, body, ornament).save(folder / f"{name}.jpg", quality=92)
                values = [""] * 4 if shape == _UNCATALOGUED else [f"Sample: {ware} {shape}", *record]
                rows.writerow([name, f"{name}.jpg", credit, *values])
    return table


def _draw(shape: str, body: tuple[int, int, int], ornament: tuple[int, int, int]) -> Image.Image:
    top, foot = (int(SIDE * share) for share in ((0.36, 0.72) if shape == "bowl" else (0.14, 0.86)))
    profile, blur = _PROFILES[shape], np.hanning(121)
    coarse = np.interp(np.arange(SIDE), np.linspace(top, foot, len(profile)), profile)
    radius = np.convolve(np.pad(coarse, 60, "edge"), blur / blur.sum(), "valid")[:, None] * SIDE
    y, x = np.mgrid[:SIDE, :SIDE]
    across, down = (x - SIDE / 2) / radius, (y - top) / (foot - top)
    around = np.arcsin(across.clip(-1, 1))
    lines = np.min([abs(down - at) for at in (0.04, 0.36, 0.40, 0.74, 0.78, 0.96)], axis=0) < 0.008
    waves = abs(abs(down - 0.57) - 0.11 * abs(np.sin(around * math.tau / (1.0 + body[1] / 200)))) < 0.018
    light = 0.5 + 0.5 * np.cos(around + 0.4)
    vessel = np.where((lines | waves)[..., None], ornament, body) * (0.35 + 0.65 * light[..., None])
    ground = (226 - 30 * y / SIDE)[..., None] * np.array([1, 0.99, 0.97])
    inside = (abs(across) <= 1) & (down >= 0) & (down <= 1)
    picture = Image.fromarray(np.where(inside[..., None], vessel, ground).astype(np.uint8))
    ImageDraw.Draw(picture).text((SIDE - 36, SIDE - 30), "sample", (110, 110, 110), anchor="rs", font_size=36)
    return picture.reduce(2)
