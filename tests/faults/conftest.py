import pytest

from tests.faults.stage import Stage
from tests.support.model_server import model_server


@pytest.fixture
def model():
    with model_server() as server:
        yield server


@pytest.fixture
def stage(installation, model):
    return Stage(installation, model)
