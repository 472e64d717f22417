"""The wire contract: what is written can be read, by us and by protobuf, now and after changes."""

import json
import re
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest
from google.protobuf import descriptor_pb2, json_format, message_factory
from google.protobuf.message import Message
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, create_model

from crosspoll_common.errors import Problem
from crosspoll_events import EVENT_TYPES, Event, Retention, decode, encode
from crosspoll_events.cards import CardSeen, Delivery
from crosspoll_events.envelope import EventFromTheFuture, UnreadableEvent
from crosspoll_events.model import Model
from tests.support.samples import sample, sample_envelope, sample_envelopes, samples
from tools.proto.buf import buf
from tools.proto.catalogue import published_events
from tools.proto.contract import Contract
from tools.proto.numbering import Numbering, recorded_in
from tools.proto.render import render
from tools.proto.schema import messages_of

ROOT = Path(__file__).parents[2]
Protos = dict[str, type[Message]]

every_event = pytest.mark.parametrize("event", published_events(), ids=lambda event: event.name)
repeatable = settings(derandomize=True, deadline=None, max_examples=50)


@pytest.fixture(scope="module")
def protos() -> Protos:
    image = buf(ROOT / "proto", "build", "--as-file-descriptor-set", "--output", "-")
    classes = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(image).file)
    return {name.removeprefix("crosspoll.v1."): cls for name, cls in classes.items()}


@pytest.fixture(autouse=True)
def _forget_new_event_types() -> Iterator[None]:
    known = set(EVENT_TYPES)
    yield
    for name in set(EVENT_TYPES) - known:
        del EVENT_TYPES[name]


def through_protobuf(line: str | bytes, message: type[Message], *, empty_lists: bool) -> bytes:
    binary = json_format.Parse(line, message()).SerializeToString()
    printed = json_format.MessageToJson(
        message.FromString(binary), indent=None, always_print_fields_with_no_presence=empty_lists
    )
    return printed.encode()


def line_with(**fields: Any) -> bytes:
    return json.dumps(json.loads(encode(sample_envelope(CardSeen))) | fields).encode()


# Writing and reading


@every_event
def test_an_event_is_read_as_it_was_written(event: type[Event]) -> None:
    for envelope in sample_envelopes(event):
        assert decode(event.name, encode(envelope)) == envelope


@every_event
def test_protobuf_parses_an_event_strictly_and_loses_nothing(
    event: type[Event], protos: Protos
) -> None:
    for envelope in sample_envelopes(event):
        message = protos[f"{event.__name__}Event"]
        printed = through_protobuf(encode(envelope), message, empty_lists=True)
        assert decode(event.name, printed) == envelope


@every_event
def test_protobuf_keeps_zeros_without_being_asked(event: type[Event], protos: Protos) -> None:
    envelope = sample_envelope(event, fill="zero")
    message = protos[f"{event.__name__}Event"]
    printed = through_protobuf(encode(envelope), message, empty_lists=False)
    assert decode(event.name, printed) == envelope


@every_event
def test_an_exported_line_parses_with_or_without_knowing_its_type(
    event: type[Event], protos: Protos
) -> None:
    line = json.loads(encode(sample_envelope(event))) | {"sequence": 2**40}
    for name in ("AnyEvent", f"{event.__name__}Event"):
        parsed: Any = json_format.Parse(json.dumps(line), protos[name]())
        assert (parsed.type, parsed.sequence) == (event.name, 2**40)


def test_protobuf_parses_what_a_device_receives(protos: Protos) -> None:
    for delivery in samples(Delivery):
        printed = through_protobuf(delivery.model_dump_json(), protos["Delivery"], empty_lists=True)
        assert Delivery.model_validate_json(printed) == delivery


def test_strict_parsing_notices_a_field_that_the_protos_lack(protos: Protos) -> None:
    with pytest.raises(json_format.ParseError, match="colour"):
        json_format.Parse(line_with(data={"colour": "red"}), protos["CardSeenEvent"]())


