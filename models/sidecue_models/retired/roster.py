"""Who is who. Voices are told apart by sound, and then joined to faces by their lips.

A join is never final: when the evidence turns, the voice moves and the face keeps its label.
"""

from collections import deque
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

from scipy.special import softmax

from sidecue_models.events import Merged
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Speech
from sidecue_models.people.lips import Glimpse
from sidecue_models.people.players import WEARER
from sidecue_models.retired.profile import Profile, likeness
from sidecue_models.retired.seats import Seats
from sidecue_models.retired.wearer import could_be_wearer, is_still_wearer, is_wearer
from sidecue_models.seeing.sighting import Sighting

# Log odds and shares, chosen on re-enactments of the training meetings and on clips of real ones.
NEW_VOICE, FIRST_WORDS = -1.0, -0.5
# Within a few seconds the segmenter tells voices apart better than their embeddings do, and best
# of all where the speech goes on with no pause.
OTHER_LANE, SAME_LANE, GOES_ON = -1.2, 2.0, 4.0
LIPS_IN_GROUPING = 0.4  # lips help to group voices, but must not outvote the sound
SURE_TO_NAME, SURE_TO_LEARN = 0.55, 0.7
JOINED = 3.0  # the tie at which a voice is a face's; twice that if the face has another voice
LIKENESS_MARGIN = 0.05
LEARN_SECONDS = 0.9  # shorter speech starts no profile and changes none
LANE_HOLDS_SECONDS = 3.0
GOES_ON_SECONDS = 0.1
MOST_PROFILES = 24

Key = TypeVar("Key")


@dataclass(frozen=True)
class Attribution:
    speaker: int | None
    may_be_wearer: bool
    merges: list[Merged]


