import pytest

from tests.unit.whereabouts.town import Person


@pytest.fixture
def me():
    return Person()
