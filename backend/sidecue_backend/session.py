"""A session's core. Timed input goes in and messages come out; it has no socket and no clock."""

import base64
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import count

from sidecue_accessibility.policy import CuePolicy, Heard
from sidecue_backend.pcm import Audio
from sidecue_bridge import protocol
from sidecue_bridge.protocol import Direction, End, Enrol, Hello, ServerMessage
from sidecue_models.conversation import Conversation
from sidecue_models.events import Event, Seen, Turn
from sidecue_models.people.players import WEARER, label
from sidecue_models.people.roster import Merged
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.viewer import Viewer, decode
from sidecue_models.stages import Stages

Input = Audio | Sighting | Enrol | End
AHEAD_DEGREES = 12


class Session:
    """`look` and `feed` are slow. They share no state, so each may have a thread of its own."""

    def __init__(self, stages: Stages, hello: Hello) -> None:
        self._hello = hello
        self._viewer = Viewer(stages.detectors)
        self._conversation = Conversation(stages, hello.wearer.names)
        self._policy = CuePolicy()
        self._turn_numbers = count(1)

    def look(self, time: float, jpeg: bytes) -> Sighting:
        return self._viewer.see(time, decode(jpeg, self._hello.camera.mirrored))

    def feed(self, given: Input) -> list[Event]:
        match given:
            case Audio():
                return list(self._conversation.hear(given.time, given.samples))
            case Sighting():
                return [self._conversation.see(given)]
            case Enrol():
                return list(self._conversation.enrol(given.start, given.end))
            case End():
                return list(self._conversation.finish())

    def tell(self, events: Iterable[Event], now: float | None) -> Iterator[ServerMessage]:
        """The messages that the client is due, given that its capture clock reads `now`.

        With None, each turn is as old as it was when the sound allowed it to be reported.
        """
        for event in events:
            match event:
                case Turn():
                    yield from self._tell_turn(event, event.heard_at if now is None else now)
                case Merged():
                    self._policy.merge(label(event.source), label(event.into))
                    yield protocol.Merge(source=label(event.source), into=label(event.into))
                case Seen() if "people" in self._hello.subscribe:
                    people = [
                        protocol.Person(
                            player=label(m.player), box=m.box, keypoints={**m.keypoints}
                        )
                        for m in event.marks
                    ]
                    yield protocol.People(time=event.time, people=people)

    def _tell_turn(self, turn: Turn, now: float) -> Iterator[ServerMessage]:
        number = next(self._turn_numbers)
        speaker = None if turn.speaker is None else label(turn.speaker)
        start, end = round(turn.start, 2), round(turn.end, 2)
        to = {whom: round(chance, 4) for whom, chance in turn.to.items()}
        chance = to.get(label(WEARER), 0.0)
        if "turn" in self._hello.subscribe:
            yield protocol.Turn(
                id=f"t{number}", start=start, end=end, speaker=speaker, text=turn.text, to=to
            )
        heard = Heard(speaker, turn.text, end, chance, turn.names_wearer, turn.may_be_wearer)
        if cue := self._policy.consider(heard, now):
            yield protocol.Cue(
                id=f"c{number}",
                turn=f"t{number}",
                kind=cue.kind,
                speaker=speaker,
                text=cue.text,
                direction=self._direction(turn.place),
                confidence=chance,
                start=start,
                end=end,
                expires_at=round(cue.expires_at, 2),
            )
        if "prompt" in self._hello.subscribe:
            png = None
            if turn.frame is not None:
                turn.frame.save(buffer := BytesIO(), "PNG", compress_level=1)
                png = base64.b64encode(buffer.getvalue()).decode()
            yield protocol.Prompt(turn=f"t{number}", text=turn.prompt.strip(), png=png)

    def _direction(self, place: float | None) -> Direction | None:
        if place is None:
            return None
        degrees = (place - 0.5) * self._hello.camera.fov_degrees
        return "ahead" if abs(degrees) <= AHEAD_DEGREES else "left" if degrees < 0 else "right"
