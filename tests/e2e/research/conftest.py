"""These tests share the one stack of `tests/e2e/conftest.py`, and its stand-ins."""

import pytest


@pytest.fixture
def models(outside):
    outside.models.requests.clear()
    yield outside.models
    outside.models.says = "{}"


@pytest.fixture
def internet(outside):
    outside.internet.reset()
    return outside.internet
