"""The web app: the files in `app/`, served as they are."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

FILES = Path(__file__).with_name("app")

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "manifest-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # The browser then refuses to parse any string as HTML.
    "trusted-types worker",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-cache",  # File names hold no version, so each use is revalidated.
}


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(HEADERS)
        return response


def mount(app: FastAPI) -> None:
    shell = sorted(path.relative_to(FILES).as_posix() for path in FILES.rglob("*.*"))

    @app.get("/", include_in_schema=False)
    @app.get("/app", include_in_schema=False)
    async def go_to_app() -> Response:
        return RedirectResponse("/app/")

    @app.get("/app/shell.json", include_in_schema=False)
    async def list_shell() -> Response:
        """What the service worker keeps."""
        return JSONResponse(shell, headers=HEADERS)

    app.mount("/app", _Files(directory=FILES, html=True))
