import pytest

from tests.models.installs import Machine
from tests.standin import StandIn


@pytest.fixture
def model():
    with StandIn() as model:
        yield model


@pytest.fixture
def machine(tmp_path, model, monkeypatch):
    return Machine(tmp_path, model, monkeypatch)