class Roster:
    def __init__(self, voice_match: float) -> None:
        self.seats = Seats()
        self._match = voice_match
        self._profiles: list[Profile] = []  # the one heard last is last
        self._enrolled: deque[tuple[float, float]] = deque(maxlen=16)
        self._recent: deque[tuple[Stretch, Profile | None]] = deque(maxlen=64)
        self._merges: list[Merged] = []

    def see(self, sighting: Sighting) -> None:
        self.seats.see(sighting)
        self._forget_absent()
        for profile in self._profiles:
            for track in profile.ties.keys() - sighting.places.keys():
                del profile.ties[track]

    def enrol(self, start: float, end: float) -> list[Merged]:
        """The speech in this span, past or still to come, is the wearer's."""
        self._enrolled.append((start, end))
        for stretch, profile in self._recent:
            if profile and self._is_enrolled(stretch):
                profile.is_enrolled = True
        return self._settle()

    def guess(self, speech: Speech, glimpse: Glimpse) -> int | None:
        """The likely speaker of speech that is under way. Nothing is learnt from it."""
        return _sure_of(self._speaker_chances(speech, glimpse, self._voice_scores(speech)))

    def attribute(self, speech: Speech, glimpse: Glimpse) -> Attribution:
        scores = self._voice_scores(speech)
        profile = self._group(speech, glimpse, scores)
        if profile and profile not in scores:
            scores[profile], scores[None] = max(scores.values()) + 1, NEW_VOICE - 2
        self._recent.append((speech.stretch, profile))
        merges = self._settle()
        chances = self._speaker_chances(speech, glimpse, scores)
        speaker = _sure_of(chances)
        self.seats.heard(speaker, speech.stretch.end)
        suspect = chances.get(WEARER, 0) > 0.3
        if not self._voices_of(WEARER) and not self.seats.tracks_of(speaker):
            suspect = could_be_wearer(profile, self._seen()) if profile else bool(glimpse.lips)
        return Attribution(speaker, suspect or speaker == WEARER, merges)

    def _voice_scores(self, speech: Speech) -> dict[Profile | None, float]:
        """By sound alone: for each profile and, under None, for a voice not heard before."""
        scores: dict[Profile | None, float] = {None: NEW_VOICE}
        scores |= {p: p.evidence(speech.voice, self._match) for p in self._profiles}
        for last, spoke in list(self._recent)[-1:]:
            if spoke and spoke in scores and speech.stretch.start < last.end + LANE_HOLDS_SECONDS:
                if last.lane != speech.stretch.lane:
                    scores[spoke] += OTHER_LANE
                elif speech.stretch.start < last.end + GOES_ON_SECONDS:
                    scores[spoke] += GOES_ON
                else:
                    scores[spoke] += SAME_LANE
        return scores

    def _group(
        self, speech: Speech, glimpse: Glimpse, scores: dict[Profile | None, float]
    ) -> Profile | None:
        """The profile that the speech belongs to, which learns from it if it is clear."""
        enrolled = self._is_enrolled(speech.stretch)
        helped = {
            profile: score
            + (LIPS_IN_GROUPING * self._lips(profile.player, glimpse) if profile else 0)
            for profile, score in scores.items()
        }
        profile, chance = max(_chances(helped).items(), key=lambda item: item[1])
        if enrolled:
            profile, chance = next((p for p in self._profiles if p.is_enrolled), None), 1.0
        voice = speech.voice
        if voice and voice.seconds >= LEARN_SECONDS and speech.stretch.overlapped < 0.5:
            sample = Profile.of(voice, glimpse)
            sample.is_enrolled = enrolled
            if profile is None:
                self._profiles = [*self._profiles[1 - MOST_PROFILES :], sample]
                return sample
            if chance >= SURE_TO_LEARN:
                profile.absorb(sample)
                self._profiles.sort(key=lambda other: other is profile)
        return profile if chance >= SURE_TO_NAME else None

    def _speaker_chances(
        self, speech: Speech, glimpse: Glimpse, voices: dict[Profile | None, float]
    ) -> dict[int | None, float]:
        if self._is_enrolled(speech.stretch):
            return {WEARER: 1.0}
        by_voice: dict[int | None, float] = {}
        for profile, score in voices.items():
            player = profile.player if profile else None
            by_voice[player] = max(score, by_voice.get(player, score))
        in_view = (player for track, player in self.seats.by_track.items() if track in glimpse.lips)
        # A face with no voice yet is nearly as likely as the voices that have no player.
        by_voice = dict.fromkeys(in_view, by_voice[None] + FIRST_WORDS) | by_voice
        return _chances({p: score + self._lips(p, glimpse) for p, score in by_voice.items()})

    def _settle(self) -> list[Merged]:
        """Join the profiles that have grown alike, and give each the player that it now fits."""
        self._merges = []
        for a, b in combinations(list(self._profiles), 2):
            if a in self._profiles and b in self._profiles and self._are_one_voice(a, b):
                gone, kept = sorted((a, b), key=self._standing)
                kept.absorb(gone)
                self._move(gone, kept.player)
                self._profiles.remove(gone)
                for i, (stretch, spoke) in enumerate(list(self._recent)):
                    self._recent[i] = stretch, kept if spoke is gone else spoke
        for profile in self._profiles:
            self._move(profile, self._player_for(profile))
        for profile in [profile for profile in self._profiles if profile.player is None]:
            if max(profile.ties.values(), default=0) <= 0:  # nobody in view can be the speaker
                player = self.seats.add()
                self._forget_absent()
                profile.player = player
        return self._merges

    def _are_one_voice(self, a: Profile, b: Profile) -> bool:
        if min(a.voice.seconds, b.voice.seconds) < 2:
            return False
        if any(a.ties[track] * b.ties[track] < -(JOINED**2) for track in list(a.ties)):
            return False
        return likeness(a.voice, b.voice) > self._match + LIKENESS_MARGIN

    def _standing(self, profile: Profile) -> tuple[bool, bool, bool, float]:
        is_placed = profile.player == WEARER or profile in self._seen()
        return profile.is_enrolled, is_placed, profile.player is not None, profile.voice.seconds

    def _player_for(self, profile: Profile) -> int | None:
        if profile.is_enrolled:
            return WEARER
        by_track, now = self.seats.by_track, profile.player
        held = max((profile.ties[track] for track in self.seats.tracks_of(now)), default=None)
        for track in sorted(by_track, key=lambda track: -profile.ties[track])[:1]:
            is_taken = now == WEARER or not self._fits(profile, by_track[track])
            if profile.ties[track] >= max(JOINED * (1 + is_taken), held or 0):
                return by_track[track]
        others = [other for other in self._seen() if other is not profile]
        if now == WEARER:
            return now if is_still_wearer(profile, others) else None
        if held is not None and held > 0:
            return now
        unheard = [track for track, player in by_track.items() if not self._voices_of(player)]
        if self._fits(profile, WEARER) and is_wearer(profile, others, unheard):
            return WEARER
        return now if held is None else None

    def _fits(self, profile: Profile, player: int) -> bool:
        """The player has no other voice, or one much like this."""
        alike = [likeness(profile.voice, other.voice) for other in self._voices_of(player)]
        return max(alike, default=1) > self._match - LIKENESS_MARGIN

    def _move(self, profile: Profile, player: int | None) -> None:
        old, profile.player = profile.player, player
        if not old or player is None or old == player:
            return
        tracks = self.seats.tracks_of(old)
        if not tracks:  # a label that stood for this voice alone
            self._merge(old, player)
        elif player != WEARER and self.seats.could_be_one(old, player):
            was_its_face = max(profile.ties[track] for track in tracks) >= JOINED
            if was_its_face:  # so the tracker has taken one person for two
                self._merge(player, old)

    def _merge(self, source: int, into: int) -> None:
        self.seats.merge(source, into)
        for profile in self._voices_of(source):
            profile.player = into
        self._merges.append(Merged(source, into))

    def _forget_absent(self) -> None:
        while self.seats.given_up:
            gone = self.seats.given_up.pop()
            self._profiles = [profile for profile in self._profiles if profile.player != gone]

    def _voices_of(self, player: int) -> list[Profile]:
        return [profile for profile in self._profiles if profile.player == player]

    def _seen(self) -> list[Profile]:
        return [profile for profile in self._profiles if self.seats.tracks_of(profile.player)]

    def _lips(self, player: int | None, glimpse: Glimpse) -> float:
        seen = self.seats.tracks_of(player) & glimpse.lips.keys()
        return max((glimpse.lips[track] for track in seen), default=0.0)

    def _is_enrolled(self, stretch: Stretch) -> bool:
        middle = (stretch.start + stretch.end) / 2
        return any(start <= middle <= end for start, end in self._enrolled)


def _chances(scores: dict[Key, float]) -> dict[Key, float]:
    return dict(zip(scores, softmax(list(scores.values())).tolist(), strict=True))


def _sure_of(chances: dict[int | None, float]) -> int | None:
    return next((player for player, chance in chances.items() if chance >= SURE_TO_NAME), None)
