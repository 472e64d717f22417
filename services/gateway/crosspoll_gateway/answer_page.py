"""The page behind an answer link. It has no script, and loads nothing."""

import base64
import hashlib
from collections.abc import Mapping
from html import escape

from fastapi import HTTPException
from fastapi.responses import HTMLResponse

from crosspoll_client.models import Card
from crosspoll_common.answer_tokens import Button

_STYLE = """
:root { color-scheme: light dark; font: 1.0625rem/1.5 system-ui, sans-serif }
main { max-width: 30rem; margin: 12vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }
h1 { font-size: 1.3rem; line-height: 1.3 }
p { white-space: pre-line }
form { display: flex; flex-wrap: wrap; gap: .6rem; margin-top: 1.5rem }
input { flex: 100%; min-width: 0; padding: .75rem; font: inherit }
button { flex: 1; padding: .75rem 1rem; border: 1px solid GrayText; border-radius: .6rem;
  background: none; color: inherit; font: inherit; white-space: nowrap; cursor: pointer }
button:first-of-type { background: CanvasText; border-color: CanvasText; color: Canvas }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}
_NOTE = '<input name="note" aria-label="Your note" maxlength="4000" dir="auto" required autofocus>'
_DONE: dict[Button, str] = {"accept": "Accepted", "dismiss": "Dismissed", "later": "Put off"}


def asking(card: Card) -> HTMLResponse:
    labels = {"accept": card.accept_label, "dismiss": "Dismiss", "later": "Later"}
    unwritten = ("dismiss", "later") if card.takes_note else ()
    buttons = "".join(
        f'<button formaction="?answer={answer}"{" formnovalidate" * (answer in unwritten)}>'
        f"{escape(label)}</button>"
        for answer, label in labels.items()
    )
    runs = f"<p>Runs: <code>{escape(card.runs)}</code></p>" if card.runs else ""
    repeats = card.prediction.startswith(card.title.removesuffix("…"))
    heading = "crosspoll" if repeats else card.title
    return _page(
        f"<h1>{escape(heading)}</h1><p>{escape(card.prediction)}</p>{runs}"
        f'<form method="post">{_NOTE * card.takes_note}{buttons}</form>'
    )


def answered(button: Button, *, noted: bool = False) -> HTMLResponse:
    heading = "Your note is kept" if noted else _DONE[button]
    return _page(f"<h1>{heading}</h1><p>You can close this page.</p>")


def refused(refusal: HTTPException) -> HTMLResponse:
    content = f"<h1>Nothing was changed</h1><p>{escape(refusal.detail)}</p>"
    return _page(content, refusal.status_code, refusal.headers)


def _page(
    content: str, status: int = 200, headers: Mapping[str, str] | None = None
) -> HTMLResponse:
    return HTMLResponse(
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>crosspoll</title><style>{_STYLE}</style><main>{content}</main></html>",
        status,
        {**_HEADERS, **(headers or {})},
    )
