"""Fills a template. Everything that goes into one is escaped."""

from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from sidecue_accessibility.heard import WEARER
from sidecue_backend.accounts import people
from sidecue_backend.log import editing, exports
from sidecue_backend.server.api.asking import browsers_zone
from sidecue_backend.server.review import phrases

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
)
_templates.filters.update(
    lasting=phrases.length,
    counted=phrases.counted,
    listed=phrases.listed,
    described=exports.describe,
)
_templates.globals.update(
    KINDS=phrases.KINDS,
    PLACES=phrases.PLACES,
    WEARER=WEARER,
    LONGEST_NAME=people.LONGEST_NAME,
    LONGEST_NOTE=editing.LONGEST_NOTE,
    SHORTEST_PASSWORD=people.SHORTEST_PASSWORD,
)


def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    clock = phrases.Clock(browsers_zone(request), request.cookies.get("sidecue_hours") == "12")
    reader = getattr(request.state, "reader", None)
    shared = {"reader": reader, "clock": clock, "path": request.url.path, "wearer": reader}
    return HTMLResponse(_templates.get_template(f"{template}.html").render(shared | values), status)


def wants_page(request: Request) -> bool:
    """Whether a person will see the answer. Only a browser that follows a link asks for XHTML."""
    is_link = "application/xhtml+xml" in request.headers.get("accept", "")
    return is_link or request.url.path.startswith("/review")


def refusal_page(request: Request, status: int, detail: str) -> Response:
    if status != 401:
        return render(request, "refusal", status, detail=detail)
    if request.url.path.startswith("/review"):
        query = {"next": request.url.path + f"?{request.url.query}" * bool(request.url.query)}
    else:  # a download, after which the page that offered it is the place to be
        path = request.headers.get("referer", "").removeprefix(str(request.base_url).rstrip("/"))
        query = {"next": path, "after": "lapse"}
    return RedirectResponse(f"/review/sign-in?{urlencode(query)}", 303)
