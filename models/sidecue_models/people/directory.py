"""Everybody whom a session knows, with their faces and their numbers.

A number stays its person's. It is given again only after a merge has said that it meant nobody.
"""

from itertools import count

from sidecue_models.events import Merged
from sidecue_models.people.person import Person
from sidecue_models.people.players import WEARER
from sidecue_models.seeing.sighting import Sighting

MOST_PEOPLE = 24  # past this, whoever has been away the longest is forgotten
PRESENT_SECONDS = 300.0


class Directory:
    def __init__(self) -> None:
        self.wearer = Person(WEARER)
        self.people = [self.wearer]
        self._retired: set[int] = set()  # the numbers of the forgotten, from `_lowest` up
        self._lowest = 1
        self._now = 0.0

    @property
    def by_track(self) -> dict[int, int]:
        return {t: p.player for p in self.people if p.player is not None for t in p.tracks}

    @property
    def present(self) -> list[int]:
        """The numbers of those seen or heard lately, the wearer first and then the most recent."""
        since = self._now - PRESENT_SECONDS
        recent = sorted(self.people[1:], key=lambda person: -person.last_known)
        return [WEARER, *(p.player for p in recent if p.player and p.last_known >= since)]

    def find(self, player: int | None) -> Person | None:
        return next((p for p in self.people if p.player == player and player is not None), None)

    def see(self, sighting: Sighting) -> None:
        self._now = max(self._now, sighting.time)
        owners = {track: person for person in self.people for track in person.tracks}
        for track in sorted(sighting.faces, key=lambda track: sighting.faces[track].x):
            person = owners.get(track)
            if track in sighting.still and not (person and person.profile):  # a poster
                if person and person in self.people:
                    self.people.remove(person)
                continue
            if person is None:
                self.number(person := self.add())
            person.tracks.add(track)
            person.seen_with |= sighting.faces.keys() - person.tracks
            person.last_known = sighting.time
        for person in self.people:  # the tracker forgets, so these stay small
            person.tracks &= sighting.places.keys()
            person.seen_with &= sighting.places.keys()

    def heard(self, person: Person, time: float) -> None:
        person.last_known = self._now = max(self._now, time)

    def add(self) -> Person:
        if len(self.people) >= MOST_PEOPLE:
            self._forget(min(self.people[1:], key=lambda p: (bool(p.player), p.last_known)))
        self.people.append(person := Person(last_known=self._now))
        return person

    def number(self, person: Person) -> None:
        taken = self._retired | {other.player for other in self.people}
        person.player = next(n for n in count(self._lowest) if n not in taken)

    def part_with_face(self, person: Person, since: float) -> None:
        """From that time, the face that was taken for this person's was a newcomer's."""
        self.number(newcomer := self.add())
        newcomer.tracks, person.tracks = person.tracks, set()
        newcomer.seen_with, person.seen_with = person.seen_with, set()
        later = [said for said in person.samples if said.spans[0][0] >= since]
        person.give(later, newcomer, later[-1] if later else None)

    def merge(self, source: Person, into: Person) -> list[Merged]:
        self.people.remove(source)
        if into is not self.wearer:  # whose face is never in view
            into.tracks |= source.tracks
            into.seen_with |= source.seen_with
            into.is_ignored |= source.is_ignored
        into.spoke.extend(source.spoke)
        into.learn(source.samples)
        into.learn(source.certain, is_certain=True)
        if source.last and (not into.last or source.last.spans > into.last.spans):
            into.last = source.last
        into.last_known = max(into.last_known, source.last_known)
        if into.player is None:
            into.player = source.player
        elif source.player is not None:
            return [Merged(source.player, into.player)]
        return []

    def _forget(self, person: Person) -> None:
        self.people.remove(person)
        if person.player:
            self._retired.add(person.player)
        while self._lowest in self._retired or self.find(self._lowest):
            self._retired.discard(self._lowest)
            self._lowest += 1
