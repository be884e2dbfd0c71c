"""Cues as a client is sent them, and the wearer's marks on them."""

from collections.abc import Iterator
from itertools import count

from sidecue_accessibility import thresholds, wording
from sidecue_accessibility.heard import Heard
from sidecue_accessibility.marks import Marks
from sidecue_accessibility.policy import Decision
from sidecue_accessibility.settings import PERSONAL_KINDS
from sidecue_backend.session.choices import Choices
from sidecue_bridge.protocol import Cue, ServerMessage, Wearer

RECEIPT_SECONDS = 1.0  # for a `shown` to arrive, after the last moment at which it could be sent


class Cues:
    def __init__(self, choices: Choices) -> None:
        self.newest: Cue | None = None
        self._choices, self._marks, self._numbers = choices, Marks(), count(1)
        self._unconfirmed: Cue | None = None
        self._sends_receipts = False

    def give(self, decision: Decision, turn: str, heard: Heard, place: float | None) -> Cue:
        cue = self._write(decision, decision.kind, turn, heard, place)
        if decision.kind in PERSONAL_KINDS:
            self._marks.note(heard, self._choices.wearer, cue.id)
        return cue

    def pass_over(self, turn: str, heard: Heard, place: float | None, now: float) -> Iterator[Cue]:
        """The policy gives this turn no cue. A wearer may still want to know of their name."""
        wearer = self._choices.wearer
        if heard.is_own or not heard.has_substance:
            return
        self._marks.note(heard, wearer)
        expires_at = heard.end + thresholds.CUE_LIFETIME_SECONDS
        if (
            wearer.any_name
            and heard.names_wearer
            and not self._is_told(heard)
            and now <= expires_at
        ):
            chance, reasons = heard.mentions_wearer, heard.reasons
            decision = Decision("mentioned", heard.speaker, chance, reasons, expires_at)
            yield self._write(decision, "said_name", turn, heard, place)

    def _is_told(self, heard: Heard) -> bool:
        """Whether this carries on a remark that the wearer has been told concerns them."""
        last = self.newest
        if last is None or last.kind in ("group", "next"):
            return False
        is_same_voice = heard.speaker == last.speaker or None in (heard.speaker, last.speaker)
        return is_same_voice and heard.start - last.end < thresholds.RUNS_ON_SECONDS

    def confirm(self, cue: str) -> None:
        self._sends_receipts = True
        if self._unconfirmed and self._unconfirmed.id == cue:
            self._unconfirmed = None

    def lost(self, now: float) -> Cue | None:
        """The newest cue, once, if a client that confirms its cues has let it expire unshown."""
        cue = self._unconfirmed
        if not (cue and self._sends_receipts and now > cue.expires_at + RECEIPT_SECONDS):
            return None
        self._unconfirmed = None
        return cue

    def judge(self, cue: str, is_right: bool) -> list[ServerMessage]:
        return self._shift(self._marks.judge(cue, is_right, self._choices.wearer))

    def miss(self, time: float) -> list[ServerMessage]:
        return self._shift(self._marks.miss(time, self._choices.wearer))

    def _shift(self, odds_shift: float) -> list[ServerMessage]:
        if odds_shift == self._choices.wearer.odds_shift:
            return []
        return [self._choices.change(Wearer(odds_shift=odds_shift))]

    def _write(
        self,
        decision: Decision,
        template: wording.Template,
        turn: str,
        heard: Heard,
        place: float | None,
    ) -> Cue:
        choices, kind, speaker = self._choices, decision.kind, decision.speaker
        wearer, screen = choices.wearer, choices.screen
        name, direction = choices.players.of(speaker), choices.direction(place)
        words = heard.text.strip() if wearer.cue_words and kind != "next" else None
        self.newest = self._unconfirmed = Cue(
            id=f"c{next(self._numbers)}",
            turn=turn,
            kind=kind,
            speaker=speaker,
            text=wording.cue(template, name),
            direction=direction,
            confidence=round(decision.confidence, 4),
            start=heard.start,
            end=heard.end,
            expires_at=round(decision.expires_at, 2),
            reasons=[*decision.reasons],
            channels=wearer.cues["name" if template == "said_name" else kind] or ["text"],
            seconds=wearer.cue_seconds,
            layout=screen.cue(template, speaker, name, direction, words) if screen else None,
            words=words,
        )
        return self.newest
