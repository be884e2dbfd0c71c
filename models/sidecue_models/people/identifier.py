"""Who is speaking. One fitted model gives the chance that some speech is each person's.

It is asked about every stretch of speech. Then it is asked about all the speech of whoever got that
stretch, as if nobody had it yet. That joins a voice to its face, merges two voices that are one,
finds the wearer's, and undoes any of these when the evidence turns.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from sidecue_models.events import Merged
from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Features, Trees
from sidecue_models.hearing.speech import Speech
from sidecue_models.people.directory import Directory
from sidecue_models.people.halving import lesser_half
from sidecue_models.people.lips import Glimpse
from sidecue_models.people.person import Evidence, Person
from sidecue_models.people.returns import Returns
from sidecue_models.people.speaker_features import speaker_features
from sidecue_models.people.stills import Stills
from sidecue_models.people.voice_space import CosineSpace, FittedSpace, VoicePrint, VoiceSpace
from sidecue_models.seeing.sighting import Sighting

# How sure the model must be, chosen on the training scenes. Raising one trades errors for delay.
SURE_TO_NAME = 0.4  # or the speaker is "Someone"
SURE_TO_LEARN = 0.6
SURE_TO_MOVE = 0.7  # a whole voice, to another person
SURE_TO_NUMBER = 0.6  # that a voice with no face is nobody else's
LEARN_SECONDS, NUMBER_SECONDS = 0.5, 1.4  # the least speech for those two
SURE_TO_SPLIT = 0.9  # that some of a label's speech is another's; with less, one voice may split
BOTH_FIT = 0.3  # the least chance for each of a voice and a face that may be one person
SAVED_SECONDS = 3.0  # what a saved voice counts for, since it was heard in another room
# Off its log odds, until it has been heard. A companion who is taken for it gives no cues at all.
UNHEARD_SAVED_ODDS = 1.0
KEPT_STRETCHES = 64  # for the wearer to correct


@dataclass(frozen=True)
class SpeakerModel:
    space: VoiceSpace
    trees: Callable[[Sequence[Features]], NDArray[np.float64]]

    @classmethod
    def load(cls, match: float | None = None) -> "SpeakerModel":
        """`match` is given for any embedder but the default, which has a space fitted to it."""
        space = CosineSpace(match) if match else FittedSpace.load(FOLDER / "voices.safetensors")
        return cls(space, Trees.load(FOLDER / "speakers.safetensors"))


@dataclass(frozen=True)
class Identified:
    person: Person | None  # None for a doubtful one
    chance: float  # of the likeliest person
    wearer: float  # the chance that it is the wearer, where that can be told
    evidence: Evidence
    merges: Sequence[Merged] = ()

    @property
    def speaker(self) -> int | None:
        return self.person.player if self.person else None


class Identifier:
    def __init__(self, model: SpeakerModel) -> None:
        self.directory = Directory()
        self._model, self._stills, self._returns = model, Stills(), Returns(model.space)
        self._enrolled: deque[tuple[float, float]] = deque(maxlen=16)
        self._recent: deque[Evidence] = deque(maxlen=KEPT_STRETCHES)
        self._going: Identified | None = None  # the speech that is under way

    def see(self, sighting: Sighting) -> None:
        self.directory.see(sighting)
        self._stills.add(sighting)
        self._returns.see(sighting, self.directory.people)

    def guess(self, speech: Speech, glimpse: Glimpse) -> Identified:
        """The likely speaker of speech that is under way. Nothing is learnt from it."""
        return self._guess(self._evidence(speech, glimpse))

    def _guess(self, said: Evidence) -> Identified:
        people = self.directory.people
        if self._is_enrolled(said):
            return Identified(self.directory.wearer, 1.0, 1.0, said)
        chances = self._chances(said, [*people, Person()])
        chances = _with_no_face_guessed(_with_face_preferred(chances, said, people), said, people)
        best = int(chances.argmax())
        person = people[best] if best < len(people) and chances[best] >= SURE_TO_NAME else None
        if person and self._returns.is_unlike(person, said):
            person = None
        is_new = best == len(people) and chances[best] >= SURE_TO_NAME
        return Identified(Person() if is_new else person, chances[best], chances[0], said)

    def follow(self, speech: Speech, glimpse: Glimpse) -> Identified:
        """As `guess`, and what is said under this speech is then taken to be somebody else's."""
        self._going = None
        said = self._evidence(speech, glimpse)
        self._check_face(said, is_finished=False)
        self._going = self._guess(said)
        return self._going

    def attribute(self, speech: Speech, glimpse: Glimpse) -> Identified:
        if self._going and self._going.evidence.lane == speech.stretch.lane:
            self._going = None
        said = self._evidence(speech, glimpse)
        self._check_face(said, is_finished=True)
        found, directory = self._guess(said), self.directory
        person = found.person
        self._recent.append(said)
        is_clear = said.voice and said.voice.seconds >= LEARN_SECONDS and said.overlapped < 0.5
        if person is None or (person not in directory.people and not is_clear):
            return replace(found, person=None)
        is_new = person not in directory.people
        person = directory.add() if is_new else person
        if not person.last or said.spans[0][1] > person.last.spans[0][1]:
            person.last = said
        person.spoke.append(said.spans[0])
        directory.heard(person, speech.stretch.end)
        if not is_clear or not (is_new or found.chance >= SURE_TO_LEARN):
            return found
        person.learn([said], is_certain=self._is_enrolled(said))
        person, merges = self._reconsider(person)
        if twin := self._most_alike(person):  # they may have been heard before, as somebody else
            found_as, more = self._reconsider(twin)
            person, merges = person if person in directory.people else found_as, merges + more
        if parted := self._split(person):
            is_theirs, (parted, more) = said in parted.samples, self._reconsider(parted)
            person, merges = parted if is_theirs else person, merges + more
        wearer = max(found.wearer, found.chance) if person is directory.wearer else found.wearer
        return replace(found, person=person, wearer=wearer, merges=merges)

    def enrol(self, start: float, end: float) -> list[Merged]:
        """The speech in this span, past or still to come, is the wearer's."""
        self._enrolled.append((start, end))
        return self.correct(start, end, is_wearer=True)

    def correct(self, start: float, end: float, is_wearer: bool) -> list[Merged]:
        """The recent speech in this span was the wearer's, or was not."""
        directory, wearer, merges = self.directory, self.directory.wearer, []
        meant = [s for s in self._recent if s.voice and start <= np.mean(s.spans) <= end]
        if not meant:
            return []
        if not is_wearer:
            self._enrolled = deque((s for s in self._enrolled if s[1] < start or s[0] > end), 16)
            # With nothing else known to be theirs, the rest was taken for theirs by its likeness.
            is_anchored = wearer.saved or any(said not in meant for said in wearer.certain)
            was_theirs = any(said in (*wearer.samples, *wearer.certain) for said in meant)
            is_guess = was_theirs and not is_anchored
            moved = list(wearer.samples) if is_guess else []
            owners = [p for p in directory.people[1:] if any(said in p.samples for said in meant)]
            for person in (wearer, *owners):
                person.unlearn([*moved, *meant])
            other = owners[0] if owners else directory.add()
            other.learn([said for said in moved if said not in meant])
            other.learn(meant, is_certain=True)
            if other.player is None:
                directory.number(other)
            return []
        if not wearer.certain and not any(said in wearer.samples for said in meant):
            self._withdraw(wearer)  # the voice that was guessed to be theirs is another's
        for person in list(directory.people):
            had_it = any(said in (*person.samples, *person.certain) for said in meant)
            person.unlearn(meant)
            if had_it and person is not wearer and not person.tracks and not person.certain:
                merges += directory.merge(person, wearer)
        wearer.learn(meant, is_certain=True)
        if not wearer.last or meant[-1].spans > wearer.last.spans:
            wearer.last = meant[-1]  # so that speech which carries it on is theirs too
        return merges

    def know_wearer(self, voice: VoicePrint | None) -> None:
        """Forget the wearer's voice and take this one, if any, in its place."""
        wearer = self.directory.wearer
        wearer.unlearn([*wearer.samples, *wearer.certain])
        self._enrolled.clear()
        wearer.saved = voice and VoicePrint(voice.point, SAVED_SECONDS)

    def _check_face(self, said: Evidence, is_finished: bool) -> None:
        if found := self._returns.mistaken(said, self.directory.people, is_finished):
            self.directory.part_with_face(*found)

    def _reconsider(self, person: Person) -> tuple[Person, list[Merged]]:
        """Gives the person who now has this one's voice."""
        directory, said = self.directory, person.profile
        if said is None or person.is_certain:
            return person, []
        is_placed = bool(person.tracks) or person is directory.wearer
        bare = Person(person.player, person.tracks) if is_placed else Person()
        people = [bare if other is person else other for other in directory.people]
        chances = self._chances(said, [*people, Person()] if is_placed else people)
        best, own = int(chances.argmax()), people.index(bare)
        if best == own or chances[best] < SURE_TO_MOVE:
            has_earned = chances[own] >= SURE_TO_NUMBER and said.seconds >= NUMBER_SECONDS
            if person.player is None and has_earned:
                directory.number(person)
            return person, []
        if best == len(people):
            return self._withdraw(person) or person, []
        other = people[best]
        if not is_placed:
            return other, directory.merge(person, other)
        if directory.wearer not in (person, other) and not person.tracks & other.seen_with:
            # The tracker has taken one person for two, or a known voice has come into view.
            kept, gone = sorted((person, other), key=lambda p: (not p.tracks, p.player or 0))
            return kept, directory.merge(gone, kept)
        person.give(list(person.samples), other, person.last)
        return other, []

    def _split(self, person: Person) -> Person | None:
        """One early mistake can put two voices under a label that has no face to correct it. Gives
        the lesser voice, as a new person. The turns that have been reported keep their label."""
        directory = self.directory
        if person.tracks or person.is_certain or person not in directory.people[1:]:
            return None
        leaving = lesser_half(person.samples)
        if sum(said.voice.seconds for said in leaving if said.voice) < NUMBER_SECONDS:
            return None
        rest = replace(person, samples=person.samples.copy())
        rest.unlearn(leaving)
        people = [rest if other is person else other for other in directory.people]
        chances = self._chances(Evidence.pooled(leaving), [*people, Person()])
        if 1 - chances[people.index(rest)] < SURE_TO_SPLIT:
            return None
        parted = directory.add()
        person.give(leaving, parted, last=leaving[-1])
        person.last, parted.is_ignored = person.last or person.samples[-1], person.is_ignored
        return parted

    def _most_alike(self, person: Person) -> Person | None:
        if (own := person.voice) is None:
            return None
        others = (p for p in self.directory.people if p is not person)
        odds = {p: self._model.space.log_odds(own, voice) for p in others if (voice := p.voice)}
        return max((p for p in odds if odds[p] > 0), key=odds.__getitem__, default=None)

    def _withdraw(self, person: Person) -> Person | None:
        """Take a voice from a face or from the wearer, and make it a person of its own."""
        if not (samples := list(person.samples)):
            return None
        person.give(samples, other := self.directory.add(), person.last)
        return other

    def _chances(self, said: Evidence, people: Sequence[Person]) -> NDArray[np.float64]:
        odds = self._model.trees(speaker_features(said, people, self._model.space))
        # The trees were fitted with neither stills nor a saved voice.
        parted, wearer = self._stills.odds(said.spans), people[0]
        odds += [sum(parted.get(track, 0) for track in person.tracks) for person in people]
        odds[0] -= UNHEARD_SAVED_ODDS * bool(wearer.saved and not wearer.profile)
        return self._among(odds, said, people)

    def _among(
        self, odds: NDArray[np.float64], said: Evidence, people: Sequence[Person]
    ) -> NDArray[np.float64]:
        """The wearer comes first. Nobody is taken for them by sound alone unless they enrol."""
        odds[[_speaks_over(person, said, self._going) for person in people]] = -np.inf
        if not (said.watched_seconds or people[0].voice):
            odds[0] = -np.inf
        return np.asarray(softmax(odds))

    def _evidence(self, speech: Speech, glimpse: Glimpse) -> Evidence:
        stretch, voice = speech.stretch, speech.voice
        return Evidence(
            spans=((stretch.start, stretch.end),),
            voice=self._model.space.place(voice) if voice else None,
            decibels=voice.decibels if voice else 0.0,
            dryness=voice.dryness if voice else 0.0,
            overlapped=stretch.overlapped,
            lips=glimpse.lips,
            watched_seconds=stretch.end - stretch.start if glimpse.lips else 0.0,
            faced=glimpse.facing_camera,
            lane=stretch.lane,
            is_under=speech.is_under,
        )

    def _is_enrolled(self, said: Evidence) -> bool:
        return any(start <= np.mean(said.spans) <= end for start, end in self._enrolled)


