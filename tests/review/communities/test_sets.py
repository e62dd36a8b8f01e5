"""Setting a community up, and keeping everything else from it."""

import pytest

from curatorium.catalog.actions import open_collections, withhold
from curatorium.catalog.holds import withhold_all
from curatorium.catalog.models import Community, Image, Object
from curatorium.catalog.queries import collections_of, objects_of
from curatorium.core.accounts.access import PUBLIC
from curatorium.core.accounts.actions import change_access, issue_token
from curatorium.core.accounts.models import AuditEntry, User
from curatorium.review.communities.actions import suggest
from tests.support.busy_site import fill
from tests.support.communities import new_reviewer, signed_in
from tests.support.look_alikes import collect, propose
from tests.support.making import command, make_collection, make_user
from tests.support.routes import routes, text_of

WORD = "Xanadu"


@pytest.mark.full
def test_nothing_but_its_own_objects_reaches_a_community_by_any_route(admin, engine):
    """Record 1 of every kind is another's. Its own object has those as neighbours and precedents."""
    fill(admin, WORD)
    others, images = list(Object.objects.all()), list(Image.objects.all())
    own = collect({"mine": ("jar", {"title": "My jar"})}, f"{WORD} store").holdings.get()
    propose("--memory-from", WORD, collection=f"{WORD} store")
    neighbour = new_reviewer(Object.objects.all(), f"{WORD} people")
    for obj in (others[0], own):
        suggest(neighbour, obj, "title", f"{WORD} name", "en", WORD)
        signed_in(neighbour).post(f"/community/objects/{obj.pk}/", {"do": "comment", "comment": WORD})
        signed_in(admin).post(f"/objects/{obj.pk}/comment/", {"comment": WORD})
    withhold_all(neighbour, Object.objects.filter(pk__in=[others[0].pk, own.pk]), WORD)
    withhold(admin, own, WORD)
    client = signed_in(user := new_reviewer(Object.objects.filter(pk=own.pk)))
    assert list(objects_of(user)) == [own] and not collections_of(user).exists()

    asked = {
        "q": WORD[:4],
        "within": f"collection={WORD.lower()}",
        "object": 1,
        "after": 1,
        "ticked": 1,
        "close": 1,
    }
    traces = [WORD, *(f"/images/{one.pk}/" for one in images), *(f"/objects/{one.pk}/" for one in others)]
    token, reached = {"Authorization": f"Token {issue_token(user)}"}, set()
    for path, permission, _ in {*routes(1), *routes(own.pk)}:
        if permission not in (PUBLIC, *user.may):
            assert client.get(path, headers=token).status_code == 403, path
        elif permission != PUBLIC:
            for reply in (client.get(path), client.get(path, asked), client.post(path, asked)):
                assert not any(trace in text_of(reply) for trace in traces), path
                reached |= {path} if reply.status_code == 200 else set()
    # A route that is added to these must be as careful.
    assert {path for path in reached if not path.startswith("/account/")} == {
        *("/community/objects/", f"/community/objects/{own.pk}/", "/community/suggestions/"),
        *("/withholdings/", "/withholdings/new/", f"/images/{own.cover_id}/thumb.jpg"),
    }
    assert "My jar" in client.get("/", follow=True).text
    assert client.get("/withholdings/new/").context["preview"].count == 1
    client.post("/withholdings/new/", {"reason": "All", "ticked": [one.pk for one in others]})
    assert Object.objects.filter(withheld=True).count() == 2


def test_an_admin_sets_one_up_on_its_pages(admin, objects):
    office = signed_in(admin)
    page = office.post("/communities/", {"name": " Haida  Nation "}).url
    assert office.post("/communities/", {"name": "haida nation"}).status_code == 400
    assert "/sign-in/" in office.post(page, {"do": "invite", "name": "Jisgang"}).text
    person, pk = User.objects.get(username="Jisgang"), Community.objects.get(name="Haida Nation").pk
    assert office.post(page, {"do": "join", "person": admin.pk}).status_code == 400
    office.post("/communities/objects/?within=culture%3DNative", {"community": pk, "count": 2})
    office.post(f"/communities/objects/?object={objects['label'].pk}", {"community": pk, "count": 1})
    office.post(f"/communities/objects/?close={pk}", {"ticked": objects["mask"].pk})
    make_collection([{"id": "later", "culture": "Native"}])
    assert set(objects_of(person)) == {objects["cloak"], objects["label"]}
    assert (
        "Rattle" in office.get(page).text and AuditEntry.objects.filter(text__contains="Haida").count() == 5
    )

    change_access(admin, person, "viewer", [], True)
    assert objects["label"] not in objects_of(person)
    change_access(admin, person, "community", [], True)
    office.post(page, {"do": "leave", "person": person.pk})
    assert "not been added to a community" in signed_in(person).get("/", follow=True).text


def test_a_curator_of_another_collection_learns_nothing_of_it(aroha, admin, curator, objects):
    suggest(aroha, objects["mask"], "title", "Koruru", "mi", "Tapu")
    made = withhold_all(aroha, Object.objects.all(), "Tapu")
    open_collections(admin, curator, [make_collection([{"id": "mine"}], "Mine")])
    desk = signed_in(curator)
    for path in ("/", "/communities/", "/withholdings/", f"/withholdings/{made.pk}/", "/api/v1/suggestions/"):
        assert not any(
            word in desk.get(path).text for word in ("Tapu", "Koruru", "Ngāti", "from communities")
        ), path


@pytest.mark.parametrize("by_api", [False, True])
def test_a_script_sets_one_up(admin, objects, api, by_api):
    person, script = make_user("community", "Jisgang"), api(admin)
    if by_api:
        made = script.post("/api/v1/communities/", {"name": "Haida", "reviewers": ["jisgang"]}).json()
        path = f"/api/v1/communities/{made['id']}/"
        assert script.post(f"{path}open/", {"collection": "Museum"}).json() == {"count": 4, "changed": 4}
        script.post(f"{path}close/", {"collection": "Museum", "external_ids": ["other"]})
        assert len(script.get(f"{path}objects/").json()["results"]) == 3
        described = script.patch(path, {"name": "Haida Nation"}).json()
    else:
        command("community", "add", "Haida")
        command("community", "join", "haida", "jisgang")
        assert command("community", "open", "Haida", "--collection", "Museum").json["changed"] == 4
        command("community", "close", "Haida", "--collection", "Museum", "--id", "other")
        assert command("community", "remove", "Haida", "--dry-run").status == 2
        described = command("community", "rename", "Haida", "Haida Nation").json
    assert (described["name"], described["reviewers"], described["objects"]) == (
        "Haida Nation",
        ["Jisgang"],
        3,
    )
    withhold_all(person, Object.objects.all(), "Ours")
    assert command("community", "remove", "Haida Nation").status == 2
    assert command("collection", "delete", "Museum").status == 0
