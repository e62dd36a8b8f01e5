import pytest

from tests.support.making import make_collection
from tests.support.pair_models import WORKS, obliging
from tests.support.wikimedia import wikimedia  # noqa: F401


@pytest.fixture
def models(engine):
    engine.reply = obliging
    return engine


@pytest.fixture
def works(db, models):
    return make_collection(WORKS)


@pytest.fixture
def home(settings, tmp_path):
    settings.CURATORIUM_HOME = tmp_path
    return tmp_path