def test_the_example_in_the_manual_is_an_event(protos: Protos) -> None:
    [line] = re.findall(r"```json\n(.*)\n", Contract(ROOT).page.read_text("utf-8"))
    json_format.Parse(line, protos["CardSeenEvent"]())
    assert encode(decode("card_seen", line.encode())).decode() == line


def test_samples_depend_on_their_seed_alone() -> None:
    assert sample(Delivery, seed=1) == sample(Delivery, seed=1) != sample(Delivery, seed=2)


# Versions, and what cannot be read


def test_an_old_event_is_upcast_one_version_at_a_time() -> None:
    class PathWalked(Event):
        retention = Retention.CONTEXT
        version = 3
        steps: tuple[int, ...]

        @classmethod
        def upcast(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
            return {"steps": [*data["steps"], version]}

    for written, steps in {1: (1, 2), 2: (2,), 3: ()}.items():
        line = line_with(type="path_walked", version=written, data={"steps": []})
        read = decode("path_walked", line)
        assert (read.version, read.data) == (3, PathWalked(steps=steps))


@pytest.mark.parametrize(
    ("line", "error"),
    [
        pytest.param(line_with(version=2, user="secret"), EventFromTheFuture, id="newer"),
        pytest.param(line_with(version=0, user="secret"), UnreadableEvent, id="no upcast"),
        pytest.param(line_with(version="secret"), UnreadableEvent, id="bad version"),
        pytest.param(line_with(type="secret"), UnreadableEvent, id="another type"),
        pytest.param(line_with(time="secret"), UnreadableEvent, id="bad header"),
        pytest.param(line_with(data={"cardId": ["secret"]}), UnreadableEvent, id="bad data"),
        pytest.param(b'{"id": "secret', UnreadableEvent, id="cut short"),
        pytest.param(b'["secret"]', UnreadableEvent, id="not an object"),
        pytest.param(b"\xff secret", UnreadableEvent, id="not text"),
        pytest.param(b"[" * 100_000, UnreadableEvent, id="bottomless"),
    ],
)
def test_an_unreadable_event_is_not_quoted(line: bytes, error: type[Exception]) -> None:
    with pytest.raises(error) as raised:
        decode("card_seen", line)
    assert "secret" not in str(raised.value)
    assert raised.value.__context__ is None or raised.value.__suppress_context__


def test_the_key_of_an_unreadable_map_is_not_quoted() -> None:
    line = line_with(type="history_expired", data={"before": {"secret": "never"}})
    with pytest.raises(UnreadableEvent) as raised:
        decode("history_expired", line)
    assert "secret" not in str(raised.value)


@repeatable
@given(st.binary())
def test_garbage_is_unreadable(garbage: bytes) -> None:
    with pytest.raises(UnreadableEvent):
        decode("card_seen", garbage)


# What holds for every type


def test_every_event_declares_its_retention() -> None:
    assert all(isinstance(vars(event)["retention"], Retention) for event in published_events())
    with pytest.raises(TypeError, match="must declare its retention"):
        create_model("CardGlimpsed", __base__=CardSeen)


def test_money_is_never_a_float() -> None:
    money = {
        (field.name, field.type.element)
        for message in messages_of(published_events())
        for field in message.fields
        if re.search("usd|dollar|cost|price|budget|spen[dt]", field.name) and not field.type.model
    }
    assert ("micro_usd", "int64") in money
    # A share's price is a reading in its exchange's currency, and is never paid or added up.
    assert [name for name, element in money if element == "double"] == ["price"]


# The generator


def generated(previous: dict[str, str], **fields: Any) -> dict[str, str]:
    model = create_model("Note", __base__=Model, **fields)
    return render(messages_of([model]), recorded_in(previous.values()))


def test_fields_keep_their_numbers_when_others_move_come_and_go() -> None:
    first = generated({}, a=str, b=dict[str, int], c=tuple[str, ...], d=str)
    second = generated(first, c=tuple[str, ...], new=int, b=dict[str, int], a=str)
    third = generated(second, newer=int, b=dict[str, int], c=tuple[str, ...], a=str)
    assert recorded_in(third.values())["Note"] == Numbering(
        live={"a": 1, "b": 2, "c": 3, "newer": 6}, reserved={"d": 4, "new": 5}
    )


def test_the_name_of_a_removed_field_cannot_be_used_again() -> None:
    files = generated(generated({}, a=str, b=str), a=str)
    with pytest.raises(Problem, match=r"Note\.b was removed"):
        generated(files, a=str, b=int)


def test_a_json_name_that_protobuf_would_not_guess_is_spelled_out() -> None:
    text = "".join(generated({}, sender=(str, Field(alias="from"))).values())
    assert 'optional string sender = 1 [json_name = "from"];' in text


@pytest.mark.parametrize(
    "annotation",
    [bytes, datetime, int | str, tuple[int, str], tuple[tuple[int, ...], ...], dict[int, str]],
    ids=str,
)
def test_an_annotation_that_protobuf_cannot_carry_is_refused(annotation: Any) -> None:
    with pytest.raises(Problem, match=r"Note\.odd: .* has no protobuf form"):
        generated({}, odd=annotation)


def test_two_messages_cannot_share_a_name() -> None:
    with pytest.raises(Problem, match="both need a message called CardSeenEvent"):
        messages_of([CardSeen, create_model("CardSeenEvent", __base__=Model)])


# Checking and releasing


def with_note(root: Path, **fields: Any) -> Contract:
    """The contract of a project whose only event has these fields."""
    EVENT_TYPES.pop("note_taken", None)
    body = {"__module__": __name__, "__annotations__": fields, "retention": Retention.CONTEXT}
    return Contract(root, [type("NoteTaken", (Event,), body)])


@pytest.fixture(scope="module")
def first_release(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("release")
    for name in ("proto/buf.yaml", "docs/events.md"):
        (root / name).parent.mkdir()
        shutil.copy(ROOT / name, root / name)
    contract = with_note(root, text=str, pages=int)
    del EVENT_TYPES["note_taken"]
    contract.write()
    contract.release(allow_breaking=True)
    return root


@pytest.fixture
def released(first_release: Path, tmp_path: Path) -> Path:
    return shutil.copytree(first_release, tmp_path / "checkout")


def test_the_committed_contract_is_current_and_compatible() -> None:
    Contract(ROOT).check()


def test_a_compatible_change_passes_once_it_is_written(released: Path) -> None:
    contract = with_note(released, title=str, text=str)
    with pytest.raises(Problem, match=r"(?s)test_wire\.proto.*make proto"):
        contract.check()
    contract.write()
    contract.check()
    assert contract.write() == []


def test_a_break_fails_the_check_and_is_released_only_on_purpose(released: Path) -> None:
    contract = with_note(released, text=str, pages=str)
    contract.write()
    for refused in (contract.release, contract.check):
        with pytest.raises(Problem, match=r'(?s)buf breaking.*"pages"'):
            refused()
    contract.release(allow_breaking=True)
    contract.check()


def test_removing_an_event_type_is_a_break(released: Path) -> None:
    contract = Contract(released, events=[])
    contract.write()
    with pytest.raises(Problem, match=r"(?s)buf breaking.*NoteTaken"):
        contract.check()


def test_losing_the_record_of_the_numbers_is_a_break(released: Path) -> None:
    shutil.rmtree(released / "proto" / "crosspoll")
    contract = with_note(released, pages=int, text=str)
    contract.write()
    with pytest.raises(Problem, match="buf breaking"):
        contract.check()


def test_a_name_against_protobuf_style_fails_the_check(released: Path) -> None:
    contract = with_note(released, text=str, pages=int, pageCount=int)
    contract.write()
    with pytest.raises(Problem, match=r"(?s)buf lint.*pageCount"):
        contract.check()


def test_a_missing_baseline_fails_the_check(released: Path) -> None:
    contract = with_note(released, text=str, pages=int)
    contract.baseline.unlink()
    with pytest.raises(Problem, match="is missing"):
        contract.check()