def _speaks_over(person: Person, said: Evidence, going: Identified | None) -> bool:
    """Speech that lies under somebody's sounds much like them, and cannot be theirs."""
    if said.lane is None:
        return False
    start, end = said.spans[0]
    spoke = [*person.spoke]
    if going and going.person is person and going.evidence.lane != said.lane:
        spoke += going.evidence.spans
    shared = (min(end, last) - max(start, first) for first, last in spoke)
    return sum(max(seconds, 0) for seconds in shared) > (end - start) / 2


def _with_face_preferred(
    chances: NDArray[np.float64], said: Evidence, people: Sequence[Person]
) -> NDArray[np.float64]:
    """A known voice may come into view as a new face. The model then splits the chance between the
    two, and neither would ever learn. So the face takes it all, and they can be merged later."""
    likely = [i for i in range(1, len(people)) if chances[i] >= BOTH_FIT]
    watched = [i for i in likely if people[i].tracks & said.lips.keys()]
    if len(likely) == 2 and len(watched) == 1 and not people[watched[0]].voice:
        both, chances = chances[likely].sum(), chances.copy()
        chances[likely] = 0
        chances[watched] = both
    return chances


def _with_no_face_guessed(
    chances: NDArray[np.float64], said: Evidence, people: Sequence[Person]
) -> NDArray[np.float64]:
    """A new voice may be that of any face whose lips were not watched, and none of them would ever
    learn it. So it becomes somebody new, and gathers evidence until it can be joined to a face."""
    unwatched = [
        i for i, p in enumerate(people) if p.tracks and not (p.voice or p.tracks & said.lips.keys())
    ]
    if not unwatched or chances[unwatched].max() >= SURE_TO_MOVE:
        return chances
    chances = chances.copy()
    chances[-1] += chances[unwatched].sum()
    chances[unwatched] = 0
    return chances
