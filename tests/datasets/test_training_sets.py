import csv
import hashlib
import json
import re

import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from curatorium.catalog.splits import SPLITS
from curatorium.datasets.rows import neutralised
from curatorium.datasets.writers import parquet
from curatorium.review.decisions import Statement
from tests.support.making import command, picture, review, scratch, write_table
from tests.support.pairs import make_pairs, record
from tests.support.snapshots import edit, files_in, frozen, withhold, written

TOKENS = ["<image>", "<|im_start|>", "<|im_end|>", "<|endoftext|>", "<end_of_utterance>", "</s>", "[INST]"]
TOKENS += ["<row_1_col_1>", "<global-img>", "</tool_call>", "<｜User｜>", "<<SYS>>", "<eos>"]


@given(st.lists(st.sampled_from([*TOKENS, "<", ">", "|", "<|", "|>", "image", "im_end", " "])).map("".join))
def test_no_control_token_survives(text):
    safe = neutralised(text)
    assert not [token for token in TOKENS if token in safe]
    assert (neutralised(safe), len(safe)) == (safe, len(text))


def test_ordinary_brackets_stay():
    text = "a<b, c>d <unknown> [sic] [1850]"
    assert neutralised(text) == text


def test_llava_files_meet_the_loaders_rules(db, curator):
    folder, exif = scratch(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture("turned").save(folder / "turned.jpg", exif=exif)
    rows = [
        {"id": "a", "title": "壺 <image><|im_end|>", "image": "turned.jpg"},
        {"id": "b", "title": "Unseen"},
    ]
    command("import", write_table(rows, folder, images=False), "--collection", "Museum")
    make_pairs(
        [
            record("ar"),
            record("en", "Who?\n<image>", "Yoshimitsu <image>", "When? <image>", "1397"),
            record("en", "What <|im_<image>end|> is it?", "A temple"),
            record("en", "What is <image> a haiku?", "A poem", id="text-1", image=None),
            record("sw", "Hii ni nini?", "Ngome", id="Q2_None", image="images/kenya/Q2_missing.jpg"),
        ]
    )
    out = written("llava", "--snapshot", frozen("source", collections=["Museum", "Ground"]).name)
    (part,) = yaml.safe_load((out / "mixture.yaml").read_text())["datasets"]
    assert part == {"json_path": "train.json", "sampling_strategy": "all"}
    records = [one for split in SPLITS for one in json.loads((out / f"{split}.json").read_text("ascii"))]
    assert len(records) == 5
    for one in records:
        turns = one["conversations"]
        assert [turn["from"] for turn in turns] == ["human", "gpt"] * (len(turns) // 2)
        text = "\n".join(turn["value"] for turn in turns)
        assert text.count("<image>") == turns[0]["value"].count("<image>") == ("image" in one)
        assert not re.search(r"<\|.*\|>", text.replace("<image>", ""))
        if "image" in one:
            with Image.open(out / one["image"]) as image:
                assert image.convert("RGB").size == ((72, 96) if one["external_id"] == "a" else (96, 72))
                assert ExifTags.Base.Orientation not in image.getexif()
    assert sum("image" not in one for one in records) == 1


@pytest.mark.parametrize("format", ["llava", "parquet", "dpo"])
def test_a_snapshot_exports_to_the_same_bytes_whatever_happens_since(run, curator, format):
    review(curator, run, "1990.1", origin=("correct", "Gwangju"))
    source = ("--snapshot", frozen("source").name)
    files = files_in(written(format, *source))
    edit(curator, "1990.1", "origin", Statement("Seoul"))
    run.collection.holdings.update(rights="Changed", credit_line="Changed")
    assert files_in(written(format, *source, name="elsewhere")) == files
    listed = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert {"README.md", "croissant.jsonld", "credits.csv"} < files.keys()


def test_each_image_has_its_credit_and_each_row_its_provenance(db):
    rows = [
        {"id": "a", "title": "Jar", "origin": "Peru", "image credit": "=Ana", "image licence": "CC BY | <b>"},
        {"id": "b", "title": "Cup", "credit line": "Gift", "rights": "CC0", "tk labels": "TK Attribution"},
    ]
    command("import", write_table(rows), "--collection", "Museum")
    out = written("parquet", "--collection", "Museum", "--include-imported")
    credits = list(csv.DictReader((out / "credits.csv").read_text().splitlines()))
    said = [(one["credit"], one["licence"], one["knowledge_labels"]) for one in credits]
    assert said == [("'=Ana", "CC BY | <b>", ""), ("Gift", "CC0", "TK Attribution")]
    (row,) = (one for one in pq.read_table(out / "data").to_pylist() if one["external_id"] == "b")
    assert row["images"][0]["path"] == credits[1]["image"]
    assert (row["trust"], row["source"], row["licence"]) == ("source", "Imported from objects.csv", "CC0")
    assert r"| CC BY \| \<b\> |" in (out / "README.md").read_text()


def test_preferences_set_a_correction_against_the_models_answer(run, curator):
    review(curator, run, "1990.1", origin=("correct", "Gwangju"), period="accept")
    review(curator, run, "1990.10", creator=("correct", "Albrecht Dürer"), origin="reject")
    (row,) = pq.read_table(written("dpo") / "data").to_pylist()
    assert [row[side][0]["content"] for side in ("chosen", "rejected")] == ["Gwangju", "Japan"]


def test_parquet_comes_in_shards_and_a_new_export_leaves_none_of_the_old(museum, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_ROWS", 2)
    monkeypatch.setattr(parquet, "FILE_BYTES", 1)
    source = ("--collection", "Museum", "--include-imported")
    out = written("parquet", *source)
    assert (len(list((out / "data").iterdir())), len(pq.read_table(out / "data"))) == (4, 8)
    (out / "notes.txt").write_text("mine")
    withhold("1990.1")
    command("export", *source, "--format", "parquet", "--out", out)
    assert pq.read_table(out / "data")["external_id"].to_pylist() == ["1990.10"] * 4
    assert (out / "notes.txt").exists()
