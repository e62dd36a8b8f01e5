"""The exports, in the libraries that they are made for."""

import pytest
from PIL import Image

from curatorium.inference.proposals.models import TRIAL_MODEL
from tests.support.making import make_collection, make_run, review
from tests.support.pairs import make_pairs, record
from tests.support.snapshots import frozen, ids_in, written

pytestmark = [pytest.mark.full, pytest.mark.any_database]


@pytest.fixture
def snapshot(db, curator):
    names = ids_in("train", 2) + ids_in("test", 1)
    museum = make_collection([{"id": name, "rights": "CC0"} for name in names])
    run = make_run(museum, {name: {"origin": "Japan <image>"} for name in names})
    for name in names:
        review(curator, run, name, origin=("correct", "Korea <image><end_of_utterance>"))
    make_pairs([record("ja", "どこ？", "京都", "いつ？", "1397年")]).holdings.update(split_group="0" * 16)
    return frozen("source", collections=["Museum", "Ground"])


@pytest.fixture(scope="module")
def processor():
    from transformers import AutoProcessor

    return AutoProcessor.from_pretrained(TRIAL_MODEL, do_image_splitting=False)


def loaded(format, snapshot, cache):
    datasets = pytest.importorskip("datasets")
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    return datasets.load_dataset(str(written(format, "--snapshot", snapshot.name)), cache_dir=cache)


def test_trl_collates_the_sft_set_with_loss_on_the_answer(snapshot, processor, tmp_path):
    trainer = pytest.importorskip("trl.trainer.sft_trainer")
    data = loaded("parquet", snapshot, tmp_path)
    assert (sum(data.num_rows.values()), "validation" in data) == (5, False)
    rows = [row for split in data.values() for row in split]
    assert all(isinstance(row["images"][0], Image.Image) for row in rows)
    answers = [row["completion"][0]["content"] for row in rows]
    batch = trainer.DataCollatorForVisionLanguageModeling(processor, completion_only_loss=True)(rows)
    assert batch["pixel_values"].shape[:2] == (5, 1)
    assert (batch["input_ids"] == processor.image_token_id).sum(1).tolist() == [processor.image_seq_len] * 5
    learnt = [processor.decode(labels[labels != -100]).strip() for labels in batch["labels"]]
    assert learnt == [f"{answer}<end_of_utterance>" for answer in answers]


def test_trl_collates_the_dpo_set(snapshot, processor, tmp_path):
    trainer = pytest.importorskip("trl.trainer.dpo_trainer")
    batch = trainer.DataCollatorForVisionPreference(processor)(
        list(loaded("dpo", snapshot, tmp_path)["train"])
    )
    pairs = zip(batch["input_ids"], batch["completion_mask"], strict=True)
    assert [processor.decode(ids[mask == 1], skip_special_tokens=True).strip() for ids, mask in pairs] == [
        *["Korea ‹image›‹end_of_utterance›"] * 2,
        *["Japan ‹image›"] * 2,
    ]
    assert len(batch["pixel_values"]) == 4


def test_datasets_loads_the_llava_files(snapshot, tmp_path):
    datasets = pytest.importorskip("datasets")
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    file = written("llava", "--snapshot", snapshot.name) / "train.json"
    data = datasets.load_dataset("json", data_files=str(file), split="train", cache_dir=tmp_path)
    assert len(data) == snapshot.summary["splits"]["train"]


@pytest.mark.parametrize(
    ("format", "name"), [("llava", "test"), ("parquet", "test-00000"), ("dpo", "test-00000")]
)
def test_croissant_is_valid_and_leads_to_the_rows(snapshot, format, name):
    mlcroissant = pytest.importorskip("mlcroissant")
    dataset = mlcroissant.Dataset(written(format, "--snapshot", snapshot.name) / "croissant.jsonld")
    assert (dataset.metadata.issues.errors, dataset.metadata.issues.warnings) == (set(), set())
    row = next(iter(dataset.records(name)))
    assert (row[f"{name}/external_id"].decode(), row[f"{name}/reviewers"]) == (ids_in("test", 1)[0], 1)
    assert "Korea" in str(row)
    assert row["test/image"].startswith(b"images/") if format == "llava" else row[f"{name}/images"][0].size
    assert b"CC0" in [one["credits/licence"] for one in dataset.records("credits")]
