"""The logs here have the shapes that lmms-eval writes. bench.lmms_round_trip runs the real one."""

import json
import runpy

import pytest
import yaml

from curatorium.catalog.models import Object
from curatorium.inference.proposals.models import Proposal, Run
from tests.support.benchmarks import cvqa_row, cvqa_rows, write_parquet
from tests.support.making import command, make_collection, scratch
from tests.support.pairs import make_pairs
from tests.support.snapshots import frozen, ids_in, withhold, written

pytestmark = pytest.mark.django_db


def write_log(samples, name="20260101_samples_task.jsonl"):
    (path := scratch() / name).write_text("".join(json.dumps(one) + "\n" for one in samples))
    return path


def read(path, name="Elsewhere"):
    return command("benchmark", "log", path, "--name", name)


def test_a_snapshot_goes_out_as_a_task_and_its_log_comes_back_as_runs(engine, curator, api, client):
    tested = ids_in("test", 4)
    make_collection([{"id": id, "origin": "Japan"} for id in [*tested, *ids_in("train", 1)]])
    make_pairs().holdings.update(split_group="f" * 16)
    snapshot = frozen("source", collections=["Museum", "Ground"])
    folder = written("lmms-eval", "--snapshot", snapshot.name)
    task = yaml.load((folder / "task.yaml").read_text(), yaml.BaseLoader)
    code = runpy.run_path(folder / "utils.py")
    visual, text, target, process = (
        code[task[key].removeprefix("utils.")]
        for key in ("doc_to_visual", "doc_to_text", "doc_to_target", "process_results")
    )
    docs = json.loads((folder / task["dataset_kwargs"]["data_files"]["test"]).read_text())
    assert [one["external_id"] for one in docs[:4]] == tested and len(docs) == 8
    assert visual(docs[0])[0].size == (96, 72) and "Japan" not in text(docs[0])

    replies = [
        "Japan.",
        "I don't know",
        "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 503",
        "Peru",
        *map(target, docs[4:]),
    ]
    samples = [
        {"filtered_resps": said, **process(doc, [said])} for doc, said in zip(docs, replies, strict=True)
    ]
    assert [one["exact_match"] for one in samples] == [1, 0, 0, 0, 1, 1, 1, 1]
    withhold(tested[3])
    log = write_log([*samples, samples[0], {"doc_id": 9}, samples[1] | {"curatorium_row": 5}])
    result = read(log)
    assert (result.status, result.json["created"], result.json["rejected"]) == (1, 7, 4)
    fields, pairs = (Run.objects.get(pk=one["run"]) for one in result.json["runs"])
    assert list(fields.proposals.order_by("pk").values_list("status", "value")) == [
        ("proposed", "Japan"),
        ("abstained", ""),
        ("failed", ""),
    ]
    for run, figure in ((fields, ("origin", 0.5, 2)), (pairs, ("vqa", 1, 4))):
        assert command("judge", "--run", run.pk).status == 0
        scored = command("score", "--run", run.pk, "--snapshot", snapshot.name).json["fields"][figure[0]]
        assert (scored["accuracy"], scored["n"]) == figure[1:]

    with log.open("rb") as file:
        again = api(curator).post(
            "/api/v1/benchmarks/logs/", {"file": file, "name": "Elsewhere"}, format="multipart"
        )
    assert (again.status_code, again.json()["created"], again.json()["unchanged"]) == (201, 0, 7)
    assert "never change" in read(write_log(samples[:2])).json["error"]
    assert "not its results" in read(write_log([{"results": {}}]), "Other").json["error"]
    assert read(scratch() / "absent").status == 2 and Proposal.objects.count() == 7
    client.force_login(curator)
    with log.open("rb") as file:
        page = client.post("/benchmarks/logs/", {"log-file": file, "log-name": "By page"}, follow=True)
    assert page.status_code == 200 and "7 new answers" in page.text

    Object.objects.update(split_group="0" * 16)
    source = ("--collection", "Museum", "--include-imported", "--format", "lmms-eval", "--out", folder)
    assert "no test row" in command("export", *source).json["error"]


def test_logs_of_cvqa_from_pangeas_fork_make_one_run():
    def log(task, replies, rows):
        docs = ({name: value for name, value in row.items() if name != "image"} for row in rows)
        logs = [{"doc": doc, "filtered_resps": [said]} for doc, said in zip(docs, replies, strict=True)]
        return write_log([{"args": {}, "model_configs": {"task": task}, "logs": logs}], "log.json")

    rows = cvqa_rows()
    local = log("cvqa", ["Answer: B", "I would say C.", "Hmm", "A"], [*rows, cvqa_row("9_0", 0)])
    assert "own files first" in read(local).json["error"]
    command("benchmark", "add", write_parquet(rows), "--collection", "CVQA")
    counts = read(local).json["results"]["settings"]["local"]["outcomes"]
    assert (counts["correct"], counts["incorrect"], counts["unreadable"]) == (1, 1, 1)
    both = read(log("cvqa_translated", ["B", "B", "Corn"], rows)).json["results"]["settings"]
    assert both["english"]["change"]["difference"] == pytest.approx(2 / 3)
    assert "never change" in read(log("cvqa", "DDD", rows)).json["error"]
