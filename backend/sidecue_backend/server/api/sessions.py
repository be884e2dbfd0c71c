"""Reading, marking, exporting and deleting sessions."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from sidecue_backend.database import tables
from sidecue_backend.log import access, editing, expiry, exports, finding, reading, scores
from sidecue_backend.log.paging import Page, page_of
from sidecue_backend.log.views import Cue, Found, Note, SessionLog, Span, Summary, Turn, Verdict
from sidecue_backend.server.api.asking import (
    Body,
    Day,
    Db,
    Id,
    NameOrNothing,
    Paged,
    Reader,
    WearerId,
    Zone,
    today,
)
from sidecue_bridge.protocol.base import LATEST_TIME

router = APIRouter(tags=["Sessions"])

Search = Annotated[str, Query(max_length=200, description="Words in titles, names, notes or talk.")]
Label = Annotated[str, Field(pattern=r"^Player[1-9][0-9]{0,5}$")]


class SessionChanges(Body):
    """Only the fields that are given change."""

    title: NameOrNothing | None = Field(
        default=None, description="An empty one takes the title away."
    )
    is_kept: bool | None = None
    players: dict[Label, NameOrNothing] = Field(
        default={}, description="An empty name takes a name away."
    )


class Mark(Body):
    verdict: Verdict | None


class NewNote(Body):
    text: str = Field(min_length=1, max_length=editing.LONGEST_NOTE)
    time: float | None = Field(default=None, ge=0, le=LATEST_TIME)
    is_retry: bool = Field(
        default=False, description="If an earlier try saved this very note, none is added."
    )


@router.get("/sessions", summary="List and search sessions, newest first")
def list_sessions(
    reader: Reader,
    database: Db,
    paging: Paged,
    zone: Zone,
    wearer: WearerId = None,
    q: Search = "",
    first: Day | None = None,
    last: Day | None = None,
) -> Page[Found]:
    """`first` and `last` are days, and both count."""
    with database.begin() as tx:
        owner = access.wearer_to_read(tx, reader, wearer)
        among = finding.between(reader, owner, first, last, zone)
        return finding.search(tx, reader, owner, among, q, paging, zone)


@router.get("/score", summary="Read how well Sidecue is doing")
def read_score(
    reader: Reader, database: Db, zone: Zone, wearer: WearerId = None, last: Day | None = None
) -> scores.Score:
    """For the four weeks that end on `last`, or today."""
    with database.begin() as tx:
        owner = access.wearer_to_read(tx, reader, wearer)
        return scores.score(tx, reader, owner, last or today(zone), zone)


@router.get("/sessions/{session_id}", summary="Read a session")
def read_session(session_id: str, reader: Reader, database: Db) -> Summary:
    with database.begin() as tx:
        return reading.open_session(tx, reader, session_id)


@router.patch("/sessions/{session_id}", summary="Name a session or its players, or keep it")
def change_session(
    session_id: str, changes: SessionChanges, reader: Reader, database: Db
) -> Summary:
    with database.begin() as tx:
        session = access.to_change(tx, reader, session_id)
        if changes.title is not None:
            editing.retitle(session, changes.title)
        if changes.is_kept is not None:
            editing.keep(session, changes.is_kept)
        for label, name in changes.players.items():
            editing.rename(tx, session, label, name)
        [summary] = reading.summaries(tx, reader, [session])
    if changes.is_kept is False:
        expiry.sweep(database)
    return summary


@router.delete("/sessions/{session_id}", status_code=204, summary="Delete a session")
def delete_session(session_id: str, reader: Reader, database: Db) -> None:
    with database.begin() as tx:
        tx.delete(access.to_change(tx, reader, session_id))
    database.scrub()


@router.delete("/sessions/{session_id}/words", status_code=204, summary="Delete a session's words")
def delete_words(session_id: str, reader: Reader, database: Db) -> None:
    with database.begin() as tx:
        editing.forget_words(tx, access.to_change(tx, reader, session_id))
    database.scrub()


@router.get("/sessions/{session_id}/turns", summary="List who spoke when")
def list_turns(session_id: str, reader: Reader, database: Db, paging: Paged) -> Page[Turn]:
    with database.begin() as tx:
        query = reading.turns(reading.open_session(tx, reader, session_id))
        return page_of(tx, query, paging, Turn.model_validate)


@router.get("/sessions/{session_id}/spans", summary="List bookmarks, pauses, gaps and consents")
def list_spans(session_id: str, reader: Reader, database: Db, paging: Paged) -> Page[Span]:
    with database.begin() as tx:
        query = reading.spans(reading.open_session(tx, reader, session_id))
        return page_of(tx, query, paging, Span.model_validate)


@router.get("/sessions/{session_id}/cues", summary="List cues")
def list_cues(session_id: str, reader: Reader, database: Db, paging: Paged) -> Page[Cue]:
    with database.begin() as tx:
        query = reading.cues(reading.open_session(tx, reader, session_id))
        return page_of(tx, query, paging, Cue.model_validate)


@router.patch("/sessions/{session_id}/cues/{cue_id}", summary="Mark a cue right or wrong")
def mark_cue(session_id: str, cue_id: str, given: Mark, reader: Reader, database: Db) -> Cue:
    with database.begin() as tx:
        session = access.to_change(tx, reader, session_id)
        return Cue.model_validate(editing.mark(tx, session, cue_id, given.verdict))


@router.get("/sessions/{session_id}/notes", summary="List notes")
def list_notes(session_id: str, reader: Reader, database: Db, paging: Paged) -> Page[Note]:
    with database.begin() as tx:
        summary = reading.open_session(tx, reader, session_id)
        query = reading.notes(reader).where(tables.Note.session_id == summary.id)
        return page_of(tx, query, paging, Note.model_validate)


@router.post("/sessions/{session_id}/notes", status_code=201, summary="Add a note")
def add_note(session_id: str, given: NewNote, reader: Reader, database: Db) -> Note:
    with database.begin() as tx:
        note = (tx, reader, session_id, given.text, given.time)
        saved = editing.same_note(*note) if given.is_retry else None
        return saved or editing.add_note(*note)


@router.delete("/sessions/{session_id}/notes/{note_id}", status_code=204, summary="Delete a note")
def delete_note(session_id: str, note_id: Id, reader: Reader, database: Db) -> None:
    with database.begin() as tx:
        editing.delete_note(tx, reader, session_id, note_id)


@router.get(
    "/sessions/{session_id}/export",
    summary="Download a session as JSON, CSV or WebVTT",
    response_model=SessionLog,
    responses={200: {"content": {"text/csv": {}, "text/vtt": {}}}},
)
def export_session(
    session_id: str, reader: Reader, database: Db, zone: Zone, format: exports.Format = "json"
) -> Response:
    with database.begin() as tx:
        log = reading.whole(tx, reader, session_id, "download")
    name = f"sidecue-{log.started_at.astimezone(zone):%Y-%m-%d-%H%M}.{format}"
    return Response(
        exports.export(log, format, zone),
        media_type=exports.MEDIA_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )
