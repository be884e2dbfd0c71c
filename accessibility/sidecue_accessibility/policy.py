"""Which turns are worth a cue. One that is wrong or late is worse than none."""

import re
from dataclasses import dataclass

from sidecue_accessibility import wording

CUE_LIFETIME_SECONDS = 3.0
# Words that show attention or fill a pause, and ask nothing of the wearer.
FILLERS = frozenset(
    "ah alright and but eh er hm hmm huh mhm mm mmm no oh ok okay right so sure uh um well "
    "yeah yep yes".split()
)
FEWEST_WORDS = 4  # in a statement; shorter ones are mostly fragments, or a misheard "mm-hmm"


@dataclass(frozen=True)
class CueSettings:
    threshold: float = 0.6
    """How sure the model must be. Raising it gives fewer wrong cues, and misses more questions."""
    same_speaker_seconds: float = 8.0
    """No second cue about one speaker within this time. Raising it hides follow-up questions."""
    any_speaker_seconds: float = 2.0
    """No second cue at all within this time, so that the first can be read."""


@dataclass(frozen=True)
class Heard:
    """What the policy needs to know of a turn."""

    speaker: str | None
    text: str
    end: float
    chance: float  # that it is meant for the wearer
    names_wearer: bool = False
    may_be_wearer: bool = False  # the speaker is the wearer, or could well be


@dataclass(frozen=True)
class Cue:
    kind: str
    text: str
    expires_at: float


class CuePolicy:
    def __init__(self, settings: CueSettings | None = None) -> None:
        self._settings = settings or CueSettings()
        self._cued_at: dict[str | None, float] = {}  # by speaker: the end of the turn last cued

    def consider(self, heard: Heard, now: float) -> Cue | None:
        expires_at = heard.end + CUE_LIFETIME_SECONDS
        if heard.may_be_wearer and not heard.names_wearer:  # people seldom call themselves
            return None
        if now > expires_at or not heard.chance >= self._settings.threshold:
            return None
        if not _has_substance(heard) or self._is_cooling_down(heard):
            return None
        self._cued_at[heard.speaker] = heard.end
        return Cue("addressed", wording.addressed(heard.speaker), expires_at)

    def merge(self, source: str, into: str) -> None:
        """Two labels were one person, who keeps the later cooldown."""
        if (time := self._cued_at.pop(source, None)) is not None:
            self._cued_at[into] = max(time, self._cued_at.get(into, time))

    def _is_cooling_down(self, heard: Heard) -> bool:
        same, other = self._settings.same_speaker_seconds, self._settings.any_speaker_seconds
        return any(
            heard.end - time < (same if speaker == heard.speaker else other)
            for speaker, time in self._cued_at.items()
        )


def _has_substance(heard: Heard) -> bool:
    words = [word for word in re.findall(r"[\w']+", heard.text.lower()) if word not in FILLERS]
    fewest = 1 if heard.text.rstrip().endswith("?") else FEWEST_WORDS
    return heard.names_wearer or len(words) >= fewest
