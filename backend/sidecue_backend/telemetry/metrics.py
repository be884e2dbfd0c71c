"""Prometheus metrics for the whole server. No label names a wearer, a device or a session."""

from secrets import compare_digest

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Gauge, Histogram, generate_latest

from sidecue_backend.errors import Forbidden
from sidecue_backend.settings import ServerSettings

router = APIRouter()

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)
STAGES = Histogram("sidecue_stage_seconds", "Time spent on one input", ["stage"], buckets=SECONDS)
LAG = Histogram("sidecue_lag_seconds", "How far live sessions are behind", buckets=SECONDS)
SESSIONS = Gauge("sidecue_sessions", "Sessions held, with those that wait to be resumed")
ENDED = Counter("sidecue_sessions_ended", "Sessions that have ended", ["how"])
CUES = Counter("sidecue_cues", "Cues given")
UNHEARD = Counter("sidecue_unheard_seconds", "Time outside pauses that was not heard", ["cause"])
REFUSALS = Counter("sidecue_refusals", "Sockets closed with an error", ["code"])
LOG_STOPS = Counter("sidecue_log_stops", "Times that a fault stopped a session's log")
DROPS = Counter("sidecue_drops", "What was given up to keep pace", ["what"])


@router.get("/metrics", include_in_schema=False)
def scrape(request: Request) -> Response:
    """In a household, even a count of sessions tells when somebody is listening."""
    token, given = ServerSettings().metrics_token, request.headers.get("authorization", "")
    if token and not compare_digest(given.encode(), f"Bearer {token}".encode()):
        raise Forbidden("Send SIDECUE_METRICS_TOKEN as a bearer token.")
    if not token and not (request.client and request.client.host in ("127.0.0.1", "::1")):
        raise Forbidden("To read metrics from another computer, set SIDECUE_METRICS_TOKEN.")
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
