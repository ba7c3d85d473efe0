import pytest
from rest_framework.test import APIClient

from tests.cast import Member


@pytest.fixture
def owner(db):
    return Member.named("owner", is_staff=True)


@pytest.fixture
def teammate(db):
    return Member.named("teammate")


@pytest.fixture
def anonymous():
    return APIClient()
