"""Whether a face that has come back is who it looks like.

The tracker goes by colours, which a stranger may share. So after an absence, the voice that comes
with those lips is compared with the one that they had before.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sidecue_models.people.person import Evidence, Person
from sidecue_models.people.voice_space import VoicePrint, VoiceSpace
from sidecue_models.seeing.sighting import Sighting

AWAY_SECONDS = 10.0  # too long for a turn of the head, and long enough to give up a seat
KNOWN_SECONDS = 1.2  # of a voice, before another can be told from it
LEAST_SECONDS, MOST_OVERLAPPED = 1.0, 0.3  # of a sample that counts
# In log odds, chosen on the training scenes: that the lips spoke, and that the voice is another or
# the same. Looser ones catch more strangers, and give more friends a second label.
SURE_LIPS, OTHER_VOICE, SAME_VOICE = 2.5, -2.0, 2.0
MOST_SAMPLES = 6  # after so many without a verdict, the look stands


@dataclass(frozen=True)
class _Return:
    time: float
    voice: VoicePrint  # from before it
    heard: list[Evidence] = field(default_factory=list)


class Returns:
    def __init__(self, space: VoiceSpace) -> None:
        self._space = space
        self._seen: dict[Person, float] = {}
        self._doubted: dict[Person, _Return] = {}

    def see(self, sighting: Sighting, people: Sequence[Person]) -> None:
        self._seen = {p: time for p, time in self._seen.items() if p.tracks and p in people}
        self._doubted = {p: back for p, back in self._doubted.items() if p in self._seen}
        for person in (p for p in people if p.tracks & sighting.faces.keys()):
            was_away = sighting.time - self._seen.get(person, sighting.time) >= AWAY_SECONDS
            if was_away and (voice := person.voice) and voice.seconds >= KNOWN_SECONDS:
                self._doubted.setdefault(person, _Return(sighting.time, voice))
            self._seen[person] = sighting.time

    def is_unlike(self, person: Person, said: Evidence) -> bool:
        """Whether their face is still in doubt, and this does not sound like them."""
        if not (said.voice and (back := self._doubted.get(person))):
            return False
        return self._space.log_odds(said.voice, back.voice) < OTHER_VOICE

    def mistaken(
        self, said: Evidence, people: Sequence[Person], is_finished: bool
    ) -> tuple[Person, float] | None:
        """Whose face this speech shows to be a stranger's, and since when."""
        track = max(said.lips, key=said.lips.__getitem__, default=-1)
        person = next((p for p in people if p in self._doubted and track in p.tracks), None)
        if person is None or said.lips[track] < 0:
            return None
        if not self._can_tell(said, [other for other in people if other is not person]):
            return None
        back = self._doubted[person]
        since = Evidence.pooled([*back.heard, said])
        odds = self._space.log_odds(since.voice or back.voice, back.voice)
        if odds < OTHER_VOICE and since.lips[track] >= SURE_LIPS:
            return person, self._doubted.pop(person).time
        if is_finished:
            back.heard.append(said)
            if odds > SAME_VOICE or len(back.heard) >= MOST_SAMPLES:
                del self._doubted[person]
        return None

    def _can_tell(self, said: Evidence, others: Sequence[Person]) -> bool:
        """A listener's lips move too, so speech that sounds like anybody else's shows nothing."""
        voice = said.voice
        if not voice or voice.seconds < LEAST_SECONDS or said.overlapped > MOST_OVERLAPPED:
            return False
        # A doubtful voice may be the stranger's own.
        known = (other.voice for other in others if other.player is not None)
        return all(self._space.log_odds(voice, theirs) < 0 for theirs in known if theirs)
