import json
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import httpx
import jsonschema
import pytest

from curatorium.catalog.models import Object
from curatorium.catalog.vocabularies import services
from curatorium.catalog.vocabularies.authorities import authority_link
from curatorium.catalog.vocabularies.keys import plain
from curatorium.catalog.vocabularies.matching import match
from curatorium.catalog.vocabularies.models import Vocabulary
from curatorium.catalog.vocabularies.queries import concepts_at, concepts_named
from curatorium.core.jobs.models import Job
from curatorium.core.options import ALLOWED_HOSTS_OPTION, set_option
from tests.support.making import command, make_collection, work_off
from tests.support.needs import shared_data
from tests.support.processes import eventually, free_port

pytestmark = pytest.mark.django_db
SPACE = "https://places.example/id/"
ENTITIES = [("1", "Córdoba", "city in Spain"), ("2", "Córdoba", "city in Argentina"), ("3", "Lima", "")]


def specification(name):
    return json.loads(shared_data(f"vocabularies/reconciliation/{name}.json").read_text())


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/places.csv":
            return self.send(b"label\nLima\n")
        return self.send({"versions": ["0.2"], "name": "Places", "identifierSpace": SPACE, "batchSize": 2})

    def do_POST(self):
        batch = json.loads(
            parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["queries"][0]
        )
        self.server.batches.append(batch)
        self.send(self.server.reply(batch))

    def send(self, body):
        self.send_response(body if isinstance(body, int) else 200)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


def answer(batch):
    def results(text):
        found = [one for one in ENTITIES if plain(one[1]) == plain(text)]
        return [
            {"id": key, "name": name, "description": about, "score": 100, "match": not at}
            for at, (key, name, about) in enumerate(found)
        ]

    return {key: {"result": results(query["query"])} for key, query in batch.items()}


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Service) as made:
        made.batches, made.reply, made.url = [], answer, f"http://127.0.0.1:{made.server_port}/"
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


@pytest.fixture
def service(server):
    assert (
        command("vocabulary", "add", "Places", server.url, "--field", "origin", "--type", "/town").status == 0
    )
    return server


def collect(*origins):
    rows = [{"id": at, "origin": origin, "title": "Unsent"} for at, origin in enumerate(origins)]
    return make_collection(rows, images=False)


def reconcile():
    result = command("reconcile", "--collection", "Museum", "--field", "origin")
    return result.status, {one["value"]: one["uri"] or one["status"] for one in result.json["matches"]}


def test_values_go_in_batches_once_and_never_those_of_withheld_objects(service):
    collect("Córdoba", "Cordoba, Argentina", "Lima", "Lima, Ohio", "Atlantis", "Sacred grove")
    Object.objects.filter(external_id="5").update(withheld=True)
    expected = {"Córdoba": "unclear", "Cordoba, Argentina": f"{SPACE}2", "Lima": f"{SPACE}3"}
    assert reconcile() == (
        0,
        expected | {"Lima, Ohio": "unclear", "Atlantis": "none", "Sacred grove": "withheld"},
    )
    sent = json.dumps(service.batches)
    assert max(map(len, service.batches)) == 2 and "Sacred" not in sent and "Unsent" not in sent
    reconcile()
    assert match("origin", ["Quito"])["Quito"].candidates == [] and json.dumps(service.batches) == sent
    assert (
        concepts_at([f"{SPACE}3"])[f"{SPACE}3"].label == "Lima" and concepts_named("origin", ["Lima"]) == {}
    )
    assert authority_link(f"{SPACE}77", "origin") == f"{SPACE}77"


@pytest.mark.parametrize(
    "reply", [500, b"<html>", {}, {"q0": {"error": "x"}}, {"q0": {"result": [{"score": 1}]}}]
)
def test_a_failed_look_up_is_not_no_match_and_is_tried_again(service, reply):
    collect("Lima")
    service.reply = lambda batch: reply
    assert reconcile() == (1, {"Lima": "failed"})
    service.reply = answer
    assert reconcile() == (0, {"Lima": f"{SPACE}3"})


def test_a_service_that_keeps_failing_is_left_alone(service):
    service.reply = lambda batch: 500
    found = match("origin", [f"Town {at}" for at in range(20)], outside=True)
    assert len(service.batches) == 3 and all("500" in one.failure for one in found.values())


