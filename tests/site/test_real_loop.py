"""The loop with nothing faked: real processes, a real Celery worker and the real small models."""

import json

import httpx
import pytest

from tests.support.needs import shared_data
from tests.support.processes import eventually

pytestmark = [pytest.mark.full, pytest.mark.any_database]


def test_the_loop_through_a_celery_worker(installation):
    site = installation
    url = site.serve("serve")["url"]
    token = site.run("user", "add", "Curator", "--role", "curator")["token"]
    assert site.run("import", shared_data("museum/objects.csv"), "--collection", "Met")["created"] == 888
    eventually(lambda: site.has_worker("models"))

    # This process cannot load a model, so whatever is proposed and judged is the worker's doing.
    site.env |= {"HF_HOME": str(site.folder / "no-models"), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "1"}
    proposed = site.run("propose", "--collection", "Met", "--limit", 3, "--memory", "off")
    assert proposed["proposed"] > 0
    assert (proposed["proposed"] + proposed["abstained"], proposed["failed"]) == (15, 0)
    assert sum(site.run("judge", "--run", proposed["run"]).values()) == proposed["proposed"]

    with httpx.Client(
        base_url=f"{url}/api/v1/", headers={"Authorization": f"Token {token}"}, trust_env=False
    ) as api:
        item = api.post("review/next/", json={"collection": "Met"}).json()
        origin = next(proposal for proposal in item["proposals"] if proposal["field"] == "origin")
        decision = {"proposal": origin["id"], "action": "correct", "value": "Salem County"}
        body = {"version": item["version"], "request_key": "one", "decisions": [decision]}
        assert api.post(f"review/{item['item']}/decide/", json=body).status_code == 201

    assert site.run("export", "--collection", "Met", "--format", "llava", "--out", "set")["rows"] == 1
    rows = [row for file in (site.folder / "set").glob("*.json") for row in json.loads(file.read_text())]
    assert rows[0]["conversations"][1]["value"] == "Salem County"
    assert site.run("score", "--run", proposed["run"])["fields"]["period"]["n"] == 3

    site.stop()
    assert not site.has_worker("models")
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"{url}/healthz", trust_env=False)
