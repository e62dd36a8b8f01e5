import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curatorium.core.errors import Refused
from curatorium.imports.culturalground.streams import Stream
from curatorium.imports.readers import json_stream, limits, read
from tests.support.readings import facts, ids, words

ROWS = [{"id": "007", "title": "Bowl"}, {"id": "1990.10", "title": "Cup"}]
SHAPES = {
    "list": ROWS,
    "lines": "\n".join(map(json.dumps, ROWS)),
    "joined end to end": "".join(json.dumps(row, indent=1) for row in ROWS),
    "UTF-16": json.dumps(ROWS).encode("utf-16"),
    "ids as numbers": '[{"id": "007", "title": "Bowl"}, {"id": 1990.10, "title": "Cup"}]',
    "wrapped": {"response": {"rows": ROWS}},
    "wrapped under any name": {"museum": "Ours", "holdings": ROWS},
    "wrapped with its own id": {"id": "export-1", "objects": ROWS},
    "filed by id": {row["id"]: {"title": row["title"]} for row in ROWS},
    "rows under a header": [["id", "title"], *(list(row.values()) for row in ROWS)],
    "language maps": [{**row, "title": {"en": row["title"]}} for row in ROWS],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_records(records, shape):
    assert [{"id": each.external_id, "title": facts(each)[0]} for each in records(SHAPES[shape])] == ROWS


def test_the_jsonl_export_reads_back(records):
    fields = {"title": ["A; B", "C"], "creator": ["Ann; Bea"], "period": ["Edo", "1850"], "culture": []}
    (record,) = records({"external_id": "007", "fields": fields, "images": [{"path": "i/a.jpg", "width": 3}]})
    assert {name: words(record, name) for name in record.fields} == fields
    assert (record.external_id, [image.location for image in record.images]) == ("007", ["i/a.jpg"])


def test_a_key_that_first_appears_late_is_still_read(records):
    found = records(
        [{"accession_number": n} for n in range(300)] + [{"accession_number": "x", "id": 1, "artist": "A"}]
    )
    assert (found[-1].external_id, words(found[-1], "creator")) == ("x", ["A"])


def test_one_bad_line_spoils_only_itself(records):
    deep = '{"id": 5, "x": ' + "[" * 70 + "]" * 70 + "}"
    found = records(f'{{"id": 1}}\n{{"id": 2, oops}}\n\n{{"id": 3, "title": "a\\ud800\\u0000"}}\n{deep}\n7\n')
    assert ids(found) == ["1", "rejected: line 2", "3", "rejected: line 5", "rejected: line 6"]
    assert (words(found[2], "title"), len(found[2].warnings)) == (["a\ufffd\ufffd"], 1)


@pytest.mark.parametrize("form", ["%s\n%s\n%s", "[%s,\n%s,\n%s]"])
def test_bad_bytes_are_an_error_with_their_line(written, form):
    text = form % ('{"id": 1}', '{"id": 2, "title": "Dürer"}', '{"id": 3}')
    path = written(text.encode("cp1252"))
    found = list(read(path).records)
    assert ids(found) == ["1", "rejected: line 2", "3"]
    assert "line 2 holds bytes that are not UTF-8" in found[1].reason
    assert words(list(read(path, encoding="cp1252").records)[1], "title") == ["Dürer"]
    pairs = [node for _, node in Stream(path)]
    assert (pairs[::2], "not UTF-8" in pairs[1].cause) == ([{"id": 1}, {"id": 3}], True)
    assert list(Stream(path, "cp1252"))[1] == (2, {"id": 2, "title": "Dürer"})


def test_bad_bytes_inside_a_wrapper_refuse_the_file(records):
    with pytest.raises(Refused, match="line 3 holds bytes that are not UTF-8"):
        records(b'{"records": [\n{"id": 1},\n{"id": "\xfc"}\n]}')


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"id": 1},\n{"id": 2', "line 3 is not valid JSON: the file is cut short"),
        (json.dumps([{"id": n} for n in range(500)])[:-1], "upload: line 1 .* cut short"),
        ("[" * 100_000, "nested more than 64 deep"),
        ({"data": [], "pagination": {"total": 0}}, "found nothing"),
        ({"total": 0, "objectIDs": None}, "search result"),
        ({"status": 404, "error": "Not found", "detail": "No such item"}, "error message.*No such item"),
        ({"data": {"id": 1, "api_model": "agents", "title": "Monet"}}, "record of agents"),
        ({"external_id": "1", "field": "title", "value": "Bowl"}, "--as-run"),
        ({"entities": {"Q0": {"id": "Q0", "missing": ""}}}, "Q0 does not exist"),
        (
            {"@context": "https://linked.art/ns/v1/linked-art.json", "id": "x", "type": "Person"},
            "Linked Art Person",
        ),
    ],
    ids=range(10),
)
def test_what_holds_no_records_says_why(records, content, message):
    with pytest.raises(Refused, match=message):
        records(content)


def test_a_huge_wrapper_streams_in_flat_memory(written, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 50_000)
    monkeypatch.setattr(json_stream, "_BLOCK", 4096)
    rows = [{"id": n, "title": "x" * 5000} for n in range(2500)]
    path = written({"info": {"total": 1}, "tags": ["a"], "response": {"rows": rows}, "end": True})
    tracemalloc.start()
    count = sum(int(record.external_id) == n for n, record in enumerate(read(path).records))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < path.stat().st_size / 2) == (2500, True)
    with pytest.raises(Refused, match="a record is longer than"):
        list(read(written([{"id": 1, "title": "x" * 60_000}])).records)


SCALARS = st.none() | st.booleans() | st.integers() | st.text('a"\\\né😀[{', max_size=6)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner), max_leaves=6
)


@given(st.lists(VALUES, min_size=1, max_size=4), st.integers(1, 30), st.sampled_from([None, 1]))
def test_block_edges_change_nothing(tmp_path_factory, values, block, indent):
    rows = [{"id": n, "other": value} for n, value in enumerate(values)]
    path = tmp_path_factory.getbasetemp() / "edges.json"
    path.write_text(json.dumps(rows, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_BLOCK", block)
        assert [record.raw for record in read(path).records] == rows
