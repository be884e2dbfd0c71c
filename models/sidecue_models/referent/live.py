"""One session's use of the referent model: frames and history are read ahead of each turn's end."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PIL import Image

from sidecue_models.events import Answer, Merged
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS
from sidecue_models.hearing.speech import Clause, Speech
from sidecue_models.people.directory import Directory
from sidecue_models.people.facing import looks
from sidecue_models.people.players import MOST_PLAYERS, WEARER
from sidecue_models.referent.digits import Digits
from sidecue_models.referent.frames import marks_of, prompted_frames
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.resolver import ReferentResolver
from sidecue_models.seeing.sighting_buffer import SightingBuffer
from sidecue_models.trace import NO_PICTURE

# Work that no answer needs yet is done beside the hearing. What needs it waits for it, so the
# results are the same however the threads run, unless the session is hurried.
_AHEAD = ThreadPoolExecutor(thread_name_prefix="ahead")
# A frame costs more than the rest of a turn. It shows who sits where, which is slow to change.
FRAME_HOLDS_SECONDS = 20.0


@dataclass
class Frames:
    start: float  # of the speech that they were made for
    faces: int
    pictures: list[Image.Image]
    tokens: Future[tuple[Any, ...]]
    is_read: bool = False  # the model has them in its history, where later turns can see them


class LiveReferent:
    def __init__(self, referent: Referent, lookback: SightingBuffer, directory: Directory) -> None:
        self._referent, self._lookback, self._directory = referent, lookback, directory
        self._resolver, self._digits = ReferentResolver(referent), Digits()
        self._catching_up: Future[None] | None = _AHEAD.submit(self._resolver.reader.catch_up)
        self._frames: dict[int | None, Frames] = {}  # the newest for each speaker
        self._merges: list[Merged] = []  # that the resolver has yet to be told of
        self._is_behind = False  # it has lines or merges to read
        self._history = hashlib.sha256(referent.identity.encode())
        self.known: dict[str, Answer] = {}  # from a trace, for the next speech only
        self.is_hurried = False  # no frame is begun, and no turn waits for one

    def merge(self, merges: Sequence[Merged]) -> None:
        self._merges += merges
        if merges:  # their labels are out of date
            self._frames.clear()

    def catch_up(self) -> None:
        """Call it between turns, so that no cue waits for it."""
        for merge in self._merges:
            self._ready_resolver().rename(
                self._digits.of(merge.source), self._digits.of(merge.into)
            )
        if self._is_behind:
            self._ready_resolver()
            self._catching_up = _AHEAD.submit(self._resolver.reader.catch_up)
        self._merges, self._is_behind = [], False

    def look_ahead(self, speech: Speech, speaker: int | None) -> None:
        """Encode the frame while they are still talking."""
        self._frames_for(speech, speaker)

    def frames(self, speech: Speech, speaker: int | None) -> Frames | None:
        frames = self._frames_for(speech, speaker)
        return None if frames and self.is_hurried and not frames.tokens.done() else frames

    def ask(self, clause: Clause, speaker: int | None, frames: Frames | None) -> Answer:
        """The clause has "Player0" for the wearer's name."""
        digit = None if speaker is None else self._digits.of(speaker)
        listeners = [player for player in self._present(speaker) if player != digit]
        faced = looks(self._lookback, self._by_track(speaker), clause.start, clause.end)
        line = Line(digit, clause.text, clause.start, clause.end, faced)
        self._history.update(f"{line.words}{clause.end}{listeners}".encode())
        if known := self.known.get(asked := self._history.hexdigest()[:16]):
            self._ready_resolver().add(line)
            return known
        if frames and not frames.is_read:
            line, frames.is_read = replace(line, frames=frames.tokens.result()), True
        meaning, self._is_behind = self._ready_resolver().understand(line, listeners), True
        to, about, vlm = map(self._digits.by_label, (meaning.to, meaning.about, meaning.vlm))
        name = meaning.name and replace(
            meaning.name, player=self._digits.player(meaning.name.player)
        )
        return Answer(asked, meaning.prompt, to, about, name, vlm, meaning.traits)

    def next_speaker(self) -> dict[str, float] | None:
        if not self._referent.style.forecast:
            return None
        return self._digits.by_label(self._ready_resolver().next_speaker(self._present(None)))

    def _players(self, speaker: int | None) -> list[int]:
        """As many as there are digits."""
        present = self._directory.present
        first = [WEARER] if speaker is None else [WEARER, speaker]
        return list(dict.fromkeys([*first, *present]))[:MOST_PLAYERS]

    def _present(self, speaker: int | None) -> list[int]:
        return sorted(map(self._digits.of, self._players(speaker)))

    def _by_track(self, speaker: int | None) -> dict[int, int]:
        players, by_track = self._players(speaker), self._directory.by_track
        return {track: self._digits.of(n) for track, n in by_track.items() if n in players}

    def _ready_resolver(self) -> ReferentResolver:
        reading, self._catching_up = self._catching_up, None
        if reading:
            reading.result()
        return self._resolver

    def _frames_for(self, speech: Speech, speaker: int | None) -> Frames | None:
        start, end = speech.stretch.start, speech.stretch.end
        sighting, style = self._lookback.at(end), self._referent.style
        if sighting is None or sighting.picture is NO_PICTURE:
            return None
        if speaker == WEARER or end - start < UNDER_WAY_SECONDS:
            return None
        if style.layout != "turn" and not speech.clauses:  # the others need the whole turn
            return None
        if speaker not in self._directory.by_track.values():
            speaker = None  # the frame is the same for any speaker who has no face
        holds = FRAME_HOLDS_SECONDS if style.layout == "turn" else 0
        self._frames = {n: each for n, each in self._frames.items() if start - each.start < holds}
        if early := self._frames.get(speaker):
            # A fuller view is worth a new frame, unless a cue would have to wait for it.
            is_outdone = not speech.clauses and len(sighting.faces) > early.faces
            if not is_outdone:
                return early
        if self.is_hurried:
            return None
        marked = partial(marks_of, players=self._by_track(speaker))
        digit = None if speaker is None else self._digits.of(speaker)
        pictures = prompted_frames(self._lookback, start, end, digit, marked, style)
        tokens = _AHEAD.submit(lambda: tuple(map(self._referent.backbone.encode, pictures)))
        self._frames[speaker] = Frames(start, len(sighting.faces), pictures, tokens)
        return self._frames[speaker]
