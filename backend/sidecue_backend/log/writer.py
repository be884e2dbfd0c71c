"""One thread that writes every live session's log, so that no cue ever waits for a disk."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from threading import Event, Thread
from time import monotonic

from sqlalchemy import Executable, update
from sqlalchemy.exc import DataError, IntegrityError, SQLAlchemyError

from sidecue_backend.accounts.setup import DEMO_DEVICE
from sidecue_backend.database import Database, Transaction, cause, tables
from sidecue_backend.database.columns import now
from sidecue_backend.log.expiry import expiry_of
from sidecue_backend.log.recorder import Recorder
from sidecue_backend.stream.observer import Opening
from sidecue_backend.stream.tokens import Tokens
from sidecue_backend.telemetry.metrics import LOG_STOPS
from sidecue_bridge.protocol import Logging, Wearer

log = logging.getLogger(__name__)

ROUND_SECONDS = 0.2  # a killed server may lose one second of its log, and no more
RENEW_SECONDS = 2.0
REVOKE_SECONDS = 0.5
STALL_SECONDS = 8.0
FAREWELL_SECONDS = 15.0  # for the last writes of a server that stops
LEASE = timedelta(seconds=6)  # a killed server's sessions read as interrupted after this
BATCH = 500  # statements of one session in one round, so that none holds up the others
MOST_UNSAVED = 100  # ended sessions that wait for the database to come back
LOCK = {"key_share": True}  # on a row that will keep its key, so others may still refer to it
STOPPED = Logging(working=False, message="Logging has stopped. Cues go on.")
DELETED = Logging(working=False, message="Logging has stopped: this session was deleted.")
WORKING = Logging(working=True, message="Logging works again.")


@dataclass(eq=False)
class _Entry:
    recorder: Recorder
    state: Logging = WORKING
    is_open: bool = False  # in the database
    written_at: float = field(default_factory=monotonic)  # or begun


class Writer:
    def __init__(self, database: Database, tokens: Tokens) -> None:
        self._database, self._tokens = database, tokens
        self._entries: list[_Entry] = []  # the event loop appends, and the thread removes

    def follow(self, opening: Opening) -> Recorder:
        self._entries.append(_Entry(recorder := Recorder(opening)))
        return recorder

    @contextmanager
    def running(self) -> Iterator[None]:
        """Leaving it writes all that waits."""
        stop = Event()
        thread = Thread(target=self._run, args=(stop,), name="log writer", daemon=True)
        thread.start()
        Thread(target=self._watch, args=(stop,), name="log watch", daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            thread.join(FAREWELL_SECONDS)

    def _run(self, stop: Event) -> None:
        checked_at = monotonic()
        while not stop.wait(ROUND_SECONDS):
            self._round()
            if monotonic() - checked_at > REVOKE_SECONDS:
                self._end_revoked()
                checked_at = monotonic()
        self._round()
        while any(entry.recorder.waiting and entry.state is WORKING for entry in self._entries):
            self._round()

    def _watch(self, stop: Event) -> None:
        """A disk or a database that hangs raises nothing, so the writer cannot report it."""
        while not stop.wait(ROUND_SECONDS):
            for entry in [*self._entries]:
                if entry.state is WORKING and monotonic() - entry.written_at > STALL_SECONDS:
                    self._tell(entry, STOPPED, TimeoutError())

    def _round(self) -> None:
        for entry in [*self._entries]:
            try:
                self._write(entry)
            except Exception as error:
                self._tell(entry, STOPPED, error)
        unsaved = [e for e in [*self._entries] if e.recorder.ended and e.state is STOPPED]
        for entry in unsaved[:-MOST_UNSAVED]:
            self._entries.remove(entry)

    def _end_revoked(self) -> None:
        """It asks the database, since the command line or another server may have revoked one."""
        live = [entry.recorder.opening for entry in [*self._entries] if not entry.recorder.ended]
        with suppress(SQLAlchemyError):  # a lost database does not stop the cues
            revoked = self._tokens.revoked({opening.device for opening in live})
            for opening in live:
                if opening.device in revoked:
                    opening.revoke()

    def _write(self, entry: _Entry) -> None:
        recorder = entry.recorder
        ended = recorder.ended  # read first: nothing is appended after it is set
        batch = [recorder.waiting[at] for at in range(min(BATCH, len(recorder.waiting)))]
        is_last = ended is not None and len(batch) == len(recorder.waiting)
        is_due = not entry.is_open or monotonic() - entry.written_at > RENEW_SECONDS
        if entry.state is not DELETED and (batch or is_last or is_due):
            try:
                is_there = self._commit(entry, batch, is_last)
            except (IntegrityError, DataError) as error:  # trying again would fail again
                self._tell(entry, STOPPED, error)
            else:
                entry.is_open, entry.written_at = True, monotonic()
                self._tell(entry, WORKING if is_there else DELETED)
        for _ in batch:
            recorder.waiting.popleft()
        if is_last:
            self._entries.remove(entry)

    def _commit(self, entry: _Entry, batch: list[Executable], is_last: bool) -> bool:
        """False if the session has been deleted."""
        recorder, sensitivity = entry.recorder, None
        ending = recorder.ended.how if recorder.ended and is_last else None
        renewal = update(tables.Session).filter_by(id=recorder.opening.session)
        renewal = renewal.values(
            seconds=round(recorder.seconds, 2),
            live_until=None if is_last else now() + LEASE,
            is_complete=ending in ("finished", "revoked", "shutdown"),
        )
        with self._database.begin() as tx:
            if not entry.is_open and not tx.get(tables.Session, recorder.opening.session):
                sensitivity = _open(tx, recorder)
            if not tx.scalar(renewal.returning(tables.Session.id)):
                recorder.opening.stop_words()
                return False
            for statement in batch:
                tx.execute(statement)
            if _has_lost_its_words(tx, recorder):
                recorder.opening.stop_words()
        if sensitivity is not None:
            recorder.opening.configure(Wearer(sensitivity=sensitivity))
        return True

    def _tell(self, entry: _Entry, state: Logging, error: Exception | None = None) -> None:
        if entry.state is not state:
            entry.state = state
            entry.recorder.opening.post(state)
            if error is not None:
                LOG_STOPS.inc()
                why = cause(error) if isinstance(error, SQLAlchemyError) else type(error).__name__
                log.error("Logging has stopped: %s", why)


def _has_lost_its_words(tx: Transaction, recorder: Recorder) -> bool:
    """Whether the wearer has deleted the words that are being kept, on any server."""
    number = recorder.words_span
    span = number and tx.get(tables.Span, (recorder.opening.session, number))
    return bool(span and span.cause)


def _open(tx: Transaction, recorder: Recorder) -> int | None:
    """Add the session. Gives the sensitivity that the wearer accepted, if its device is due it."""
    opening, started_at = recorder.opening, recorder.started_at
    if (device := tx.get(tables.Device, opening.device)) is None:
        return None
    # Deleting an account locks it and then its devices, so the other order would deadlock.
    if (wearer := tx.get(tables.Account, device.wearer_id, with_for_update=LOCK)) is None:
        return None
    device.used_at = started_at
    session = tables.Session(
        id=opening.session, wearer=wearer, device=device.name, started_at=started_at
    )
    session.expires_at = expiry_of(session, wearer.keep_days)
    tx.add(session)
    if device.name == DEMO_DEVICE:
        session.title = DEMO_DEVICE
        return None
    if "sensitivity" in opening.hello.wearer.model_fields_set and not wearer.is_sensitivity_new:
        return None
    wearer.is_sensitivity_new = False
    return wearer.sensitivity
