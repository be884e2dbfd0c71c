"""The players' numbers, and the face that each has."""

from dataclasses import dataclass, field

from sidecue_models.people.players import COLOURS, MOST_PLAYERS, WEARER
from sidecue_models.seeing.sighting import Sighting

PRESENT_SECONDS = 300.0
GONE_SECONDS = 30.0  # with every number taken, a player unseen and unheard this long gives way


@dataclass
class _Seat:
    last_known: float
    tracks: set[int] = field(default_factory=set)
    seen_with: set[int] = field(default_factory=set)  # tracks that are certainly other people


class Seats:
    def __init__(self) -> None:
        self._seats: dict[int, _Seat] = {}  # the wearer has none
        self._used: set[int] = set()
        self._now = 0.0
        self.given_up: list[int] = []  # numbers taken from the absent; the roster empties it

    @property
    def by_track(self) -> dict[int, int]:
        return {track: player for player, seat in self._seats.items() for track in seat.tracks}

    @property
    def present(self) -> list[int]:
        since = self._now - PRESENT_SECONDS
        return sorted([WEARER, *(n for n, seat in self._seats.items() if seat.last_known > since)])

    def tracks_of(self, player: int | None) -> set[int]:
        return {track for track, owner in self.by_track.items() if owner == player}

    def see(self, sighting: Sighting) -> None:
        self._now = max(self._now, sighting.time)
        for track in sorted(sighting.faces, key=lambda track: sighting.faces[track].x):
            if player := self.by_track.get(track) or self.add():
                seat = self._seats[player]
                seat.tracks.add(track)
                seat.seen_with |= sighting.faces.keys() - seat.tracks
                seat.last_known = sighting.time
        for seat in self._seats.values():  # the tracker forgets, so these stay small
            seat.tracks &= sighting.places.keys()
            seat.seen_with &= sighting.places.keys()

    def heard(self, player: int | None, time: float) -> None:
        self._now = max(self._now, time)
        if player in self._seats:
            self._seats[player].last_known = self._now

    def add(self) -> int | None:
        """A new player, unless every number belongs to somebody who is here."""
        if len(self._seats) == MOST_PLAYERS - 1:
            absent = min(self._seats, key=lambda player: self._seats[player].last_known)
            if self._seats[absent].last_known > self._now - GONE_SECONDS:
                return None
            del self._seats[absent]
            self.given_up.append(absent)
        free = set(range(1, MOST_PLAYERS)) - self._seats.keys()
        # A number with a colour comes first and, of those, one that has never meant anybody else.
        player = min(free, key=lambda n: (n >= len(COLOURS), n in self._used, n))
        self._used.add(player)
        self._seats[player] = _Seat(self._now)
        return player

    def could_be_one(self, a: int, b: int) -> bool:
        return not self._seats[a].tracks & self._seats[b].seen_with

    def merge(self, source: int, into: int) -> None:
        gone = self._seats.pop(source)
        if seat := self._seats.get(into):
            seat.tracks |= gone.tracks
            seat.seen_with |= gone.seen_with
            seat.last_known = max(seat.last_known, gone.last_known)
