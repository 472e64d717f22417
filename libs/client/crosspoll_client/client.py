"""The HTTP API as methods."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from crosspoll_client.actions import ActionsApi
from crosspoll_client.calibration import CalibrationApi
from crosspoll_client.cases import CasesApi
from crosspoll_client.catching_up import Revisions
from crosspoll_client.channels import ChannelsApi
from crosspoll_client.devices import DevicesApi
from crosspoll_client.experience import ExperienceApi
from crosspoll_client.intel import IntelApi
from crosspoll_client.interests import InterestsApi
from crosspoll_client.knowledge import KnowledgeApi
from crosspoll_client.learned import KnownPlace, ModelStatus, PlaceNaming, Routines
from crosspoll_client.learning import LearningApi
from crosspoll_client.markets import MarketsApi
from crosspoll_client.models import (
    Arrival,
    Card,
    Explanation,
    Identity,
    Mute,
    Proposal,
    PushSource,
    Source,
    UserSettings,
)
from crosspoll_client.observations import History, Imported, Observation
from crosspoll_client.operating import OperatingApi
from crosspoll_client.people import PeopleApi
from crosspoll_client.prompts import PromptsApi
from crosspoll_client.refinement import RefinementApi
from crosspoll_client.simulations import SimulationsApi
from crosspoll_client.transport import Unreachable, json_lines, segment
from crosspoll_client.trust import TrustApi
from crosspoll_events.cards import Answer, Delivery, RejectionReason
from crosspoll_events.twin import ModelHealth, ModelsHealth

RECONNECT_SECONDS = 1


class Client(
    ActionsApi,
    CalibrationApi,
    CasesApi,
    ChannelsApi,
    DevicesApi,
    ExperienceApi,
    IntelApi,
    InterestsApi,
    KnowledgeApi,
    LearningApi,
    MarketsApi,
    OperatingApi,
    PeopleApi,
    PromptsApi,
    RefinementApi,
    SimulationsApi,
    TrustApi,
):
    def me(self) -> Identity:
        return Identity.model_validate(self.call("GET", "/me"))

    def cards(self, *, held_back: bool = False, limit: int | None = None) -> list[Card]:
        found = self.call("GET", "/cards", params={"heldBack": held_back, "limit": limit})
        return [Card.model_validate(card) for card in found]

    def card(self, card_id: str) -> Card:
        return Card.model_validate(self.call("GET", f"/cards/{segment(card_id)}"))

    def why(self, card_id: str) -> Explanation:
        return Explanation.model_validate(self.call("GET", f"/cards/{segment(card_id)}/why"))

    def seen(self, card_id: str, *, asked_why: bool = False) -> None:
        self.call("POST", f"/cards/{segment(card_id)}/seen", json={"askedWhy": asked_why})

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
            self.call("POST", f"/cards/{segment(card_id)}/answer", json=body)
        )

    def want(self, card_id: str) -> Card:
        """Say that a card which was held back would have been welcome."""
        return Card.model_validate(self.call("POST", f"/cards/{segment(card_id)}/wanted"))

    def send_test_card(self, channel: str | None = None) -> str:
        return str(self.call("POST", "/test-cards", params={"channel": channel})["id"])

    def propose(self, proposal: Proposal) -> str:
        """Returns the id that its card will have, delivered or held back."""
        return str(self.call("POST", "/predictions", json=proposal.model_dump(mode="json"))["id"])

    def listen(
        self, *, device: str = "cli", channel: str | None = None, unattended: bool = False
    ) -> Iterator[Delivery]:
        """What the device missed and is still useful, then each delivery as it comes.

        Once connected, it rides out outages and drops repeats. A delivery is acknowledged when
        the next is asked for, so one that the caller crashes on comes again. If the device is
        `unattended`, cards go on to the next channel all the same.
        """
        revisions = Revisions()
        where, connected = {"device": device, "channel": channel}, False
        while True:
            try:
                with self._open("GET", "/deliveries", params=where) as response:
                    connected = True
                    for arrival in map(Arrival.model_validate, json_lines(response)):
                        if revisions.admit(arrival):
                            yield Delivery.model_validate(dict(arrival))
                        receipt = {"sequence": arrival.sequence, "unattended": unattended}
                        self.call("POST", "/receipts", json={**where, **receipt})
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
        sharing, path = {"localOnly": local_only}, f"/sources/{segment(source_id)}"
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
        self.call("POST", f"/routines/{segment(routine_id)}/{how}")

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
        return Source.model_validate(self.call("POST", f"/sources/{segment(source_id)}/sync"))

    def remove_source(self, source_id: str) -> None:
        self.call("DELETE", f"/sources/{segment(source_id)}")

    def mutes(self) -> list[Mute]:
        return [Mute.model_validate(mute) for mute in self.call("GET", "/mutes")]

    def unmute(self, topic_key: str) -> None:
        self.call("DELETE", "/mutes", params={"topicKey": topic_key})
