"""The bodies of the routes that the web app needs."""

from typing import Annotated

from pydantic import AwareDatetime, Field

from crosspoll_client.fields import Request
from crosspoll_events.agenda import CalendarEvent, Task
from crosspoll_events.frames import Weather
from crosspoll_events.model import Model


class SignInLink(Model):
    url: str
    """It works once. The code is in the fragment, which no proxy or link preview is sent."""
    expires_at: AwareDatetime


class SignIn(Request):
    token: Annotated[str, Field(min_length=1, max_length=500)]
    """A link's code, or a token that may do everything."""


class SignInOptions(Model):
    provider: str | None = None
    """The name of the team's OpenID provider, if the operator has set one up."""


class ProviderSignIn(Request):
    afresh: bool = False
    """Have the provider ask who it is, even if it knows this browser."""


class ProviderVisit(Model):
    url: str
    """Where the browser goes next."""


class ProviderAnswer(Request):
    query: Annotated[str, Field(max_length=16_000)]
    """That with which the provider sent the browser back."""


class LinkedIdentity(Model):
    provider: str | None = None
    linked_at: AwareDatetime | None = None
    """None until the caller can sign in through that provider."""


class QrText(Request):
    text: Annotated[str, Field(max_length=2_000, pattern=r"^[ -~]+$")]


class QrCode(Model):
    image: str
    """An SVG, as a `data:` URI."""


class Day(Model):
    """What is still ahead, as of the latest context frame."""

    today: tuple[CalendarEvent, ...] = ()
    tomorrow: tuple[CalendarEvent, ...] = ()
    overdue: tuple[Task, ...] = ()
    due_soon: tuple[Task, ...] = ()
    weather: Weather | None = None
    has_sources: bool = False
