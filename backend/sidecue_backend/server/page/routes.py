"""Serves the page at /, and its files and the shared stylesheet under /static."""

from mimetypes import add_type
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

from sidecue_accessibility import theme, wording
from sidecue_accessibility.settings import KEPT_BY_PRESETS, KINDS, PRESETS

STATIC = Path(__file__).parent / "static"
HEADERS = {
    # After an upgrade, a cached script must not meet a newer page.
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(HEADERS)
        return response


def mount_page(app: FastAPI) -> None:
    add_type("text/javascript", ".js")  # Windows' registry may call it text/plain
    app.mount("/static", _Files(directory=STATIC))
    templates = Environment(loader=FileSystemLoader(STATIC.parent), autoescape=True)
    html = templates.get_template("index.html").render(facts=_facts(), wording=wording)

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(html, headers=HEADERS)


def mount_scene(app: FastAPI, scene: Path) -> None:
    """The recording that the page plays in place of a microphone and a camera."""

    @app.get("/scene", include_in_schema=False)
    async def recording() -> FileResponse:
        return FileResponse(scene, headers=HEADERS)


def _facts() -> dict[str, Any]:
    """What the page must know before it has a session, or once it has lost the server."""
    return {
        "presets": {name: preset.model_dump() for name, preset in PRESETS.items()},
        "keptByPresets": sorted(KEPT_BY_PRESETS),
        "states": wording.STATES,
        "ownVoice": wording.OWN_VOICE,
        "someone": wording.SOMEONE,
        "sentence": wording.SENTENCE,
        "voiceStates": wording.VOICE_STATES,
        "unpronounceable": wording.unpronounceable("{}"),
        "cues": {kind: wording.cue(kind, None) for kind in KINDS},
        "textColours": theme.TEXT,
        "palettes": theme.PALETTES,
    }
