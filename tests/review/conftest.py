import uuid
from html.parser import HTMLParser

import pytest

from curatorium.review.models import Item


class _Inputs(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.sent = {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        is_sent = given.get("type") not in ("radio", "checkbox") or "checked" in given
        if tag == "input" and is_sent and given["name"] != "csrfmiddlewaretoken":
            self.sent.setdefault(given["name"], []).append(given.get("value", "on"))


@pytest.fixture
def judged(run, engine):
    from tests.support.making import command

    command("judge", "--run", run.pk)
    return run


@pytest.fixture
def desk(db):
    """`desk(user)` uses the review pages as a browser without scripts would."""
    from django.test import Client

    class Desk(Client):
        def next(self, query=""):
            return self.get(f"/review/{query}", follow=True)

        def next_id(self, query=""):
            item = self.next(query).context.get("item")
            return item and item.object.external_id

        def open(self, external_id):
            return self.get(
                f"/review/{Item.objects.filter(object__external_id=external_id).latest('pk').pk}/"
            )

        def submit(self, page, **form):
            """Send a page's form as it was drawn, with these changes."""
            given = {name if name == "accept_all" else name.replace("_", "-"): form[name] for name in form}
            return self.post(page.request["PATH_INFO"], _Inputs(page.text).sent | given)

        def undo(self):
            """Press U on the desk."""
            return self.post(self.next().context["last"].url, follow=True)

        def send(self, external_id, **form):
            item = Item.objects.filter(object__external_id=external_id).latest("pk")
            given = {name if name == "accept_all" else name.replace("_", "-"): form[name] for name in form}
            sheet = {"version": item.object.version, "request_key": uuid.uuid4().hex, **given}
            return self.post(f"/review/{item.pk}/", sheet)

    def of(user):
        client = Desk()
        client.force_login(user)
        return client

    return of
