"""A watch on real files and servers. Each test says when it looks."""

import asyncio
import os
import shutil
from dataclasses import replace

import pytest

from crosspoll_common.operations import verify
from crosspoll_common.service import Service
from crosspoll_events.accounts import UserAdded, UserDisabled, UserEnabled, UserErased
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller
from crosspoll_gateway.folders import watches, watching
from crosspoll_gateway.inbox import tell
from crosspoll_gateway.routes import folders, knowledge
from crosspoll_gateway.rules import RULES
from crosspoll_knowledge.wiring import service
from tests.support.servers import running


class Notes:
    def __init__(self, resources, path):
        self.resources, self.path = resources, path
        self.caller = Caller("ann", True, resources)
        self.watchers = {}

    def write(self, **texts):
        for name, text in texts.items():
            file = self.path / f"{name.replace('_', '/')}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)

    async def watch(self, inner="", local_only=None, **texts):
        self.write(**texts)
        await watches.start(self.caller, (self.path / inner).as_uri(), local_only=local_only)
        return await self.look()

    async def look(self):
        """Returns the text of each document, by its path in the folder."""
        ours = await watching.watches_in_charge(self.resources)
        for watch in ours:
            new = watching.Watcher(self.resources, watch, asyncio.Semaphore())
            await self.watchers.setdefault(watch.id, new).look(
                watch, watching.inner_to(watch, ours)
            )
        held = await knowledge.list_documents(self.caller)
        assert len(held) == len({each.url for each in held})
        return {self.name_of(each): await self.text_of(each) for each in held}

    def restart(self):
        self.watchers.clear()

    def name_of(self, document):
        return document.url.removeprefix(f"{self.path.as_uri()}/").removesuffix(".md")

    async def text_of(self, document):
        row = await documents.held(self.caller, document.id)
        return (await knowledge.show_document(self.caller, row)).text

    async def state(self):
        return (await folders.list_watched_folders(self.caller))[0]


@pytest.fixture
async def notes(resources, local_models, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "SETTLE_SECONDS", 0)
    resources = replace(resources, config=resources.config.model_copy(update={"local_files": True}))
    async with (
        service(resources, local_models) as store,
        running(store, resources),
        running(Service(RULES), resources),
    ):
        await tell(resources, "gateway", "ann", UserAdded(operator=True))
        (tmp_path / "notes").mkdir()
        yield Notes(resources, tmp_path / "notes")


async def test_files_are_followed_across_a_restart_and_read_only_when_they_change(notes):
    await notes.watch(local_only=True, same="Same.", old="Moved.", edited="One.", sub_gone="Gone.")
    (notes.path / "broken.pdf").write_bytes(b"")
    (notes.path / "binary.md").write_bytes(b"\0\1\2" * 99)
    (notes.path / "old.md").rename(notes.path / "new.md")
    (notes.path / "sub/gone.md").unlink()
    notes.write(edited="Two.")
    notes.restart()

    assert await notes.look() == {"same": "Same.", "new": "Moved.", "edited": "Two."}
    assert all(each.local_only for each in await knowledge.list_documents(notes.caller))
    assert len((await notes.state()).unreadable) == 2

    offers = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "add", lambda *offer, **_: offers.append(offer))
        notes.restart()
        await notes.look()
    assert not offers

    notes.write(binary="Mended.")
    (notes.path / "broken.pdf").unlink()
    assert (await notes.look())["binary"] == "Mended."
    state = await notes.state()
    assert (state.state, state.unreadable) == ("watching", ())
    assert [report async for report in verify(RULES, notes.resources)][-1]["equal"]


async def test_a_folder_that_is_out_of_sight_loses_nothing_but_an_emptied_one_does(notes):
    held = await notes.watch(a="A.", disk_b="B.")
    away = notes.path.with_name("away")

    async def trouble():
        assert await notes.look() == held
        [problem] = (await notes.state()).problems
        return problem

    (notes.path / "disk").rename(away)
    (notes.path / "disk").mkdir()
    assert "disk is empty" in await trouble()
    os.utime(notes.path / "disk", (0, 0))
    notes.restart()
    assert "disk is empty" in await trouble()
    away.replace(notes.path / "disk")

    notes.path.rename(away)
    assert "No such file" in await trouble()
    notes.path.symlink_to(away.parent)
    assert "link" in await trouble()
    notes.path.unlink()
    notes.path.mkdir()
    notes.restart()
    assert "notes is empty" in await trouble()

    away.replace(notes.path)
    shutil.rmtree(notes.path / "disk")
    (notes.path / "a.md").unlink()
    assert await notes.look() == {}
    assert (await notes.state()).state == "watching"


async def test_what_changes_between_two_surveys_waits_and_links_lead_nowhere(notes, monkeypatch):
    held = await notes.watch(saved="Old.")
    outside = notes.path.with_name("outside.md")
    outside.write_text("Not theirs.")
    (notes.path / "link.md").symlink_to(outside)
    (notes.path / "up").symlink_to(notes.path.parent)
    (notes.path / "saved.md").unlink()
    notes.write(growing="Half")
    survey = watching.survey

    def and_then_finish_writing(*where):
        monkeypatch.setattr(watching, "survey", survey)
        found = survey(*where)
        notes.write(saved="New.", growing="Half, and the rest.")
        return found

    monkeypatch.setattr(watching, "survey", and_then_finish_writing)
    assert await notes.look() == held
    assert await notes.look() == {"saved": "New.", "growing": "Half, and the rest."}


async def test_a_removed_document_stays_out_of_nested_watches_until_it_is_added(notes):
    await notes.watch(kept="Kept.", sub_secret="Secret.")
    await notes.watch("sub")
    secret = documents.id_of(notes.caller, (notes.path / "sub/secret.md").as_uri())
    await knowledge.remove_document(notes.caller, await documents.held(notes.caller, secret))

    notes.write(sub_copy="Secret.", sub_secret="Secret, and more.")
    notes.restart()
    assert await notes.look() == {"kept": "Kept."}
    await watches.end(notes.caller, (await watches.watches_of(notes.caller))[1])
    assert await notes.look() == {"kept": "Kept."}

    await watches.include(notes.caller, secret)
    notes.write(sub_secret="Wanted again.")
    assert await notes.look() == {"kept": "Kept.", "sub/secret": "Wanted again."}


async def test_one_replica_watches_and_only_for_an_enabled_operator(notes):
    await notes.watch()
    resources = notes.resources
    other = replace(resources, config=resources.config.model_copy(update={"instance": "other"}))
    assert not await watching.watches_in_charge(other)

    for event, count in [
        (UserDisabled(), 0),
        (UserEnabled(), 1),
        (UserAdded(operator=False), 0),
        (UserAdded(operator=True), 1),
        (UserErased(), 0),
    ]:
        await tell(resources, "gateway", "ann", event)
        assert len(await watching.watches_in_charge(resources)) == count
