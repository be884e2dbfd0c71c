"""Which turns are worth a cue. One that is wrong or late is worse than none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import WEARER, Heard
from sidecue_accessibility.settings import PERSONAL_KINDS, CueKind, WearerSettings
from sidecue_accessibility.wording import Reason


@dataclass(frozen=True)
class Decision:
    kind: CueKind
    speaker: str | None
    confidence: float
    reasons: list[Reason]
    expires_at: float


@dataclass
class _Exchange:
    """The wearer and the player whom they were last cued about."""

    partner: str | None
    lively_at: float
    has_reply: bool = False


class CuePolicy:
    """Every turn passes through `consider`, in order, the wearer's own too."""

    def __init__(self, settings: WearerSettings | None = None) -> None:
        self.settings = settings or WearerSettings()
        self._speaker_cued: dict[str | None, float] = {}  # the end of the turn last cued
        self._kind_cued: dict[CueKind, float] = {}
        self._personal_at = -math.inf  # when the last personal cue was given
        self._shown_until = -math.inf
        self._exchange: _Exchange | None = None

    def consider(self, heard: Heard, now: float) -> Decision | None:
        in_exchange = self._follow_exchange(heard)
        if heard.is_own or not heard.has_substance:
            return None
        for kind, chance in self._readings(heard):
            if not self.settings.cues.get(kind):
                continue
            if kind in PERSONAL_KINDS and self._is_repeat(heard, now, in_exchange):
                return None
            if decision := self._give(kind, chance, heard, now):
                return decision
        return None

    def consider_next(self, chance: float, after: Heard, now: float) -> Decision | None:
        """`chance` is that the wearer speaks next, after the newest turn."""
        if after.is_own or self._is_in_exchange(after.end) or not self.settings.cues.get("next"):
            return None
        return (
            self._give("next", chance, after, now) if self._sure(chance, thresholds.NEXT) else None
        )

    def is_for_wearer(self, heard: Heard) -> bool:
        """Whether it is sure enough for a personal cue, whatever the switches and cooldowns."""
        threshold = thresholds.QUESTION if heard.is_question else thresholds.STATEMENT
        return self._sure(heard.for_wearer, thresholds.NAME if heard.names_wearer else threshold)

    def dismiss(self) -> None:
        self._shown_until = -math.inf

    def merge(self, source: str, into: str) -> None:
        """Two labels were one person, who keeps the later cooldown."""
        if (time := self._speaker_cued.pop(source, None)) is not None:
            self._speaker_cued[into] = max(time, self._speaker_cued.get(into, time))
        if self._exchange and self._exchange.partner == source:
            self._exchange.partner = into

    def _sure(self, chance: float, threshold: float) -> bool:
        return chance >= thresholds.at_sensitivity(threshold, self.settings.sensitivity)

    def _readings(self, heard: Heard) -> Iterator[tuple[CueKind, float]]:
        """Each kind of cue that would be true, the most telling first."""
        if self.is_for_wearer(heard):
            if heard.is_question:
                yield "question", heard.for_wearer
            if heard.names_wearer:
                yield "name", heard.for_wearer
            yield "addressed", heard.for_wearer
            return
        if self._sure(heard.mentions_wearer, thresholds.MENTIONED):
            yield "mentioned", heard.mentions_wearer
        if self._sure(heard.to_group, thresholds.GROUP):
            yield "group", heard.to_group

    def _is_repeat(self, heard: Heard, now: float, in_exchange: bool) -> bool:
        if now - self._personal_at < thresholds.ANY_SPEAKER_SECONDS:
            return True
        is_long = now - self._personal_at >= thresholds.LONGEST_EXCHANGE_SECONDS
        # A name says that the wearer has drifted off.
        if in_exchange and not (heard.names_wearer or (heard.is_question and is_long)):
            return True
        for speaker, time in self._speaker_cued.items():
            if speaker == heard.speaker and heard.end - time < thresholds.SAME_SPEAKER_SECONDS:
                return True
            is_unsure = speaker is None or heard.speaker is None
            if is_unsure and heard.end - time < thresholds.UNSURE_SPEAKER_SECONDS:
                return True
        return False

    def _give(self, kind: CueKind, chance: float, heard: Heard, now: float) -> Decision | None:
        """A personal cue takes the display from any other. The other kinds never do."""
        expires_at = heard.end + thresholds.CUE_LIFETIME_SECONDS
        if now > expires_at:
            return None
        if kind in PERSONAL_KINDS:
            self._speaker_cued[heard.speaker], self._personal_at = heard.end, now
            self._exchange = _Exchange(heard.speaker, heard.end)
        elif (
            now < self._shown_until
            or now - max(self._kind_cued.values(), default=-math.inf)
            < thresholds.ANY_SPEAKER_SECONDS
            or now - self._kind_cued.get(kind, -math.inf) < thresholds.SAME_KIND_SECONDS
        ):
            return None
        self._kind_cued[kind], self._shown_until = now, now + self.settings.cue_seconds
        if kind == "next":  # a forecast is about nobody's act
            return Decision(kind, None, chance, [], expires_at)
        return Decision(kind, heard.speaker, chance, heard.reasons, expires_at)

    def _follow_exchange(self, heard: Heard) -> bool:
        """Whether this turn carries on an exchange in which the wearer has already replied."""
        exchange = self._exchange
        if exchange is None or heard.start - exchange.lively_at >= thresholds.EXCHANGE_SECONDS:
            self._exchange = None
        elif heard.speaker == WEARER:
            exchange.lively_at, exchange.has_reply = heard.end, True
        elif heard.speaker is None or heard.speaker == exchange.partner:
            if exchange.has_reply and self.is_for_wearer(heard):
                exchange.lively_at = heard.end
                return True
        elif heard.has_substance:  # a third person has the floor
            self._exchange = None
        return False

    def _is_in_exchange(self, time: float) -> bool:
        exchange = self._exchange
        return exchange is not None and time - exchange.lively_at < thresholds.EXCHANGE_SECONDS
