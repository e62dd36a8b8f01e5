"""Fixtures that any test may ask for. Django is imported inside them, after it is set up."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

from curatorium_workers.engines.base import Reply

OBJECTS = [
    {
        "id": "1990.10",
        "title": "Melencolia I",
        "creator": "Albrecht Dürer",
        "origin": "Germany",
        "date": "1514",
    },
    {"id": "1990.1", "title": "Moon jar", "culture": "Korean", "origin": "Korea", "date": "18th century"},
    {"id": "007"},
]
PROPOSALS = {
    "1990.10": {"creator": "Dürer, Albrecht", "origin": "Germany", "period": "1514"},
    "1990.1": {"creator": None, "origin": "Japan", "period": "18th century"},
    "007": {"origin": "Peru"},
}


class FakeEngine:
    """Answers each request with `reply(request)`, which a test may replace."""

    revision = "fake"

    def __init__(self):
        self.requests, self.specs = [], []

    def reply(self, request):
        if request.choices:
            return Reply(choice_logprobs=tuple(-30.0 if one == "Yes" else -1.0 for one in request.choices))
        return Reply("Japan", token_logprobs=(-0.1,))

    def answer(self, requests):
        self.requests += requests
        return [self.reply(request) for request in requests]


class FakeReader:
    """An entailment model that leans to no side, so that the judge model decides."""

    revision = "fake"

    def answer(self, requests):
        return [Reply(choice_logprobs=(-1.1,) * len(request.choices)) for request in requests]


class FakeEmbedder:
    """A picture's colours are its vector, so pictures that look alike lie close together."""

    revision = "fake"

    def __init__(self):
        self.embedded = 0

    def embed(self, pictures):
        self.embedded += len(pictures)
        colours = np.array([np.asarray(one.resize((6, 6)), np.float32).ravel() - 127.5 for one in pictures])
        return colours / np.linalg.norm(colours, axis=1, keepdims=True)


class FakeTextReader:
    """Finds the lines that `texts` holds for a picture's size, one under another."""

    def __init__(self):
        self.texts, self.read = {}, 0

    def __call__(self, picture):
        from curatorium_workers.ocr import Found

        self.read += 1
        lines = enumerate(self.texts.get(picture.size, ()))
        return [Found(text, (0, 10 * at, picture.width, 10 * at + 8), 0.99) for at, text in lines]


@pytest.fixture
def text_reader(monkeypatch):
    from curatorium_workers import ocr

    fake = FakeTextReader()
    monkeypatch.setattr(ocr, "open_reader", lambda: fake)
    return fake


@pytest.fixture
def embedder(monkeypatch, text_reader):
    from curatorium_workers import recall

    fake = FakeEmbedder()
    monkeypatch.setattr(recall, "open_embedder", lambda name, revision: fake)
    monkeypatch.setattr(recall, "loaded", {})
    return fake


@pytest.fixture
def engine(monkeypatch, embedder):
    """Stands in for every model, the judge's and the image encoder too."""
    from curatorium_workers import engines, ensemble, loaded

    fake = FakeEngine()
    monkeypatch.setattr(engines, "open_engine", lambda spec: fake.specs.append(spec) or fake)
    monkeypatch.setattr(ensemble, "open_reader", FakeReader)
    monkeypatch.setattr(engines, "gpu_fits_pangea", lambda: False)
    loaded.engine_for.cache_clear()
    yield fake
    loaded.engine_for.cache_clear()


@pytest.fixture(autouse=True)
def _own_files(request, tmp_path_factory):
    """Ids repeat from test to test, so each that has a database has its own files too."""
    if {"db", "transactional_db", "live_server"} & {*request.fixturenames} or request.node.get_closest_marker(
        "django_db"
    ):
        # Not `mktemp`, which looks through all the folders that it has made.
        folder = tempfile.mkdtemp(prefix="files", dir=tmp_path_factory.getbasetemp())
        request.getfixturevalue("settings").MEDIA_ROOT = Path(folder)


@pytest.fixture(autouse=True)
def _known_to_be_migrated(request, monkeypatch):
    """Only a test that commits can undo a migration, so the others' commands need not look."""
    if "db" in request.fixturenames and not {"transactional_db", "live_server"} & {*request.fixturenames}:
        monkeypatch.setattr("curatorium.site.commands.migrate_if_needed", lambda: None)


@pytest.fixture(autouse=True)
def _known_to_have_no_vocabulary(request, monkeypatch):
    """That there is none, or no glossary, is asked once a second, which would make counts of queries vary.

    Loading one makes this process ask again. Only in a test that commits can another process load one.
    """
    is_alone = not {"transactional_db", "live_server"} & {*request.fixturenames}
    for app in ("vocabularies", "glossaries") if is_alone else ():
        monkeypatch.setattr(f"curatorium.catalog.{app}.queries._none_until", float("inf"))


@pytest.fixture(autouse=True)
def _no_fields_of_another_test():
    from curatorium.catalog.fields import ON_SITE

    ON_SITE.set(None)


@pytest.fixture
def museum(db):
    from tests.support.making import make_collection

    return make_collection(OBJECTS)


@pytest.fixture
def run(museum):
    from tests.support.making import make_run

    return make_run(museum, PROPOSALS)


def _person(role):
    from tests.support.making import make_user

    return make_user(role)


@pytest.fixture
def curator(db):
    return _person("curator")


@pytest.fixture
def admin(db):
    return _person("admin")


@pytest.fixture
def api():
    """`api(user)` is a client that sends that person's token."""
    from rest_framework.test import APIClient

    from curatorium.core.accounts.actions import issue_token

    def client_of(user):
        client = APIClient(enforce_csrf_checks=True, headers={"Authorization": f"Token {issue_token(user)}"})
        client.default_format = "json"
        return client

    return client_of
