import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curatorium.catalog.models import Object
from tests.support.making import command, make_collection, make_run, make_user, review, scratch, values


def edit(client, obj, field, *wordings, version=None):
    form = {part: [""] * len(wordings) for part in ("qualifier", "citation", "authority")}
    form |= {"wording": wordings, "request_key": uuid.uuid4().hex}
    form["version"] = version or Object.objects.get(pk=obj.pk).version
    return client.post(f"/objects/{obj.pk}/edit/{field}/", form)


@pytest.fixture
def jar(museum, client, curator):
    client.force_login(curator)
    return Object.objects.get(external_id="1990.1")


def test_adding_a_value_leaves_the_source_of_the_other(jar, client):
    edit(client, jar, "period", "18th century", "Joseon dynasty")
    assert [claim.source.kind for claim in jar.claims.filter(field="period", current=True)] == [
        "import",
        "person",
    ]


def test_a_stale_edit_shows_both_values(jar, client):
    edit(client, jar, "origin", "Gwangju")
    reply = edit(client, jar, "origin", "<i>Seoul</i>", version=jar.version)
    assert reply.status_code == 409
    assert ">Gwangju</span>" in reply.text
    assert ">&lt;i&gt;Seoul&lt;/i&gt;</textarea>" in reply.text
    assert values("1990.1", "origin") == ["Gwangju"]


def test_another_objects_value_cannot_be_restored(jar, client):
    other = Object.objects.get(external_id="1990.10").claims.first()
    form = {"claims": other.pk, "version": jar.version, "request_key": "k"}
    assert client.post(f"/objects/{jar.pk}/restore/", form).status_code == 400


def test_a_link_from_a_source_is_followed_only_if_it_is_a_web_address(jar, client):
    Object.objects.update(source_url="javascript:alert(1)", knowledge_labels=["TK Seasonal"])
    page = client.get(f"/objects/{jar.pk}/").text
    assert 'href="javascript' not in page
    assert "TK Seasonal" in page


def test_a_withheld_object_reaches_no_model(jar, client, engine):
    assert client.post(f"/objects/{jar.pk}/withhold/", {"reason": " "}).status_code == 400
    client.post(f"/objects/{jar.pk}/withhold/", {"reason": "At the community's request"})
    assert command("propose", "--collection", "Museum").status == 0
    assert not jar.proposals.exists()
    client.post(f"/objects/{jar.pk}/withhold/", {"release": ""})
    assert "Withheld it: At the community" in client.get(f"/objects/{jar.pk}/").text


def test_an_extra_field_is_proposed_judged_scored_and_exported(db, client, admin, engine):
    make_collection([{"id": "1", "medium": "Porcelain"}])
    client.force_login(admin)
    client.post("/fields/", {"field": ["medium"]})
    run = command("propose", "--collection", "Museum", "--memory", "off").json["run"]
    assert command("score", "--run", run).json["fields"]["medium"]["n"] == 1
    command("export", "--collection", "Museum", "--format", "jsonl", "--out", out := scratch() / "all.jsonl")
    assert '"medium": ["Porcelain"]' in out.read_text()


def test_the_last_admin_cannot_be_removed(admin, client):
    client.force_login(admin)
    assert (
        "is the only admin" in client.post(f"/people/{admin.pk}/", {"role": "viewer", "is_active": "on"}).text
    )
    admin.refresh_from_db()
    assert admin.role == "admin"


def test_pages_make_the_same_queries_however_much_they_show(run, client, admin, engine):
    client.force_login(admin)
    jar = Object.objects.get(external_id="1990.1")
    paths = ["/", "/objects/", "/objects/?view=table&q=a", f"/objects/{jar.pk}/", "/people/", "/fields/"]
    paths += ["/exports/", f"/scores/{run.pk}/", "/account/", "/api/v1/objects/"]

    def grow(name):
        make_collection([{"id": f"{name}{n}", "title": "Vase", "origin": "Peru"} for n in range(5)], name)
        later = make_run(run.collection, {"1990.1": {"origin": "China"}}, name)
        review(make_user("curator"), later, "1990.1", origin=("correct", name))
        client.post(f"/objects/{jar.pk}/comment/", {"comment": name})
        client.post("/exports/", {"collection": name, "format": "jsonl"})
        client.get("/lessons/")  # new decisions are read for lessons once, by that page or the home page
        counts = {}
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            counts[path] = len(queries)
        return counts

    review(admin, run, "1990.1", origin="keep")
    first = grow("First")
    assert grow("Second") == first
    assert max(first.values()) <= 32
