"""A served site on which things go wrong, and a curator who keeps count of what it has acknowledged."""

import html
import json
import os
import signal
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.support.making import picture
from tests.support.processes import eventually, use_link

RIG = Path(__file__).with_name("rig")
OBJECTS, FIELDS = 36, 5  # three chunks of a run
ODD_ONE, ODD_SIZE = "35", (80, 80)  # by which the model server knows its picture


class Stage:
    def __init__(self, site, model):
        self.site, self.model, self.query = site, model, site.query
        self.acknowledged = {}  # by request key, how many decisions it held
        site.env |= {
            "CURATORIUM_LEASE_SECONDS": "5",
            "TEST_TRAP": str(site.folder / "trap"),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(RIG), site.env.get("PYTHONPATH")])),
        }

    def open(self, model_timeout=60):
        site = self.site
        link = urlsplit(site.serve("serve")["sign_in"])
        self.server = site.started[-1]
        for name in map(str, range(OBJECTS)):
            picture(name, ODD_SIZE if name == ODD_ONE else (96, 72)).save(site.folder / f"{name}.jpg")
        site.run("import", self.table(OBJECTS), "--collection", "Museum")
        served = ("--url", self.model.url, "--timeout", model_timeout, "--concurrency", 8)
        site.run("model", "add", "Mock", "--model", "mock", *served, "--default")
        fresh = httpx.Limits(max_keepalive_connections=0)  # or the server may close one just as it is used
        self.browser = httpx.Client(
            base_url=f"http://{link.netloc}", timeout=120, trust_env=False, limits=fresh
        )
        use_link(self.browser, link.path)
        self.browser.headers["X-CSRFToken"] = self.browser.cookies["csrftoken"]
        eventually(lambda: self.query("SELECT COUNT(*) FROM jobs_worker") == [(2,)])

    def table(self, count, prefix=""):
        path = self.site.folder / f"{prefix}objects.csv"
        path.write_text("id,title\n" + "".join(f"{prefix}{n},Jar {n}\n" for n in range(count)))
        return path

    @contextmanager
    def trap(self, statement, allowing=0):
        """Gives a function that waits for a process to be caught, and gives its id. It goes on afterwards."""
        folder = self.site.folder
        (folder / "setting").write_text(json.dumps([statement, allowing, uuid.uuid4().hex]))
        (folder / "setting").rename(folder / "trap")
        try:
            yield lambda: eventually((folder / "caught").exists) and int((folder / "caught").read_text())
        finally:
            (folder / "caught").unlink(missing_ok=True)

    def children(self, pid=None):
        pid = pid or self.server.pid
        return [int(one) for one in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def kill(self, *pids):
        """Only what this test started, or what `serve` started for it."""
        ours = [one.pid for one in self.site.started] + self.children()
        ours += [grandchild for child in self.children() for grandchild in self.children(child)]
        for pid in pids:
            assert pid in ours
            os.kill(pid, signal.SIGKILL)

    def page(self, path):
        return html.unescape(self.browser.get(path).text)

    def says(self, path, words):
        eventually(lambda: words in self.page(path))

    def start_run(self):
        return self.browser.post("/runs/start/", data={"collection": "Museum"}).headers["Location"]

    def finishes(self, run, failed=0):
        """The run ends by itself, with each field proposed once and each object queued once."""
        self.says(run, f"Finished{' with failures' * bool(failed)}: {OBJECTS} objects")
        of_run = f"WHERE run_id = {run.split('/')[2]}"
        counts = dict(self.query(f"SELECT status, COUNT(*) FROM proposals_proposal {of_run} GROUP BY status"))
        assert (counts.pop("failed", 0), sum(counts.values())) == (
            failed * FIELDS,
            (OBJECTS - failed) * FIELDS,
        )
        assert self.query(f"SELECT COUNT(*) FROM review_item {of_run}") == [(OBJECTS - failed,)]

    def start_export(self, collection="Museum"):
        asked = {"collection": collection, "format": "jsonl"}
        return self.browser.post("/api/v1/exports/", json=asked).raise_for_status().json()["id"]

    def download(self, export):
        link = eventually(lambda: self.browser.get(f"/api/v1/exports/{export}/").json()["download"])
        return self.browser.get(link).raise_for_status().content

    def next_decision(self):
        """A function that sends the next item's decision, under the same key each time."""
        item = self.browser.post("/api/v1/review/next/", json={}).raise_for_status().json()
        key = uuid.uuid4().hex
        decisions = [{"proposal": one["id"], "action": "correct", "value": key} for one in item["proposals"]]

        def send():
            body = {"version": item["version"], "request_key": key, "decisions": decisions}
            reply = self.browser.post(f"/api/v1/review/{item['item']}/decide/", json=body)
            if reply.status_code == 201:
                self.acknowledged[key] = len(decisions)
            return reply

        return send

    def holds_just_what_was_acknowledged(self):
        decided = "SELECT request_key, COUNT(d.id) FROM review_submission s LEFT JOIN review_decision d"
        assert dict(self.query(f"{decided} ON submission_id = s.id GROUP BY 1")) == self.acknowledged != {}
        claimed = "SELECT wording, COUNT(*) FROM catalog_claim WHERE confirmed GROUP BY 1"
        assert dict(self.query(claimed)) == self.acknowledged
        assert self.query("SELECT SUM(by_people) FROM review_stratum") == [(len(self.acknowledged),)]

    def has_imported(self, collection, count):
        """Once its page says so, each record is there once."""
        named = f"(SELECT id FROM catalog_collection WHERE name = '{collection}')"
        [(pk,)] = self.query(f"SELECT id FROM ingest_import WHERE collection_id = {named}")
        self.says(f"/imports/{pk}/", f"Finished: {count:,} records")
        assert self.query(f"SELECT created, unchanged FROM ingest_import WHERE id = {pk}") == [(count, 0)]
        claims = "COUNT(*), COUNT(DISTINCT o.id) FROM catalog_object o JOIN catalog_claim ON object_id = o.id"
        assert self.query(f"SELECT {claims} WHERE collection_id = {named}") == [(count, count)]
        return self.page(f"/imports/{pk}/")
