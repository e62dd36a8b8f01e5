"""Rows in the shapes in which CVQA and MaRVL are published."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.making import picture, scratch


def embedded(seed, size=(96, 72)):
    picture(seed, size).save(file := io.BytesIO(), "PNG")
    return {"bytes": file.getvalue(), "path": f"{seed}.png"}


def cvqa_row(id, label, subset="('Spanish', 'Mexico')", **more):
    return {
        "image": embedded(id.partition("_")[0]),
        "ID": id,
        "Subset": subset,
        "Question": "¿Qué {plato} es?",
        "Translated Question": "What dish is it?",
        "Options": ["Mole", "Pozole", "Tamales", "Elote"],
        "Translated Options": ["Mole", "Pozole", "Tamales", "Corn"],
        "Label": label,
        "Category": "Cooking and food",
        "Image Type": "External",
        "Image Source": "https://example.org/dish",
        "License": "CC BY 4.0",
    } | more


def cvqa_rows():
    sinhala = "('Sinhala', 'Sri_Lanka')"
    return [cvqa_row("1_0", 1), cvqa_row("2_0", 1, sinhala, Category="Sports"), cvqa_row("1_1", 3)]


def write_parquet(rows, name="test-00000-of-00001.parquet", folder=None):
    pq.write_table(pa.Table.from_pylist(rows), path := (folder or scratch()) / name)
    return path
