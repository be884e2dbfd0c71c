"""The week, the list of sessions, and one session."""

from collections import Counter
from datetime import timedelta
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from pydantic import BeforeValidator
from sqlalchemy import func, select

from sidecue_accessibility.heard import WEARER
from sidecue_backend.database.tables import Account, Span
from sidecue_backend.errors import UsageError
from sidecue_backend.log import access, finding, reading, scores
from sidecue_backend.log.paging import Paging, page_of
from sidecue_backend.server.api.asking import Day, Db, Reader, WearerId, browsers_zone, today
from sidecue_backend.server.api.sessions import Search
from sidecue_backend.server.review import moments, timeline
from sidecue_backend.server.review.rendering import render

router = APIRouter(prefix="/review")

PER_PAGE = 25
MOST_IN_A_WEEK = 2000
MOST_TO_GO_OVER = 8  # of bookmarks, and of notes, until the reader asks for more
MOST_FOLDED = 200
FormDay = Annotated[Day | None, BeforeValidator(lambda typed: typed or None)]


@router.get("")
def week(
    request: Request, reader: Reader, database: Db, wearer: WearerId = None, last: FormDay = None
) -> Response:
    zone = browsers_zone(request)
    last = last or today(zone)
    days = [last - timedelta(days=back) for back in range(7)]
    with database.begin() as tx:
        wearers = access.wearers_of(tx, reader)
        if not wearers:
            return render(request, "nothing_shared")
        owner = access.wearer_to_read(tx, reader, wearer)
        among = finding.between(reader, owner, days[-1], last, zone)
        found = finding.search(tx, reader, owner, among, "", Paging(MOST_IN_A_WEEK))
        sessions = {session.id: session for session in found.items}
        marked = select(Span).where(Span.session_id.in_(sessions), Span.kind == "bookmark")
        newest_first = marked.order_by(Span.created_at.desc(), Span.number.desc())
        any_day = finding.between(reader, owner, None, None, zone).subquery()
        notes = finding.notes_between(reader, owner, days[-1], last, zone)
        values = {
            "bookmarks": page_of(tx, newest_first, Paging(MOST_FOLDED), lambda row: row[0]),
            "notes": page_of(tx, notes, Paging(MOST_FOLDED), lambda row: row),
            "score": scores.score(tx, reader, owner, last, zone),
            "in_all": tx.scalar(select(func.count()).select_from(any_day)),
        }
    return render(
        request,
        "week",
        wearer=owner,
        wearers=wearers,
        sessions=sessions,
        days={
            day: [s for s in found.items[::-1] if s.started_at.astimezone(zone).date() == day]
            for day in days
        },
        first=days[-1],
        last=last,
        earlier=last - timedelta(days=7),
        later=min(last + timedelta(days=7), today(zone)) if last < today(zone) else None,
        at_first=MOST_TO_GO_OVER,
        fewest_marks=scores.FEWEST_MARKS,
        status=200,
        **values,
    )


@router.get("/sessions")
def sessions(
    request: Request,
    reader: Reader,
    database: Db,
    wearer: WearerId = None,
    q: Search = "",
    first: FormDay = None,
    last: FormDay = None,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    paging, found, fault = Paging(PER_PAGE, (page - 1) * PER_PAGE), None, None
    zone = browsers_zone(request)
    with database.begin() as tx:
        wearers = access.wearers_of(tx, reader)
        if not wearers:
            return render(request, "nothing_shared")
        owner = access.wearer_to_read(tx, reader, wearer)
        try:
            among = finding.between(reader, owner, first, last, zone)
            found = finding.search(tx, reader, owner, among, q, paging, zone)
        except UsageError as error:  # shown beside the form, which keeps what was typed
            fault = str(error)
    filters = {"q": q, "first": first or "", "last": last or ""}
    return render(
        request,
        "sessions",
        400 if fault else 200,
        wearer=owner,
        wearers=wearers,
        found=found,
        fault=fault,
        filters=filters,
        query=urlencode(filters | {"wearer": owner.id}),
        page=page,
        per_page=PER_PAGE,
    )


@router.get("/sessions/{session_id}")
def session(
    request: Request,
    reader: Reader,
    database: Db,
    session_id: str,
    show: Literal["all", "marked", "words"] = "all",
) -> Response:
    with database.begin() as tx:
        log = reading.whole(tx, reader, session_id)
        owner = tx.get_one(Account, log.wearer_id)
    you = "You" if owner.id == reader.id else owner.name
    happenings, notes = moments.moments_of(log)
    if show == "marked":
        happenings = [moment for moment in happenings if moment.is_bookmark or moment.notes]
    speakers = {event.speaker for event in log.turns} | {cue.speaker for cue in log.cues}
    return render(
        request,
        "session",
        wearer=owner,
        log=log,
        you=you,
        show=show,
        moments=happenings,
        notes=notes,
        others=sorted(speaker for speaker in speakers if speaker and speaker != WEARER),
        heard=moments.heard_seconds(log),
        spans=Counter(span.kind for span in log.standing_spans),
        tally=scores.Tally.of(cue.verdict for cue in log.cues),
        timeline=timeline.lay_out(log, you),
    )
