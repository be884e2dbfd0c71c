"""The review pages. They only read: their forms make changes through the REST API."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from sidecue_backend.server.review import account_pages, api_page, log_pages


def mount_review(app: FastAPI) -> None:
    app.mount("/review/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for part in (log_pages, account_pages, api_page):
        app.include_router(part.router, include_in_schema=False)
