"""The key with which the gateway vouches for devices, and NATS's ways to write keys and claims."""

import base64
import binascii
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from crosspoll_common.errors import Problem

# In base 32, these begin with A, and with SA.
_ACCOUNT, _ACCOUNT_SEED = b"\x00", b"\x90\x00"
_HEADER = {"typ": "JWT", "alg": "ed25519-nkey"}


class Issuer:
    def __init__(self, seed: str) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(_secret_in(seed))
        self.public_key = _nkey(_ACCOUNT + self._key.public_key().public_bytes_raw())

    def sign(self, claims: Mapping[str, object]) -> str:
        parts = (_HEADER, {"iss": self.public_key, **claims})
        signed = ".".join(_base64(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{_base64(self._key.sign(signed.encode()))}"


def new_seed() -> str:
    return _nkey(_ACCOUNT_SEED + secrets.token_bytes(32))


def claims_of(jwt: bytes) -> Any:
    """Unverified, so only for what the server itself sends."""
    return json.loads(base64.urlsafe_b64decode(jwt.split(b".")[1] + b"=="))


def _secret_in(seed: str) -> bytes:
    with suppress(ValueError):
        secret = base64.b32decode(seed + "======")[2:34]
        if _nkey(_ACCOUNT_SEED + secret) == seed:
            return secret
    raise Problem(
        "CROSSPOLL_NATS_ISSUER_SEED is not an account's nkey seed, which is 58 characters "
        "that start with SA. `deploy/new-secrets` makes one."
    )


def _nkey(content: bytes) -> str:
    checksum = binascii.crc_hqx(content, 0).to_bytes(2, "little")
    return base64.b32encode(content + checksum).decode().rstrip("=")


def _base64(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")
