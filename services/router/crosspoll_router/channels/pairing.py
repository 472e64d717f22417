"""Answers the gateway's questions about carriers."""

import asyncio
from typing import get_args

from pydantic import SecretStr
from pydantic.fields import FieldInfo

from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_common.web import check_is_public
from crosspoll_events.pairing import (
    ChannelKind,
    ChannelKinds,
    ChannelOption,
    KindsWanted,
    PairingChecked,
    PairingWanted,
)
from crosspoll_router.channels.carrier import carrier_names, load_carrier
from crosspoll_router.channels.options import Address, Token
from crosspoll_router.wording import one_line


async def check_pairing(config: Config, wanted: PairingWanted) -> PairingChecked:
    carrier = await asyncio.to_thread(load_carrier, wanted.kind)
    may_use_host = wanted.trusted or config.allow_private_sources
    carrier.check_allowed(may_use_host=may_use_host)
    pairing = await asyncio.to_thread(carrier.pair, carrier.options.parse(wanted.options), config)
    if pairing.address and not may_use_host:
        await check_is_public(pairing.address.get_secret_value())
    return PairingChecked(
        options=pairing.options.as_text(),
        default_name=carrier.default_name or wanted.kind,
        label=pairing.label,
        link=pairing.link,
        notes=pairing.notes,
    )


async def list_kinds(_: KindsWanted) -> ChannelKinds:
    return ChannelKinds(kinds=await asyncio.to_thread(lambda: tuple(map(_kind, carrier_names()))))


def _kind(name: str) -> ChannelKind:
    try:
        carrier = load_carrier(name)
    except Problem as problem:
        return ChannelKind(kind=name, summary=str(problem))
    options = (_option(*field) for field in carrier.options.model_fields.items())
    return ChannelKind(kind=name, summary=carrier.summary, options=tuple(options))


def _option(name: str, field: FieldInfo) -> ChannelOption:
    types = (field.annotation, *get_args(field.annotation))
    return ChannelOption(
        name=name,
        help=one_line(field.description or ""),
        required=field.is_required(),
        secret=any(secret in types for secret in (SecretStr, Address, Token)),
    )
