"""Against a stand-in on loopback, written from what huggingface_hub sends and reads."""

import base64
import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow.parquet as pq
import pytest
import yaml
from huggingface_hub import HfApi, constants

from curatorium.catalog.models import Object
from curatorium.core.accounts.models import AuditEntry
from curatorium.datasets.licences import licence_named
from tests.support.making import command, make_collection
from tests.support.snapshots import frozen, ids_in, withhold

KEPT, CLOSED, BARE = ids_in("train", 3)
[TESTED] = ids_in("test", 1)
RIGHTS = {KEPT: "CC0", TESTED: "CC BY-SA 4.0", CLOSED: "CC BY-NC 4.0", BARE: ""}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files = [{"rfilename": name} for name in self.server.files]
        self.reply(200, {"id": "us/set", "private": self.server.private, "siblings": files})

    def do_PUT(self):
        content, hub = self.body(), self.server
        if len(hub.sent) == hub.breaks_after:
            return self.reply(400, {"error": "Broken off"})
        hub.sent.append(oid := hashlib.sha256(content).hexdigest())
        hub.blobs[oid] = content
        return self.reply(200, {})

    def do_POST(self):
        hub, lines = self.server, list(map(json.loads, self.body().splitlines()))
        if hub.refuses:
            return self.reply(401, {"error": "Invalid token"})
        if self.path == "/api/repos/create":
            is_there = hub.private is not None
            hub.private = hub.private if is_there else lines[0]["visibility"] == "private"
            return self.reply(409 if is_there else 200, {"url": f"{hub.url}/datasets/us/set"})
        if self.path == "/api/datasets/us/set/preupload/main":
            modes = {
                one["path"]: "lfs" if ".parquet" in one["path"] else "regular" for one in lines[0]["files"]
            }
            files = [
                {"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()
            ]
            return self.reply(200, {"files": files})
        if self.path == "/datasets/us/set.git/info/lfs/objects/batch":
            upload = {"actions": {"upload": {"href": f"{hub.url}/blob"}}}
            objects = [one | ({} if one["oid"] in hub.blobs else upload) for one in lines[0]["objects"]]
            return self.reply(200, {"objects": objects})
        if self.path == "/api/datasets/us/set/commit/main":
            for key, one in ((line["key"], line["value"]) for line in lines[1:]):
                if key == "deletedFile":
                    del hub.files[one["path"]]
                else:
                    hub.files[one["path"]] = (
                        hub.blobs[one["oid"]] if "oid" in one else base64.b64decode(one["content"])
                    )
            return self.reply(
                200, {"commitUrl": f"{hub.url}/datasets/us/set/commit/1", "commitOid": "a" * 40}
            )
        return self.reply(200 if self.path == "/api/validate-yaml" else 404, {})

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def reply(self, status, document):
        self.send_response(status)
        self.send_header("Content-Length", len(content := json.dumps(document).encode()))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.url, server.private = f"http://127.0.0.1:{server.server_port}", None
    server.files, server.blobs, server.sent, server.breaks_after, server.refuses = {}, {}, [], None, False
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    for name in ("XET", "TELEMETRY", "IMPLICIT_TOKEN"):
        monkeypatch.setattr(constants, f"HF_HUB_DISABLE_{name}", True)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert HfApi().endpoint == server.url
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def publish(db):
    make_collection([{"id": name, "title": f"Jar {name}"} for name in RIGHTS])
    for name, rights in RIGHTS.items():
        Object.objects.filter(external_id=name).update(rights=rights)
    snapshot = frozen("source")
    return lambda *more: command("publish", "--snapshot", snapshot.name, "--to", "us/set", *more)


def held(hub):
    tables = (pq.read_table(io.BytesIO(file)) for name, file in hub.files.items() if ".parquet" in name)
    card = yaml.safe_load(hub.files["README.md"].decode().split("---")[1])
    return {name for table in tables for name in table["external_id"].to_pylist()}, card["license"]


def test_open_rows_go_privately_under_their_own_licences_and_others_only_if_chosen(hub, publish):
    assert publish().json == {
        **{"url": f"{hub.url}/datasets/us/set", "private": True, "rows": 2, "left_out": 2},
        "left_out_by_licence": {"CC BY-NC 4.0": 1, "(none)": 1},
    }
    assert hub.private and held(hub) == ({KEPT, TESTED}, ["cc-by-sa-4.0", "cc0-1.0"])
    assert "us/set" in AuditEntry.objects.get(event="export").text
    assert b"BY-NC" not in b"".join(hub.files.values())
    hub.files["data/train-00001.parquet"] = b"of an earlier, larger snapshot"
    assert publish("--licence", "(none)", "--public").json["private"]
    assert held(hub) == ({KEPT, TESTED, BARE}, ["cc-by-sa-4.0", "cc0-1.0", "other"])


def test_a_broken_upload_shows_nothing_and_goes_on_where_it_stopped(hub, publish, monkeypatch):
    preupload = HfApi.preupload_lfs_files
    monkeypatch.setattr(HfApi, "preupload_lfs_files", lambda *a, **k: preupload(*a, **k | {"num_threads": 1}))
    hub.breaks_after = 1
    assert "Run it again" in publish().json["error"]
    assert (len(hub.sent), hub.files) == (1, {})
    hub.breaks_after = None
    assert publish().status == 0
    assert len(hub.sent) == 2 and held(hub)[0] == {KEPT, TESTED}


def test_nothing_goes_where_or_when_it_should_not(hub, publish, monkeypatch):
    assert "They have" in publish("--licence", "CC-NC").json["error"]
    assert "OWNER/NAME" in publish("--to", "set").json["error"]
    assert "Nothing was sent" in publish("--format", "dpo").json["error"]
    hub.refuses = True
    assert "HF_TOKEN" in publish().json["error"]
    hub.refuses, hub.private = False, False
    assert "--public" in publish().json["error"]
    hub.files = {"theirs.csv": b""}
    assert "another dataset" in publish("--public").json["error"]
    hub.files = {}
    monkeypatch.setattr(HfApi, "preupload_lfs_files", lambda *_, **__: withhold(KEPT))
    for _ in ("during", "before"):
        assert "withheld" in publish("--public").json["error"]
    assert not (hub.files or hub.sent)


def test_an_address_is_no_folder_to_export_to(publish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command(
        "export", "--collection", "Museum", "--format", "parquet", "--out", "hf://datasets/us/set"
    )
    assert "publish" in result.json["error"] and not (tmp_path / "hf:").exists()


@pytest.mark.parametrize(
    ("statement", "tag", "is_open"),
    [
        ("https://creativecommons.org/publicdomain/zero/1.0/", "cc0-1.0", True),
        ("CC0 1.0 Universal (CC0 1.0) Public Domain Dedication", "cc0-1.0", True),
        ("http://creativecommons.org/publicdomain/mark/1.0/", "other", True),
        ("Public Domain", "other", True),
        ("https://creativecommons.org/licenses/by/4.0/deed.de", "cc-by-4.0", True),
        ("Creative Commons Attribution-ShareAlike 4.0 International (CC BY-SA 4.0)", "cc-by-sa-4.0", True),
        ("CC BY-SA 3.0 de", "cc", True),
        ("CC-BY", "cc", True),
        ("CC BY-NC-SA 4.0", "cc-by-nc-sa-4.0", False),
        ("CC BY-ND 4.0", "cc-by-nd-4.0", False),
        ("CC BY 4.0 NC", "other", False),
        ("Not in the public domain", "other", False),
        ("Public domain?", "other", False),
        ("CC BY 4.0, for research only", "other", False),
        ("", "other", False),
    ],
)
def test_only_a_plain_statement_of_an_open_licence_is_open(statement, tag, is_open):
    assert licence_named(statement) == (tag, is_open)
