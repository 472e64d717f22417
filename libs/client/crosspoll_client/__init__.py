"""Talks to a crosspoll gateway, as a device or a plugin."""

from crosspoll_client.cases import Case, Question
from crosspoll_client.client import Client
from crosspoll_client.devices import DeviceCredentials
from crosspoll_client.intel_models import Guidance, HookReport
from crosspoll_client.models import Card, Explanation, Proposal, Source
from crosspoll_client.subscribing import Device, Revoked
from crosspoll_client.transport import ClientError, Unreachable
from crosspoll_events.cards import Delivery

__all__ = [
    "Card",
    "Case",
    "Client",
    "ClientError",
    "Delivery",
    "Device",
    "DeviceCredentials",
    "Explanation",
    "Guidance",
    "HookReport",
    "Proposal",
    "Question",
    "Revoked",
    "Source",
    "Unreachable",
]
