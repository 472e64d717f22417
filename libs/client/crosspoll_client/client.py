"""The HTTP API as methods."""

import json
import re
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal, Self
from urllib.parse import quote

import httpx

from crosspoll_client.learned import KnownPlace, ModelStatus, PlaceNaming, Routines
from crosspoll_client.models import (
    Arrival,
    Card,
    Credentials,
    Explanation,
    Identity,
    Mute,
    Proposal,
    PushSource,
    Source,
    UserSettings,
)
from crosspoll_client.observations import History, Imported, Observation
from crosspoll_events.cards import Answer, Delivery, RejectionReason
from crosspoll_events.twin import ModelHealth, ModelsHealth

REMEMBERED_CARDS = 1_000
RECONNECT_SECONDS = 1


class ClientError(Exception):
    """The gateway refused. The message is its own, and says what to do."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(ClientError):
    """The gateway, or a server behind it, is down. Trying again later may work."""


class Client:
    def __init__(self, url: str, token: str, *, timeout: float = 90) -> None:
        self.url = url.rstrip("/")
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/v1",
                headers={"Authorization": f"Bearer {token.strip()}"},
                timeout=httpx.Timeout(timeout, connect=5),
                # A proxy is for the outside world: it must not be handed a local stack's token.
                trust_env=not re.fullmatch(r"127[.\d]+|localhost|::1", httpx.URL(url).host),
            )
        except (httpx.InvalidURL, ValueError):
            raise ClientError("The gateway's URL or the token is malformed.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def me(self) -> Identity:
        return Identity.model_validate(self.call("GET", "/me"))

    def cards(self, *, held_back: bool = False, limit: int | None = None) -> list[Card]:
        found = self.call("GET", "/cards", params={"heldBack": held_back, "limit": limit})
        return [Card.model_validate(card) for card in found]

    def card(self, card_id: str) -> Card:
        return Card.model_validate(self.call("GET", f"/cards/{_segment(card_id)}"))

    def why(self, card_id: str) -> Explanation:
        return Explanation.model_validate(self.call("GET", f"/cards/{_segment(card_id)}/why"))

    def seen(self, card_id: str, *, asked_why: bool = False) -> None:
        self.call("POST", f"/cards/{_segment(card_id)}/seen", json={"askedWhy": asked_why})

    def answer(
        self,
        card_id: str,
        answer: Answer,
        *,
        reason: RejectionReason | None = None,
        text: str | None = None,
        minutes: int | None = None,
    ) -> Card:
        """Returns the card as it then is. The first accept, dismiss or edit stands."""
        body = {"answer": answer, "reason": reason, "text": text, "minutes": minutes}
        return Card.model_validate(
            self.call("POST", f"/cards/{_segment(card_id)}/answer", json=body)
        )

    def propose(self, proposal: Proposal) -> str:
        """Returns the id that its card will have, delivered or held back."""
        return str(self.call("POST", "/predictions", json=proposal.model_dump(mode="json"))["id"])

    def listen(self, *, device: str = "cli", channel: str | None = None) -> Iterator[Delivery]:
        """What the device missed and is still useful, then each delivery as it comes.

        Once connected, it rides out outages and drops repeats. A delivery is acknowledged when
        the next is asked for, so one that the caller crashes on comes again.
        """
        revisions: OrderedDict[str, int] = OrderedDict()
        where, connected = {"device": device, "channel": channel}, False
        while True:
            try:
                with self._open("GET", "/deliveries", params=where) as response:
                    connected = True
                    for arrival in map(Arrival.model_validate, _json_lines(response)):
                        if arrival.revision > revisions.get(arrival.card_id, 0):
                            revisions[arrival.card_id] = arrival.revision
                            if len(revisions) > REMEMBERED_CARDS:
                                revisions.popitem(last=False)
                            yield Delivery.model_validate(dict(arrival))
                        self.call("POST", "/receipts", json=where | {"sequence": arrival.sequence})
            except Unreachable:
                if not connected:
                    raise
            time.sleep(RECONNECT_SECONDS)

    def settings(self) -> UserSettings:
        return UserSettings.model_validate(self.call("GET", "/settings"))

    def change_settings(self, values: Mapping[str, Any], reset: Sequence[str] = ()) -> UserSettings:
        edit = {"values": dict(values), "reset": list(reset)}
        return UserSettings.model_validate(self.call("PATCH", "/settings", json=edit))

    def sources(self) -> list[Source]:
        return [Source.model_validate(source) for source in self.call("GET", "/sources")]

    def add_source(
        self, *, url: str | None = None, path: str | None = None, local_only: bool = False
    ) -> Source:
        new = {"url": url, "path": path, "localOnly": local_only}
        return Source.model_validate(self.call("POST", "/sources", json=new))

    def connect_source(
        self, connector: str, options: Mapping[str, str], *, key: str = "", local_only: bool = False
    ) -> Source:
        """It replaces an earlier one with the same connector and `key`."""
        new = {"connector": connector, "options": options, "key": key, "localOnly": local_only}
        return Source.model_validate(self.call("POST", "/sources", json=new))

    def upload_source(
        self, name: str, content: bytes, *, key: str | None = None, local_only: bool = False
    ) -> Source:
        """It replaces an earlier upload with the same `key`, which is the name if left out."""
        named = {"name": name, "key": key, "localOnly": local_only}
        return Source.model_validate(self.call("POST", "/uploads", params=named, content=content))

    def add_push_source(self, name: str, *, local_only: bool = False) -> PushSource:
        """Adding it again gives a new token, and revokes the last."""
        new = {"name": name, "localOnly": local_only}
        return PushSource.model_validate(self.call("POST", "/push-sources", json=new))

    def share_source(self, source_id: str, *, local_only: bool) -> Source:
        sharing, path = {"localOnly": local_only}, f"/sources/{_segment(source_id)}"
        return Source.model_validate(self.call("PATCH", path, json=sharing))

    def push(self, *observations: Observation, source: str | None = None) -> None:
        body = [observation.model_dump(mode="json") for observation in observations]
        self.call("POST", "/observations", params={"source": source}, json=body)

    def import_history(self, history: History) -> Imported:
        body = history.model_dump(mode="json")
        return Imported.model_validate(self.call("POST", "/history", json=body))

    def routines(self) -> Routines:
        return Routines.model_validate(self.call("GET", "/routines"))

    def change_routine(self, routine_id: str, how: Literal["pause", "resume", "forget"]) -> None:
        self.call("POST", f"/routines/{_segment(routine_id)}/{how}")

    def places(self) -> list[KnownPlace]:
        return [KnownPlace.model_validate(place) for place in self.call("GET", "/places")]

    def name_place(self, naming: PlaceNaming) -> None:
        self.call("POST", "/places", json=naming.model_dump(mode="json"))

    def forget_place(self, label: str) -> None:
        self.call("DELETE", "/places", params={"label": label})

    def model(self) -> ModelStatus:
        return ModelStatus.model_validate(self.call("GET", "/model"))

    def check_models(self) -> tuple[ModelHealth, ...]:
        return ModelsHealth.model_validate(self.call("POST", "/model/check")).models

    def sync_source(self, source_id: str) -> Source:
        return Source.model_validate(self.call("POST", f"/sources/{_segment(source_id)}/sync"))

    def remove_source(self, source_id: str) -> None:
        self.call("DELETE", f"/sources/{_segment(source_id)}")

    def mutes(self) -> list[Mute]:
        return [Mute.model_validate(mute) for mute in self.call("GET", "/mutes")]

    def unmute(self, topic_key: str) -> None:
        self.call("DELETE", "/mutes", params={"topicKey": topic_key})

    def add_user(self, name: str, *, operator: bool = False) -> Credentials:
        user = {"name": name, "operator": operator}
        return Credentials.model_validate(self.call("POST", "/users", json=user))

    def issue_token(self, user: str) -> Credentials:
        return Credentials.model_validate(self.call("POST", f"/users/{_segment(user)}/tokens"))

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Any route under /v1, with httpx's arguments. Returns its JSON, if it has any."""
        with self._open(method, path, **request) as response:
            return json.loads(response.read() or b"null")

    def stream(self, method: str, path: str, **request: Any) -> Iterator[dict[str, Any]]:
        """Any route that answers in JSON lines."""
        with self._open(method, path, **request) as response:
            yield from _json_lines(response)

    @contextmanager
    def _open(
        self, method: str, path: str, params: Mapping[str, Any] | None = None, **request: Any
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in (params or {}).items() if value is not None}
        try:
            with self._http.stream(method, path, params=given, **request) as response:
                if not response.is_success:
                    raise _refusal(response)
                if response.status_code != 204 and "json" not in response.headers.get(
                    "content-type", ""
                ):
                    raise ClientError(
                        f"{self.url} does not answer in JSON. Is it a crosspoll gateway?"
                    )
                yield response
        except httpx.TransportError as error:
            raise Unreachable(
                f"No answer from {self.url}: {error or type(error).__name__}"
            ) from None


def _json_lines(response: httpx.Response) -> Iterator[dict[str, Any]]:
    # Not `iter_lines`, which also breaks at the line separators that JSON strings may hold.
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for item in map(json.loads, filter(None, lines)):  # Blank lines keep the connection open.
            if item.keys() == {"status", "detail"}:  # It failed after the headers had gone.
                raise _error(item["detail"], item["status"])
            yield item


def _refusal(response: httpx.Response) -> ClientError:
    message = f"{response.url.host} answered {response.status_code}. Is it a crosspoll gateway?"
    with suppress(ValueError, KeyError, TypeError):
        message = str(json.loads(response.read())["detail"])
    return _error(message, response.status_code)


def _error(message: str, status: int) -> ClientError:
    return (Unreachable if status in (429, 502, 503, 504) else ClientError)(message, status)


def _segment(name: str) -> str:
    return quote(name, safe="", errors="replace")
