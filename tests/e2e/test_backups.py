import gzip
from datetime import timedelta

import pytest

from crosspoll_client import Proposal
from crosspoll_common import clock
from tests.e2e.conftest import ANY_HOUR, SHORT_LEASE
from tests.support.calendars import calendar, meeting
from tests.support.stack import Stack, wait_for


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stack that has been used, backed up and exported. Then the guest's token was revoked."""
    folder = tmp_path_factory.mktemp("original")
    with Stack(folder / "data", **ANY_HOUR) as stack, stack.client() as client:
        stack.guest = client.add_user("guest")
        with stack.client(stack.guest.token) as guest:
            guest.propose(Proposal(key="g", text="For the guest"))
            client.upload_source(
                "work.ics", calendar(meeting("Soon", clock.now() + timedelta(minutes=14)))
            )
            proposed = client.propose(Proposal(key="k", text="Stretch \N{LINE SEPARATOR} é"))
            wait_for(lambda: len(client.cards()) == 2 and guest.cards())
            client.answer(proposed, "edit", text="Walk")
            wait_for(lambda: len(stack.events("delivery_published", "feedback_recorded")) == 5)
            stack.cards, stack.guests_cards = client.cards(), guest.cards()
        stack.run("backup", folder / "backup.gz")
        stack.run("events", "export", "--out", folder / "log.jsonl")
        client.revoke_token(client.tokens("guest")[0].id, user="guest")
    stack.backup, stack.export = folder / "backup.gz", folder / "log.jsonl"
    return stack


@pytest.fixture
def fresh(tmp_path):
    return Stack(tmp_path / "data", **ANY_HOUR, **SHORT_LEASE)


def test_a_restored_stack_is_whole_and_sends_nothing_again(original, fresh):
    key = original.folder / "secret.key"
    assert key.read_bytes() not in gzip.decompress(original.backup.read_bytes())
    said = fresh.run("restore", original.backup, "--key", key).stdout
    assert "revoked since work again" in " ".join(said.split())  # As the guest's does, below.
    with fresh, fresh.client() as client, fresh.client(original.guest.token) as guest:
        assert (client.cards(), guest.cards()) == (original.cards, original.guests_cards)
        [source] = client.sources()
        assert client.sync_source(source.id).events == 1
        fresh.run("replay", "--verify")
        assert fresh.published() == []
        assert "already running" in fresh.run("restore", original.backup, check=False).stderr
    assert "--replace" in fresh.run("restore", original.backup, check=False).stderr
    fresh.run("restore", original.backup, "--replace")


def test_restore_refuses_another_key_before_it_changes_anything(original, fresh):
    for variables in ({}, {"CROSSPOLL_SECRET_KEY": "another"}):
        refusal = fresh.run("restore", original.backup, check=False, **variables)
        assert (refusal.returncode, "another key" in refusal.stderr) == (1, True)
    assert not fresh.folder.exists()


def test_one_users_events_can_be_imported_elsewhere(original, fresh):
    fresh.run("events", "import", original.export, "--user", "guest")
    with fresh, fresh.client() as client, fresh.client(original.guest.token) as guest:
        assert (client.cards(), guest.cards()) == ([], original.guests_cards)
        guest.answer(original.guests_cards[0].id, "accept")
        wait_for(lambda: fresh.events("feedback_recorded"))
        fresh.run("replay", "--verify")
        assert [delivery["kind"] for delivery in wait_for(fresh.published)] == ["withdraw"]
