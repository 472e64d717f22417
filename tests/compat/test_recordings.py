"""Every event that a release could write is still read, with nothing lost."""

import json
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from pydantic.alias_generators import to_snake

from crosspoll_events import EVENT_TYPES, decode, encode
from tests.compat.facts import losses
from tests.compat.recording import recordings
from tools.proto.contract import Contract

every_recording = pytest.mark.parametrize("recording", recordings(), ids=lambda r: r.folder.name)


def losses_in_reading(event):
    written = {name: value for name, value in event.items() if name != "sequence"}
    read = json.loads(encode(decode(event["type"], json.dumps(written).encode())))
    if event["version"] < read["version"]:  # Its `upcast` has moved things on purpose.
        del written["version"], written["data"]
    return losses(written, read, event["type"])


@every_recording
def test_every_event_is_read_whole(recording):
    events = [*recording.events(), *recording.samples()]
    assert [loss for event in events for loss in losses_in_reading(event)] == []


def test_every_released_type_is_in_a_recording():
    image = FileDescriptorSet.FromString(Contract(Path(__file__).parents[2]).baseline.read_bytes())
    messages = {to_snake(message.name) for file in image.file for message in file.message_type}
    released = {name for name in EVENT_TYPES if f"{name}_event" in messages}
    kept = {event["type"] for each in recordings() for event in (*each.events(), *each.samples())}
    assert "card_seen" in released
    assert released - kept == set(), "run `make release`"


def test_a_field_that_is_no_longer_read_is_a_loss():
    event = next(each for each in recordings()[0].events() if each["type"] == "card_seen")
    event["data"]["colour"] = "red"
    assert losses_in_reading(event) == ["card_seen.data.colour: 'red' is now None"]


def test_a_later_answer_may_hold_more_but_not_less():
    then = [{"id": "a", "tags": ["x"]}]
    assert losses(then, [{"id": "b"}, {"id": "a", "tags": ["x", "y"], "new": 1}]) == []
    for now in ([], [{"id": "b", "tags": ["x"]}], [{"id": "a", "tags": []}], None):
        assert len(losses(then, now)) == 1
