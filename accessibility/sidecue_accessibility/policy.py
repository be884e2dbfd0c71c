"""Which turns are worth a cue. One that is wrong or late is worse than none."""

import math
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import WEARER, Heard
from sidecue_accessibility.marks import shifted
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
class _Cued:
    """A personal cue, and what has been said since."""

    heard: Heard
    speaker: str | None
    at: float
    runs_until: float  # the end of the remark that it was for
    replied_at: float | None = None  # when the wearer last spoke, while their exchange lasts
    is_answered: bool = False

    def may_be_by(self, speaker: str | None) -> bool:
        return speaker == self.speaker or None in (speaker, self.speaker)


class CuePolicy:
    """Every turn passes through `consider`, in order, the wearer's own too. A turn may come more
    than once, as it goes on and after it has ended. It still gets one cue."""

    def __init__(self, settings: WearerSettings | None = None) -> None:
        self.settings = settings or WearerSettings()
        self._cued: deque[_Cued] = deque(maxlen=8)  # newest last
        self._kind_cued: dict[CueKind, float] = {}
        self._shown_until = -math.inf

    def consider(self, heard: Heard, now: float) -> Decision | None:
        is_repeat = self._is_repeat(heard, now)
        self._follow(heard)
        if heard.is_own or not heard.has_substance:
            return None
        for kind, chance in self._readings(heard):
            if not self.settings.cues.get(kind):
                continue
            if kind in PERSONAL_KINDS and is_repeat:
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
        threshold = shifted(heard.threshold, self.settings.odds_shift)
        return self._sure(heard.for_wearer, threshold) or self._asks_again(heard)

    def dismiss(self) -> None:
        self._shown_until = -math.inf

    def withdraw(self, kind: str, start: float) -> None:
        """The cue for the speech that began then never reached the wearer, and holds back none."""
        if kind in PERSONAL_KINDS:
            self._cued = deque((c for c in self._cued if c.heard.start != start), self._cued.maxlen)
        self._kind_cued = {other: at for other, at in self._kind_cued.items() if other != kind}
        self.dismiss()

    def merge(self, source: str, into: str) -> None:
        for cued in self._cued:
            cued.speaker = into if cued.speaker == source else cued.speaker

    def _sure(self, chance: float, threshold: float) -> bool:
        return chance >= thresholds.at_sensitivity(threshold, self.settings.sensitivity)

    def _readings(self, heard: Heard) -> Iterator[tuple[CueKind, float]]:
        """Each kind of cue that would be true, the most telling first."""
        if self.is_for_wearer(heard):
            if heard.asks_something:
                yield "question", heard.for_wearer
            if heard.names_wearer:
                yield "name", heard.for_wearer
            yield "addressed", heard.for_wearer
            return
        if self._sure(heard.mentions_wearer, thresholds.MENTIONED):
            yield "mentioned", heard.mentions_wearer
        if self._sure(heard.to_group, thresholds.GROUP):
            yield "group", heard.to_group

    def _asks_again(self, heard: Heard) -> bool:
        cued = self._cued[-1] if self._cued else None
        if not cued or cued.is_answered or not (heard.is_question and cued.heard.is_question):
            return False
        if cued.speaker != heard.speaker or heard.start - cued.at > thresholds.ASKED_AGAIN_SECONDS:
            return False
        words, before = (set(re.findall(r"\w+", h.text.casefold())) for h in (heard, cued.heard))
        if any(name not in cued.heard.text.casefold() for name in heard.others_called):
            return False  # the same question has passed to the next person
        return len(words & before) > thresholds.ASKED_AGAIN_SHARE * max(len(words), len(before))

    def _is_repeat(self, heard: Heard, now: float) -> bool:
        """Whether the wearer already knows what a personal cue for this turn would tell them."""
        if self._cued and now - self._cued[-1].at < thresholds.ANY_SPEAKER_SECONDS:
            return True
        return any(self._covers(cued, heard) for cued in self._cued)

    def _covers(self, cued: _Cued, heard: Heard) -> bool:
        if heard.start < cued.heard.end - 0.2 and cued.heard.start < heard.end:
            return True  # the same speech, whoever it is now thought to be from
        if not cued.may_be_by(heard.speaker):
            return False
        is_sure = heard.speaker == cued.speaker
        lasts = thresholds.SAME_SPEAKER_SECONDS if is_sure else thresholds.UNSURE_SPEAKER_SECONDS
        is_recent = heard.start - cued.heard.end < lasts
        goes_on = heard.start - cued.runs_until < thresholds.RUNS_ON_SECONDS
        if heard.names_wearer:  # it says that the wearer has drifted off
            return is_recent and goes_on and not cued.is_answered
        if heard.is_question:
            return is_recent and (goes_on or cued.is_answered)
        return is_recent or goes_on or self._is_lively(cued, heard.start)

    def _follow(self, heard: Heard) -> None:
        for cued in self._cued:
            if heard.start < cued.heard.start:
                continue
            if heard.speaker == WEARER:
                is_reply = heard.start - cued.runs_until < thresholds.EXCHANGE_SECONDS
                if is_reply or self._is_lively(cued, heard.start):
                    cued.replied_at, cued.is_answered = heard.end, True
            elif not cued.may_be_by(heard.speaker):
                cued.replied_at = None if heard.has_substance else cued.replied_at
            elif heard.start - cued.runs_until < thresholds.RUNS_ON_SECONDS:
                cued.runs_until = max(cued.runs_until, heard.end)

    def _is_lively(self, cued: _Cued, time: float) -> bool:
        """Whether the wearer is in an exchange with the player whom they were cued about."""
        return cued.replied_at is not None and time - cued.replied_at < thresholds.EXCHANGE_SECONDS

    def _give(self, kind: CueKind, chance: float, heard: Heard, now: float) -> Decision | None:
        """A personal cue takes the display from any other. The other kinds never do."""
        expires_at = heard.end + thresholds.CUE_LIFETIME_SECONDS
        if now > expires_at:
            return None
        if kind in PERSONAL_KINDS:
            self._cued.append(_Cued(heard, heard.speaker, now, heard.end))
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

    def _is_in_exchange(self, time: float) -> bool:
        return any(
            time - cued.heard.end < thresholds.EXCHANGE_SECONDS or self._is_lively(cued, time)
            for cued in self._cued
        )
