"""The menus, the home page, a collection's page and the list of queues."""

import pytest

from curatorium.catalog.models import Claim, Object, Source
from curatorium.core.accounts.roles import Role
from curatorium.review import queues
from curatorium.review.assignments import make_queue
from curatorium.review.models import Item, NamedQueue
from curatorium.site.navigation import SECTIONS, menus_of
from tests.support.making import make_collection, make_run, make_user, review
from tests.support.pairs import make_pairs


@pytest.fixture
def get(client):
    def page(user, path, **query):
        client.force_login(user)
        reply = client.get(path, query)
        assert reply.status_code == 200
        return reply

    return page


@pytest.mark.parametrize(
    ("role", "sections"),
    [
        ("annotator", ["Questions"]),
        ("viewer", ["Objects", "Research"]),
        ("curator", ["Objects", "Review", "Questions", "Research"]),
        ("admin", ["Objects", "Review", "Questions", "Research", "Settings"]),
    ],
)
def test_each_role_is_first_shown_what_it_came_to_do(role, sections):
    assert [menu.label for menu in menus_of(role) if menu.is_main] == sections


def test_no_menu_is_long_and_no_page_is_in_two():
    assert len(SECTIONS) <= 7 and all(len(section.pages) <= 7 for section in SECTIONS)
    for role in Role:
        paths = [link.path for menu in menus_of(role) for link in menu.links]
        assert len(paths) == len(set(paths))


@pytest.mark.any_database
@pytest.mark.parametrize(
    ("path", "section", "label"),
    [("/judge/", "Research", "The judge"), ("/judge/auto-accept/", "Review", "Audits and auto-accept")],
)
def test_a_page_shows_where_it_is(admin, get, path, section, label):
    menus = get(admin, path).context["site_menus"]
    assert (menus["current"].label, menus["link"].label) == (section, label)


def next_step(page):
    return page.text.partition('id="next-step"')[2].partition('href="')[2].partition('"')[0]


def test_an_empty_site_leads_from_import_to_the_first_review(admin, get):
    assert next_step(get(admin, "/")) == "/imports/"
    museum = make_collection([{"id": "a"}], images=False)
    assert next_step(get(admin, "/")) == "/runs/"
    run = make_run(museum, {"a": {"origin": "Peru"}})
    assert next_step(get(admin, "/")) == "/review/"
    review(admin, run, "a", origin="accept")
    page = get(admin, "/")
    assert "<h1>Nothing is waiting for you</h1>" in page.text and "Invite a colleague" in page.text


def test_home_names_a_suggested_lesson_to_those_who_can_approve_it(curator, get):
    museum = make_collection([{"id": one} for one in "abcd"], images=False)
    run = make_run(museum, {one: {"creator": "Rembrandt"} for one in "abcd"})
    for one in "abc":
        review(curator, run, one, creator=("correct", "Vermeer"))
    assert [(step.url, step.count) for step in get(curator, "/").context["waiting"]] == [
        ("/review/", "1"),
        ("/lessons/", "1"),
    ]
    assert get(make_user("viewer"), "/").context["waiting"] == []


def test_an_annotator_is_led_to_the_questions(run, get):
    make_pairs()
    assert [step.url for step in get(make_user("annotator"), "/").context["waiting"]] == ["/pairs/next/"]


def test_a_collection_counts_neither_a_guess_nor_unknown_as_recorded(curator, get):
    makers = {"a": "Hokusai; Hiroshige", "b": "Unknown", "c": "", "d": "", "e": "", "hidden": "Utamaro"}
    museum = make_collection([{"id": one, "creator": maker} for one, maker in makers.items()], images=False)
    review(curator, make_run(museum, {"c": {"creator": "Sharaku"}}), "c", creator="accept")
    guess = Source.objects.create(kind=Source.Kind.POLICY)
    Claim.objects.create(
        object=Object.objects.get(external_id="d"), field="creator", wording="X", source=guess
    )
    Object.objects.filter(external_id="hidden").update(withheld=True)

    def makers_for(user):
        rows = get(user, f"/collections/{museum.pk}/").context["fields"]
        return next((counts._asdict(), share) for field, counts, share in rows if field.name == "creator")

    rest = {"reviewed": 1, "by_machine": 1, "unknown": 1, "empty": 1}
    assert makers_for(curator) == ({"recorded": 3, **rest}, 0.5)
    assert makers_for(make_user("viewer")) == ({"recorded": 2, **rest}, 0.4)
    listed = get(curator, "/objects/", collection=museum.name, missing="creator").context["page"].rows
    assert [one.external_id for one in listed] == ["e"]


def test_a_collection_shows_only_its_own_waiting_work(run, curator, get):
    other = make_collection([{"id": "a"}], "Other", images=False)
    assert next_step(get(curator, f"/collections/{run.collection_id}/")) == "/review/?collection=Museum"
    assert next_step(get(curator, f"/collections/{other.pk}/")) == "/runs/?collection=Other"


def listed(page):
    return [one.queue.key for one in page.context["standings"]]


@pytest.mark.parametrize("most_counted", [200, 1], ids=["short", "long"])
@pytest.mark.every_case
def test_only_queues_that_hold_something_are_listed_and_none_twice(curator, get, monkeypatch, most_counted):
    for module in ("queues", "overview"):
        monkeypatch.setattr(f"curatorium.review.{module}.MOST_COUNTED", most_counted)
    assert listed(get(curator, "/review/queues/")) == []
    museum = make_collection([{"id": one} for one in "abc"], images=False)
    make_run(museum, {one: {"origin": "Peru"} for one in "abc"})
    assert listed(get(curator, "/review/queues/")) == ["all", "audit"]
    Item.objects.filter(object__external_id="c").update(uncatalogued=False)
    assert listed(get(curator, "/review/queues/")) == ["all", "uncatalogued", "audit"]
    assert listed(get(curator, "/review/queues/", all=1)) == list(queues.QUEUES)


def test_a_selection_makes_one_queue_which_is_listed_while_it_holds_something(run, curator, admin, get):
    chosen = Object.objects.filter(external_id="007")
    queue = make_queue(curator, "Spies", chosen)
    assert make_queue(admin, "Spies", chosen) == queue == NamedQueue.objects.get()
    assert make_queue(admin, "Spies", Object.objects.filter(external_id="1990.1")) != queue
    NamedQueue.objects.exclude(pk=queue.pk).delete()
    assert queue.key in listed(get(curator, "/review/queues/"))
    review(curator, run, "007", origin="accept")
    assert queue.key not in listed(get(curator, "/review/queues/"))
    assert queue.key in listed(get(curator, "/review/queues/", all=1))
