"""Bytes to text, as the knowledge store reads them too."""

from crosspoll_common.encoding import decode, narrow

__all__ = ["decode", "narrow"]
