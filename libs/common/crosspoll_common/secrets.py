"""Encrypts what must not be readable in the log, under a key that is kept elsewhere."""

import base64
import hmac
import os
import re
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from crosspoll_common.errors import Problem

_FORMAT = "v1."
_NONCE_BYTES = 12
_SEALED = re.compile(re.escape(_FORMAT).encode() + rb"[\w-]{38,}=*")


class Secrets:
    def __init__(self, key: str) -> None:
        self._cipher = AESGCM(hmac.digest(key.encode(), b"encryption", "sha256"))
        self._naming_key = hmac.digest(key.encode(), b"naming", "sha256")

    def seal(self, text: str, user: str) -> str:
        """Only for this user: copied into another's event, it will not open."""
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + self._cipher.encrypt(nonce, text.encode(), user.encode())
        return _FORMAT + base64.urlsafe_b64encode(sealed).decode()

    def open(self, sealed: str, user: str) -> str:
        try:
            raw = base64.urlsafe_b64decode(sealed.removeprefix(_FORMAT))
            nonce, ciphertext = raw[:_NONCE_BYTES], raw[_NONCE_BYTES:]
            return self._cipher.decrypt(nonce, ciphertext, user.encode()).decode()
        except (InvalidTag, ValueError):
            raise Problem(
                "Its address was encrypted under another key. "
                "Restore that key, or remove the source and add it again."
            ) from None

    def fits(self, sealed: str, user: str) -> bool:
        with suppress(Problem):
            self.open(sealed, user)
            return True
        return False

    def redact(self, text: bytes, user: str) -> bytes:
        """Without what was sealed for this user, wherever in the text it is."""
        return _SEALED.sub(
            lambda found: b"[secret]" if self.fits(found[0].decode(), user) else found[0], text
        )

    def name(self, *parts: str) -> str:
        """A short, stable name for a secret, against which a guess cannot be checked."""
        return hmac.digest(self._naming_key, "\0".join(parts).encode(), "sha256").hex()[:12]