def test_typing_asks_a_service_only_about_an_object_that_is_not_withheld(service, curator, client):
    museum = collect("Peru", "Peru")
    Object.objects.filter(external_id="1").update(withheld=True)
    shown, withheld = Object.objects.order_by("external_id").values_list("pk", flat=True)
    client.force_login(curator)

    def typed(text, **more):
        return client.get(f"/review/terms/{museum.pk}/", {"field": "origin", "q": text, **more}).json()

    assert typed("Lima", object=shown)["outside"] and not typed("Lima", object=withheld)["outside"]
    assert typed("Lima", object=withheld, outside=1)["terms"] == typed("Lima", outside=1)["terms"] == []
    assert service.batches == []
    assert [one["authority"] for one in typed("Lima", object=shown, outside=1)["terms"]] == [f"{SPACE}3"]
    service.reply = lambda batch: 500
    assert "failed" in typed("Quito", object=shown, outside=1)["reading"]


def test_in_a_browser_a_private_host_must_be_allowed(server, admin, client):
    client.force_login(admin)
    page = client.post(
        "/vocabularies/", {"name": "A", "field": "origin", "address": f"{server.url}places.csv"}
    ).url
    work_off()
    assert "private or local address" in client.get(page).text
    set_option(ALLOWED_HOSTS_OPTION, ["127.0.0.1"])
    client.post(f"{page}change/", {"action": "resume"})
    work_off()
    assert Vocabulary.objects.get().concept_count == 1


def test_an_offered_service_is_off_until_an_admin_turns_it_on(server, admin, client, monkeypatch):
    monkeypatch.setitem(services.OFFERED, "getty-tgn", services.Offer("Getty TGN", server.url, "/tgn"))
    set_option(ALLOWED_HOSTS_OPTION, ["127.0.0.1"])
    client.force_login(admin)
    assert "Getty TGN" in client.get("/vocabularies/").text and not Job.objects.exists()
    page = client.post("/vocabularies/turn-on/", {"offer": "getty-tgn", "field": "origin"}).url
    work_off()
    assert "city in Spain" in client.get(page, {"q": "Cordoba"}).text
    assert server.batches == [{"q0": {"query": "Cordoba", "limit": 10, "type": "/tgn"}}]


def test_the_client_keeps_to_the_specification(service):
    service.reply = lambda batch: specification("examples-reconciliation-result-batch-example-full")
    found = services.look_up(Vocabulary.objects.get(), ['"Ä&=\n', "Urbaniak"])
    assert found['"Ä&=\n'].failure and found["Urbaniak"].concepts[1].label == "Urbaniak, Jan"
    (batch,) = service.batches
    jsonschema.Draft7Validator(specification("schemas-reconciliation-query-batch")).validate(batch)
    jsonschema.Draft7Validator(specification("schemas-reconciliation-result-batch")).validate(
        answer({"q": {"query": "Lima"}})
    )
    getty, wikidata = (
        services.service_of(specification(f"examples-manifest-{one}"), "") for one in ("getty", "wikidata")
    )
    assert services.uri_of(getty, "aat/300010662") == "http://vocab.getty.edu/aat/300010662"
    assert services.uri_of(wikidata, "Q42") == "http://www.wikidata.org/entity/Q42"
    assert (getty["batch"], getty["suggest"]) == (50, "") and wikidata["suggest"].endswith(
        "/en/suggest/entity"
    )


@pytest.mark.full
@pytest.mark.any_database
def test_against_datasette_reconcile(tmp_path):
    if not (program := shutil.which("datasette")):
        pytest.skip("no datasette, with datasette-reconcile, on PATH")
    with closing(sqlite3.connect(tmp_path / "t.db")) as database, database:
        database.execute("CREATE TABLE places (id TEXT PRIMARY KEY, name TEXT, about TEXT)")
        database.executemany("INSERT INTO places VALUES (?, ?, ?)", [*ENTITIES, ("4", "Limassol", "")])
    plugin = {"id_field": "id", "name_field": "name", "description_field": "about", "identifierSpace": SPACE}
    tables = {"places": {"plugins": {"datasette-reconcile": plugin}}}
    (tmp_path / "m.json").write_text(json.dumps({"databases": {"t": {"tables": tables}}}))
    url = f"http://127.0.0.1:{(port := free_port())}/t/places/-/reconcile"

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).is_success

    with subprocess.Popen([program, "t.db", "-m", "m.json", "-p", str(port)], cwd=tmp_path) as process:
        try:
            eventually(is_up, 60)
            assert command("vocabulary", "add", "Places", url, "--field", "origin").json["kind"] == "service"
            collect("Córdoba", "Córdoba, Spain", "Lima", "Limas", "Atlantis")
            expected = {"Córdoba": "unclear", "Córdoba, Spain": f"{SPACE}1", "Lima": f"{SPACE}3"}
            assert reconcile() == (0, expected | {"Limas": "unclear", "Atlantis": "none"})
            typed = services.complete(Vocabulary.objects.get(), "Lim")
            assert {one.label for one in typed.concepts} == {"Lima", "Limassol"}
        finally:
            process.terminate()
    assert "failed" in match("origin", ["Quito"], outside=True)["Quito"].failure
