"""Asks the site in CURATORIUM_HOME what it holds, through its commands, pages and API, and prints JSON.

`visit.py ask SIGN_IN`, run with a release's own code, gave its `answers.json`.
`visit.py work SIGN_IN` decides, undoes, releases and exports.
"""

import csv
import gc
import hashlib
import html
import io
import json
import os
import re
import sys
import tempfile
import threading
from http.server import HTTPServer
from pathlib import Path

import django

gc.set_threshold(10_000)  # as the command does
os.environ["DJANGO_SETTINGS_MODULE"] = "curatorium.site.settings"
django.setup()

# ruff: noqa: E402
from django.test import Client

from curatorium.catalog.models import Object
from curatorium.inference.proposals.models import Profile
from curatorium.review.models import Submission
from tests.support.making import command, picture
from tests.support.model_server import Handler

SIGN_IN = json.loads(Path(sys.argv[2]).read_text())
OUT = Path(tempfile.mkdtemp(dir=os.environ["CURATORIUM_HOME"]))


def said(*arguments):
    return command(*arguments).json


def api(path, body=None, name="admin"):
    client = Client(headers={"Host": "localhost", "Authorization": f"Token {SIGN_IN['tokens'][name]}"})
    path = f"/api/v1/{path}"
    return client.get(path) if body is None else client.post(path, body, "application/json")


def objects():
    return {one["external_id"]: one for one in api("objects/?collection=Museum").json()["results"]}


def signed_in():
    browser = Client(headers={"Host": "localhost"})
    browser.post("/sign-in/", {"username": "curator", "password": SIGN_IN["password"]})
    return browser


def kept_export():
    download = api("exports/1/download/")
    return download.status_code == 200 and hashlib.sha256(download.getvalue()).hexdigest()


def histories():
    """The words under History, on each object's page."""
    browser, found = signed_in(), {}
    for obj in Object.objects.filter(collection__name="Museum"):
        page = browser.get(f"/objects/{obj.pk}/").text
        history = re.sub(
            "<button.*?</button>", "", page.partition('id="history">')[2].partition("</details>")[0]
        )
        found[obj.external_id] = " ".join(html.unescape(re.sub("<[^>]*>", " ", history)).split())
    return found


def export(format, *source):
    out = Path(tempfile.mkdtemp(dir=OUT)) / "export"
    result = command("export", *(source or ("--collection", "Museum")), "--format", format, "--out", out)
    if result.status:
        return result.json
    if format == "llava":
        rows = [
            row | {"split": one.stem} for one in out.glob("*.json") for row in json.loads(one.read_text())
        ]
        return {f"{row['id']} {row['language']}": row for row in rows}
    text = out.read_text(encoding="utf-8-sig")
    rows = csv.DictReader(io.StringIO(text)) if "csv" in format else map(json.loads, text.splitlines())
    return {f"{row.get('external_id') or row['id']} {row.get('field', '')}".strip(): row for row in rows}


def keys_received():
    received = []

    class Noting(Handler):
        def do_POST(self):
            received.append(self.headers["Authorization"])
            super().do_POST()

    with HTTPServer(("127.0.0.1", 0), Noting) as server:
        server.before = lambda picture: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        profile = Profile.objects.filter(name="Served")
        profile.update(
            engine=profile.get().engine | {"base_url": f"http://127.0.0.1:{server.server_port}/v1"}
        )
        picture("any").save(OUT / "any.jpg")
        said("ask", OUT / "any.jpg", "Where is this from?", "--model", "Served")
        server.shutdown()
    return received


def ask():
    snapshots = [one["snapshot"] for one in said("snapshot", "list")]
    return {
        "objects": objects(),
        "withheld": sorted(Object.objects.filter(withheld=True).values_list("external_id", flat=True)),
        "histories": histories(),
        "pairs": {one["language"]: one for one in api("pairs/?collection=Ground").json()["results"]},
        "jsonl": export("jsonl"),
        "csv": export("csv"),
        "changes": export("changes-csv"),
        "proposals": export("proposals", "--collection", "Museum", "--run", "Other system"),
        "training rows": export("llava"),
        "training pairs": export("llava", "--collection", "Ground"),
        "kept export": kept_export(),
        "snapshots": {name: said("snapshot", "show", name) for name in snapshots},
        "snapshot rows": {name: export("llava", "--snapshot", name) for name in snapshots},
        "score": said("score", "--kept", 1),
        "lessons": said("lessons"),
        "profiles": said("model", "list"),
        "keys received": keys_received(),
        "tokens": {name: api("objects/", name=name).status_code for name in SIGN_IN["tokens"]},
    }


def work():
    item = api("review/next/", {"collection": "Museum"}, "curator").json()
    proposal, name = item["proposals"][0], item["object"]["external_id"]
    decision = {"proposal": proposal["id"], "action": "correct", "value": "1801"}
    sheet = {"version": item["version"], "request_key": "after the upgrade", "decisions": [decision]}
    replies = [api(f"review/{item['item']}/decide/", sheet, "curator")]
    for corrected in ("007", "adopted"):
        old = Submission.objects.get(decisions__object__external_id=corrected)
        replies.append(api(f"submissions/{old.pk}/undo/", {}))
    replies.append(api("pair-decisions/1/undo/", {}, "annotator"))
    signed_in().post(f"/objects/{objects()['labelled']['id']}/withhold/", {"release": ""})
    exported = export("jsonl")
    return {
        "released": [exported["labelled"], kept_export(), export("llava", "--snapshot", "everything")],
        "statuses": [reply.status_code for reply in replies],
        "decided": exported[name]["fields"][proposal["field"]],
        "origins": {name: exported[name]["fields"]["origin"] for name in ("007", "adopted")},
        "answer": api("pairs/1/").json()["answer"],
    }


print(json.dumps({"ask": ask, "work": work}[sys.argv[1]](), indent=1, ensure_ascii=False, sort_keys=True))
