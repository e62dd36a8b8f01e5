import uuid

import pytest

from curatorium.review.models import Item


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
