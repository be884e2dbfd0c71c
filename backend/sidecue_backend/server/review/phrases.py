"""Times, lengths and counts in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

from sidecue_backend.database.tables import Session
from sidecue_backend.log.views import Summary, default_title

KINDS = {
    "addressed": "Talking to you",
    "question": "Question",
    "name": "Called by name",
    "mentioned": "Mentioned",
    "group": "Talking to everyone",
    "next": "You may be next",
}
PLACES = {"title": "Title", "device": "Device", "name": "Name", "note": "Note", "words": "Said"}


@dataclass(frozen=True)
class Clock:
    """The reader's zone, and their way of writing hours."""

    zone: ZoneInfo
    is_twelve_hour: bool

    def time(self, moment: datetime, seconds: bool = False) -> str:
        local = moment.astimezone(self.zone)
        rest = f"{local:%M:%S}" if seconds else f"{local:%M}"
        if self.is_twelve_hour:
            return f"{local.hour % 12 or 12}:{rest}\xa0{'am' if local.hour < 12 else 'pm'}"
        return f"{local:%H}:{rest}"

    def day(self, moment: date, year: bool = False) -> str:
        local = moment.astimezone(self.zone) if isinstance(moment, datetime) else moment
        return f"{local:%a} {local.day}\xa0{local:%b}" + f" {local.year}" * year

    def both(self, moment: datetime) -> str:
        return f"{self.day(moment)}, {self.time(moment)}"

    def title(self, session: Summary | Session) -> str:
        return session.title or default_title(session.started_at, self.zone)


def length(seconds: float) -> str:
    if round(seconds) < 60:
        return f"{seconds:.0f}\xa0sec"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join([f"{hours}\xa0h"] * bool(hours) + [f"{minutes}\xa0min"] * bool(minutes))


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'}\xa0{noun}{'s' * (number != 1)}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
