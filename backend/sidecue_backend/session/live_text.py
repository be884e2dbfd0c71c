"""What a wearer may subscribe to between cues: who is speaking, and captions."""

from collections.abc import Iterator

from sidecue_accessibility import wording
from sidecue_accessibility.heard import WEARER, Heard
from sidecue_accessibility.recap import LastWords
from sidecue_accessibility.speaker import Speaker, SteadySpeaker
from sidecue_backend.session.choices import Choices
from sidecue_bridge import protocol
from sidecue_models.events import Speaking
from sidecue_models.people.players import label

READING_SECONDS_PER_WORD, MOST_READING_SECONDS = 0.25, 5.0  # on top of the wearer's `cue_seconds`


class LiveText:
    """The wearer's own speech and ignored voices are left out of both."""

    def __init__(self, choices: Choices) -> None:
        self._choices, self._speaker = choices, SteadySpeaker()
        self._finished = LastWords()  # a caption carries on from its speaker's last clauses

    def hear(self, event: Speaking) -> Iterator[protocol.ServerMessage]:
        player = None if event.speaker is None else label(event.speaker)
        direction, now = self._choices.direction(event.place), event.heard_at
        if event.is_ignored or player == WEARER or self._choices.settings.paused:
            if event.chance >= 0.5:
                yield from self.stop(now)
            return
        if self._speaker.guess(Speaker(player, direction, event.chance), event.start, now):
            yield self._speaking(now)
        if event.words:
            so_far = Heard(player, event.words, max(0.0, event.start), now, to_wearer=0.0)
            yield from self.caption(so_far, event.place, is_final=False)

    def stop(self, now: float) -> Iterator[protocol.Speaking]:
        if self._speaker.clear():
            yield self._speaking(now)

    def merge(self, source: str, into: str, now: float) -> Iterator[protocol.Speaking]:
        self._finished.merge(source, into)
        if self._speaker.merge(source, into):
            yield from self.stop(now) if into == WEARER else [self._speaking(now)]

    def caption(
        self, heard: Heard, place: float | None, is_final: bool
    ) -> Iterator[protocol.Caption]:
        choices, screen = self._choices, self._choices.screen
        if (
            "caption" not in choices.subscribed
            or heard.speaker == WEARER
            or choices.settings.paused
        ):
            return
        last = self._finished.recall(heard.start)
        remark = last and last.joined(heard)
        start, text = (remark.start, remark.words) if remark else (heard.start, heard.text.strip())
        if is_final:
            self._finished.add(heard)
        name, direction = choices.players.of(heard.speaker), choices.direction(place)
        reading = min(READING_SECONDS_PER_WORD * len(heard.text.split()), MOST_READING_SECONDS)
        yield protocol.Caption(
            start=round(start, 2),
            end=round(heard.end, 2),
            speaker=heard.speaker,
            name=name or wording.SOMEONE,
            text=text,
            final=is_final,
            direction=direction,
            seconds=choices.wearer.cue_seconds + reading,
            layout=screen.caption(heard.speaker, name, direction, text) if screen else None,
        )

    def _speaking(self, now: float) -> protocol.Speaking:
        if (shown := self._speaker.shown) is None:
            return protocol.Speaking(time=round(now, 2))
        name, screen = self._choices.players.of(shown.player), self._choices.screen
        return protocol.Speaking(
            time=round(now, 2),
            speaker=shown.player,
            text=name or wording.SOMEONE,
            direction=shown.direction,
            confidence=round(shown.confidence, 4),
            layout=screen.caption(shown.player, name, shown.direction) if screen else None,
        )
