"""Wherever JSON comes in, nesting is an error with a cause, whether Python can still read it or not."""

import json

import pytest

from tests.support.benchmarks import cvqa_row, write_parquet
from tests.support.making import command, picture, scratch
from tests.support.pairs import record
from tests.support.routes import routes

DEPTHS = [70, 400, 900, 100_000]


def nested(depth):
    return "[" * depth + "]" * depth


def test_no_route_of_the_api_fails_on_it(run, admin, api):
    client, refused = api(admin), set()
    for path, _, _ in routes(run.items.earliest("pk").pk):
        if path.endswith("/revoke/"):  # it takes no body, and would end this very token
            continue
        for depth in DEPTHS if path.startswith("/api/v1/") else ():
            reply = client.post(path, f'{{"collection": {nested(depth)}}}', content_type="application/json")
            assert reply.status_code < 500
            if reply.status_code == 400 and "more than 64 levels" in reply.text:
                refused.add((path, depth))
    assert {("/api/v1/review/next/", depth) for depth in DEPTHS} <= refused
    allowed = f'{{"collection": "Museum", "note": {nested(63)}}}'
    assert client.post("/api/v1/review/next/", allowed, content_type="application/json").status_code == 200


MARVL = {"concept": "1-jar", "language": "id", "caption": "Dua guci.", "label": True, "id": "id-0"}
CVQA = cvqa_row("1_0", 1) | {"image": None}
FILES = {
    "objects": ({"id": "1"}, "title", ["import"]),
    "pairs": (record(), "options", ["import"]),
    "proposals": ({"external_id": "007", "field": "origin", "value": "Peru"}, "value", ["import"]),
    "log": ({"doc": CVQA, "filtered_resps": ["A"]}, "doc", ["benchmark", "log"]),
    "benchmark": (MARVL | {"left_img": "1-1.jpg", "right_img": "1-1.jpg"}, "caption", ["benchmark", "add"]),
}


@pytest.mark.parametrize("kind", FILES)
def test_in_a_file_it_costs_only_its_line(museum, kind):
    (row, key, arguments), folder = FILES[kind], scratch()
    lines = [json.dumps(row | {key: "DEEP"}).replace('"DEEP"', nested(depth)) for depth in DEPTHS]
    (path := folder / "samples_cvqa.jsonl").write_text("\n".join([json.dumps(row), *lines]))
    more = ["--collection", "Museum", *["--as-run", "Run"] * (kind == "proposals")]
    if kind == "log":
        command("benchmark", "add", write_parquet([cvqa_row("1_0", 1)]), "--collection", "CVQA")
        more = ["--name", "Log"]
    elif kind == "benchmark":
        picture("jar").save(folder / "1-1.jpg")
        more = ["--collection", "MaRVL", "--images", folder]
    result = command(*arguments, path, *more)
    assert (result.status, result.json.get("created"), result.json.get("rejected")) == (1, 1, len(DEPTHS)), (
        result
    )
