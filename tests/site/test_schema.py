import os
import re
import socket
import subprocess
import sys

import pytest
from django.core.management import call_command

from curatorium.core.accounts.actions import issue_token
from tests.support.busy_site import fill
from tests.support.communities import new_reviewer
from tests.support.glossaries import add_glossary
from tests.support.making import make_user
from tests.support.routes import routes
from tests.support.vocabularies import add_vocabulary, concept

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"
# Half the time a request names what exists, or it would seldom get past the first look-up.
SETTINGS = """
[dictionaries]
ids.values = [1, 2, 3, 4]
words.values = ["Museum", "Museum pairs", "1", "en", "Peru", "origin"]
collections.values = ["Museum", "Museum pairs"]

[generation.dictionaries]
integer = { dictionary = "ids", probability = 0.6 }
string = { dictionary = "words", probability = 0.4 }

[parameters]
"path.id" = { dictionary = "ids", probability = 0.8 }
"query.collection" = { dictionary = "collections", probability = 0.7 }
"body.collection" = { dictionary = "collections", probability = 0.7 }

# Or it might shut out the very person whose token it sends.
[[operations]]
include-operation-id = ["people_update", "people_revoke"]
parameters = { "path.id" = COLLEAGUE }
"""


def test_the_schema_is_valid_and_the_reference_shows_all_of_it(curator, client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    client.force_login(curator)
    schema, page = client.get("/api/v1/schema/").json(), client.get("/api/v1/").text
    served = {path for path, _, _ in routes(1) if path.startswith("/api/")} - {"/api/v1/", "/api/v1/schema/"}
    assert {re.sub(r"{\w+}", "1", path.replace("{size}", "thumb")) for path in schema["paths"]} == served
    assert all(f"<code>{path}</code>" in page for path in schema["paths"])
    assert {*re.findall('href="#([^"]+)"', page)} <= {*re.findall('id="([^"]+)"', page)}
    assert "<code>request_key</code>" in page and "Open to: curator, admin." in page
    assert list(schema["paths"]["/api/v1/vocabularies/"]["post"]["requestBody"]["content"]) == [
        "multipart/form-data"
    ]
    named = [one["operationId"] for methods in schema["paths"].values() for one in methods.values()]
    assert {"runs_list", "runs_create", "runs_judge", "collections_update", "decisions_list"} <= {*named}


@pytest.mark.full
@pytest.mark.as_deployed
def test_no_request_that_the_schema_suggests_breaks_the_server_or_the_schema(
    live_server, engine, admin, api, tmp_path, monkeypatch
):
    def only_this_machine(host, *more, look_up=socket.getaddrinfo, **options):
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror("An address that was made up is not looked up.")
        return look_up(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_machine)
    museum = fill(admin, "Museum")
    add_vocabulary("culture", concept("inca", "Inca"))
    add_glossary()
    new_reviewer(museum.holdings.all())
    client, pairs = api(admin), {"collection": "Museum pairs"}
    for path, body in {
        "models/": {"name": "1", "model": "small"},
        "withholdings/": {"collection": "Museum", "external_ids": ["Museum-2"], "reason": "Asked"},
        "replacements/": {
            "collection": "Museum",
            "field": "creator",
            "old": ["Museum creator"],
            "new": "Anon",
        },
        "lessons/": {"find": "c.", "write": "about"},
        "pair-batches/": {"name": "First", "selection": pairs, "people": []},
        "pair-changes/": {"selection": pairs, "action": "accept"},
    }.items():
        assert client.post(f"/api/v1/{path}", body).status_code in (201, 202), path
    (tmp_path / "schemathesis.toml").write_text(SETTINGS.replace("COLLEAGUE", str(make_user("viewer").pk)))
    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/schema/"),
            *("--header", f"Authorization: Token {issue_token(admin)}", "--checks", CHECKS),
            *(
                "--phases",
                "fuzzing",
                "--max-examples",
                os.environ.get("TEST_EXAMPLES", "8"),
                "--seed",
                "1",
                "--no-shrink",
            ),
            *("--generation-database", "none", "--suppress-health-check", "all", "--max-redirects", "0"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0 and re.search(r"\d{3,} generated", done.stdout), done.stdout + done.stderr
    assert client.get("/api/v1/people/").status_code == 200  # so it was not locked out on the way
