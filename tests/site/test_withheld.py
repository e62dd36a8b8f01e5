"""Walks every route and export format, so that one added later is checked for withheld objects by itself."""

import io
import zipfile
from itertools import product

import pyarrow.parquet as pq
import pytest

from curatorium.catalog.actions import release, withhold
from curatorium.catalog.models import Image, Object
from curatorium.core.accounts.access import PUBLIC
from curatorium.core.accounts.roles import GRANTS
from curatorium.datasets.models import Snapshot
from curatorium.datasets.snapshots.actions import start_comparison
from curatorium.datasets.writers import FORMATS
from curatorium.evaluation.scoring.models import Score
from curatorium.inference.proposals.models import Proposal
from tests.support.busy_site import fill
from tests.support.look_alikes import collect, in_test
from tests.support.making import command, make_user, scratch, work_off
from tests.support.routes import routes, text_of
from tests.support.snapshots import files_in, frozen

WORD, REASON = "Xanadu", "The elders asked"
ASKED = {
    **{"q": WORD[:4].lower(), "field": "creator", "run": 1, "queue": 1, "object": 1},
    **{"a": 1, "b": "run-1", "by": "type", "as": "html", "show": "entities", "view": "table"},
}


def walk(client, role):
    """What each address shows to someone in this role."""
    client.force_login(user := make_user(role))
    paths = {path for n in (1, 2, 4) for path, may, _ in routes(n) if may in user.may and may != PUBLIC}
    paths |= {path.replace("/scores/1/", "/scores/run-1/") for path in paths if path.startswith("/api/")}
    return {
        (path, bool(query)): text_of(client.get(path, query, follow=True))
        for path in sorted(paths)
        for query in ({}, ASKED)
    }


def showing(pages, *texts):
    return sorted({path for (path, _), page in pages.items() if any(text in page for text in texts)})


def readable(name, content):
    if name.endswith(".parquet"):
        return str(pq.read_table(io.BytesIO(content)).to_pylist())
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return name + content.decode(errors="replace")


def exported():
    """What each format holds of each collection. One with nothing to write may be refused."""
    found = {}
    for format, name in product(FORMATS, ("Museum", "Museum pairs")):
        out = scratch() / "out"
        command(
            "export", "--collection", name, "--include-imported", "--repeat", "--format", format, "--out", out
        )
        found[format, name] = "".join(readable(*file) for file in files_in(out.parent).items())
    return found


@pytest.mark.full
def test_a_withheld_object_shows_only_to_curators_and_admins_and_is_marked(admin, engine, client):
    fill(admin, WORD, "Museum")
    assert command("benchmark", "probe", "--collection", "Museum").status == 0
    Proposal.objects.filter(field="title", object=1).update(status="failed", note="No reply")
    collect({in_test(WORD): ("jar", {"title": f"{WORD} bowl"})})
    start_comparison(Snapshot.objects.get(), frozen("source"), admin)
    work_off()
    secret, images = list(Object.objects.all()), list(Image.objects.all())
    collect({"open": ("jar", {"title": "Open jar", "origin": "Peru"})})
    assert command("memory").status == 0
    assert len(showing(walk(client, "viewer"), WORD)) > 15
    assert showing(exported(), WORD) == sorted(FORMATS)
    for obj in secret:
        withhold(admin, obj, REASON)

    itself = [f"/images/{image.pk}/" for image in images] + [f'"/objects/{obj.pk}/' for obj in secret]
    itself += [obj.external_id for obj in secret if WORD in obj.external_id]
    traces = [WORD, REASON, *itself, *(image.sha256 for image in images)]
    for role in (role for role, may in GRANTS.items() if "view" in may and "review" not in may):
        pages = walk(client, role)
        assert showing(pages, *traces) == [], role
        assert "/objects/" in showing(pages, "Open jar")
        assert {client.get(f"/images/{image.pk}/large.jpg").status_code for image in images} == {404}
        assert client.get("/objects/facets/").context["total"] == 1
        assert client.get("/pairs/").context["total"] == 0
        assert not any(client.get("/runs/1/").context["counts"].values())
        assert client.post("/api/v1/pairs/next/").status_code in (204, 403)
        assert client.post("/objects/1/comment/", {"comment": "Seen"}).status_code in (403, 404)
    assert showing(exported(), *traces) == []

    pages = walk(client, "admin")
    assert len(showing(pages, *itself)) > 10
    assert REASON in pages["/objects/1/", False] and client.get("/images/1/large.jpg").status_code == 200
    assert showing({at: page for at, page in pages.items() if "ithheld" not in page}, *itself) == []
    assert client.get("/exports/1/download/").status_code == 409

    release(admin, secret[0])
    client.force_login(make_user("viewer"))
    assert WORD in (page := client.get("/objects/1/").text) and REASON not in page


def test_a_kept_score_is_drawn_again_for_a_viewer_and_stays_as_it_was(run, engine, curator, client):
    assert command("score", "--run", run.pk).status == 0
    stored = Score.objects.values().get()
    withhold(curator, Object.objects.get(title="Melencolia I"), REASON)
    for role, is_shown in (("viewer", False), ("viewer", False), ("curator", True)):
        client.force_login(make_user(role))
        for path in (f"/api/v1/scores/{stored['id']}/", f"/api/v1/scores/{stored['id']}/answers/"):
            text = client.get(path).text
            assert ("Germany" in text, "Dürer" in text, "Korea" in text) == (is_shown, is_shown, True), path
    assert Score.objects.values().get() == stored
