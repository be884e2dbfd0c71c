"""The REST API. The review pages make every change through it."""

from fastapi import APIRouter

from sidecue_backend.server.api import account, devices, sessions, sharing
from sidecue_backend.server.api.problems import Problem

router = APIRouter(
    prefix="/v1",
    responses={
        "4XX": {"model": Problem, "description": "Refused"},
        413: {"description": "The body is too large", "content": {"text/plain": {}}},
        503: {"model": Problem, "description": "The database is away or full"},
    },
)
for part in (account, devices, sessions, sharing):
    router.include_router(part.router)
