"""Reads a PDF in a process of its own, since a small file can ask for any time or memory."""

import asyncio
import io
import json
import logging
import resource
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from crosspoll_common.errors import Problem

MOST_SECONDS = 120
MOST_MEMORY = 768 * 2**20
MOST_PAGES = 2_000

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_TOO_MUCH = "This PDF takes too much time or memory to read. Split it, or export it again."


async def extract(content: bytes, most_characters: int) -> dict[str, Any]:
    """Its `body`, `title`, `created` and `warnings`. It stops once past `most_characters`."""
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(most_characters)),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(MOST_SECONDS):
            output, _ = await child.communicate(content)
    except TimeoutError:
        raise Problem(_TOO_MUCH) from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    found: dict[str, Any] = json.loads(output) if child.returncode == 0 else {"problem": _TOO_MUCH}
    if "problem" in found:
        raise Problem(found["problem"])
    return found


def _read(content: bytes, most_characters: int) -> dict[str, Any]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(content))
    if reader.is_encrypted and not reader.decrypt(""):  # Many only forbid printing or copying.
        raise Problem("This PDF is encrypted. Save a copy without its password, and add that.")
    if len(reader.pages) > MOST_PAGES:
        raise Problem(f"This PDF has over {MOST_PAGES:,} pages. Add it in parts.")
    pages, room = [], most_characters
    for page in reader.pages:
        pages.append(page.extract_text()[: room + 1].translate(_LIGATURES).strip())
        if (room := room - len(pages[-1])) < 0:
            break
    if not any(pages):
        raise Problem(
            "This PDF has no text: it seems to be scanned. Run it through OCR, such as ocrmypdf."
        )
    title, created = "", None
    with suppress(Exception):  # The text is worth having without them.
        if about := reader.metadata:
            title, created = str(about.title or ""), _instant(about.creation_date)
    blank = pages.count("")
    warnings = [f"No text on {blank} of its {len(pages)} pages: they may be scans."] * bool(blank)
    return {"body": "\n\n".join(pages), "title": title, "created": created, "warnings": warnings}


def _instant(time: datetime | None) -> str | None:
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat() if time else None


def _main() -> None:
    logging.disable()
    # The limit on time holds even if the service that started this is gone.
    for kind, most in ((resource.RLIMIT_AS, MOST_MEMORY), (resource.RLIMIT_CPU, MOST_SECONDS)):
        with suppress(ValueError, OSError):  # macOS has no limit on memory.
            resource.setrlimit(kind, (most, most))
    try:
        found = _read(sys.stdin.buffer.read(), int(sys.argv[1]))
    except Problem as problem:
        found = {"problem": str(problem)}
    except MemoryError:
        found = {"problem": _TOO_MUCH}
    except Exception:
        found = {"problem": "This PDF is broken. Download or export it again."}
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    _main()
