"""Device tokens, as a server meets them: checked at a hello, and watched for being revoked."""

import asyncio
from threading import Lock
from typing import NamedTuple

from anyio import to_thread
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from sidecue_backend.accounts import codes, devices, people
from sidecue_backend.database import Database
from sidecue_backend.database.tables import Device
from sidecue_bridge.protocol import ProtocolError

REMEMBERED = 1000
PATIENCE_SECONDS = 1.0  # for the database, when memory has an answer. Clients wait for 4


class _Known(NamedTuple):
    device: int
    wearer: int


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Devices by token hash, newest last. They can reconnect while the database is lost.
        self._seen: dict[str, _Known] = {}
        self._lock = Lock()

    def create(self, wearer: str, device: str = "Device") -> str:
        """A new device token. The wearer is made if this is their first."""
        with self._database.begin() as tx:
            return devices.add(tx, people.wearer(tx, wearer), device)

    def pairing_code(self, wearer: str) -> str:
        with self._database.begin() as tx:
            return codes.issue(tx, "pairing", people.wearer(tx, wearer).id)

    async def check(self, token: str, is_resume: bool) -> int | None:
        """`device_of`, but a database that hangs keeps no device out that has been seen before.

        A resume does not ask it at all, since a session that is held is watched for being revoked.
        """
        known = self._seen.get(codes.digest(token))
        if known and is_resume:
            return known.device
        try:
            async with asyncio.timeout(PATIENCE_SECONDS if known else None):
                return await to_thread.run_sync(self.device_of, token, abandon_on_cancel=True)
        except TimeoutError:
            return known.device if known else None

    def device_of(self, token: str) -> int | None:
        sha256 = codes.digest(token)
        try:
            with self._database.begin() as tx:
                device = tx.scalar(select(Device).filter_by(token_sha256=sha256))
        except SQLAlchemyError:
            if known := self._seen.get(sha256):
                return known.device
            raise ProtocolError("busy", "The server cannot read its database. Try later.") from None
        with self._lock:
            self._seen.pop(sha256, None)
            if device is not None:
                self._seen[sha256] = _Known(device.id, device.wearer_id)
            if len(self._seen) > REMEMBERED:
                del self._seen[next(iter(self._seen))]
        return None if device is None else device.id

    def wearer_of(self, device: int) -> int:
        """Of a device that has just said hello; 0 if it has been revoked since. It never waits."""
        with self._lock:
            return next((seen.wearer for seen in self._seen.values() if seen.device == device), 0)

    def revoked(self, live: set[int]) -> set[int]:
        """Which of these devices are gone. Any other that is gone is forgotten too."""
        with self._lock:
            asked = live | {seen.device for seen in self._seen.values()}
        if not asked:
            return set()
        with self._database.begin() as tx:
            gone = asked - set(tx.scalars(select(Device.id).where(Device.id.in_(asked))))
        with self._lock:
            self._seen = {key: seen for key, seen in self._seen.items() if seen.device not in gone}
        return live & gone
