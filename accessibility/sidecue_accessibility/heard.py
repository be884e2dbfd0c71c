"""What the policy knows of a turn, and what follows from that alone."""

import re
from dataclasses import dataclass

from sidecue_accessibility import thresholds
from sidecue_accessibility.wording import Reason

WEARER = "Player0"
# Words that show attention or fill a pause, and ask nothing of the wearer.
FILLERS = frozenset(
    "ah alright and but eh er hm hmm huh mhm mm mmm no oh ok okay right so sure uh um well "
    "yeah yep yes".split()
)
# What people say before they ask again. At the start of a sentence it has a capital, like a name.
OPENERS = FILLERS | set("again anyway hello hey hi listen look now please seriously sorry".split())
SET_OFF = re.compile(r"^([A-Z][\w'-]+),|, ([A-Z][\w'-]+)\W*$")
YOU = re.compile(r"\byou(rs?|rself)?\b", re.IGNORECASE)
# The recogniser often leaves the mark off a question that was cut at a pause.
ASKING = re.compile(
    r"\W*((also|and|but|oh|okay|or|so|uh|um|well|yeah)\W+)*((how|what) about\b|how (many|much)\b"
    r"|((how|what|when|where|which|who|why) )?((do|don't|have) (you|we|they)"
    r"|(are|can|could|did|does|is|shall|should|was|were|will|would) (you|we|they|it|there))\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Heard:
    """A turn with the referent model's answer alone. Rules on its words stand in for the rest."""

    speaker: str | None
    text: str
    start: float
    end: float
    to_wearer: float  # each of these three is a chance
    to_group: float = 0.0
    about_wearer: float = 0.0  # that its "he" or "she" means the wearer
    names_wearer: bool = False
    faced_wearer: bool = False
    may_be_wearer: bool = False  # the speaker could well be the wearer

    @property
    def is_own(self) -> bool:
        """People seldom say their own name, so that tells a doubtful voice from the wearer's."""
        return self.speaker == WEARER or (self.may_be_wearer and not self.names_wearer)

    @property
    def is_question(self) -> bool:
        return "?" in self.text or bool(ASKING.match(self.text))

    @property
    def has_substance(self) -> bool:
        words = [word for word in re.findall(r"[\w']+", self.text.lower()) if word not in FILLERS]
        return self.names_wearer or len(words) >= (
            1 if self.is_question else thresholds.FEWEST_WORDS
        )

    @property
    def others_called(self) -> set[str]:
        """In lower case, what commas set off at either end as they would somebody else's name."""
        found = {(first or last).casefold() for first, last in SET_OFF.findall(self.text.strip())}
        return set() if self.names_wearer else found - OPENERS

    @property
    def asks_something(self) -> bool:
        """The name alone, or with one more word as in "Hey, Sam", waits but asks nothing."""
        is_name_alone = self.names_wearer and len(self.text.split()) <= 2 and "?" not in self.text
        return self.is_question and not is_name_alone

    @property
    def for_wearer(self) -> float:
        """The chance that it is meant for the wearer, who cannot be "you" and "she" at once."""
        return _excluding(self.to_wearer, self.about_wearer)

    @property
    def threshold(self) -> float:
        """How likely it must be for the wearer, to be cued at the default sensitivity."""
        if self.names_wearer:
            return thresholds.NAME
        return thresholds.QUESTION if self.is_question else thresholds.STATEMENT

    @property
    def mentions_wearer(self) -> float:
        if self.names_wearer:
            return 1 - self.for_wearer
        return _excluding(self.about_wearer, self.to_wearer)

    @property
    def reasons(self) -> list[Reason]:
        """What anyone at the table could have observed."""
        observed: dict[Reason, bool] = {
            "said your name": self.names_wearer,
            "faced you": self.faced_wearer,
            "asked a question": self.asks_something,
            "said you": bool(YOU.search(self.text)),
        }
        return [reason for reason, holds in observed.items() if holds]


@dataclass(frozen=True, kw_only=True)
class Assessed(Heard):
    """A turn that the cue model has weighed, with its words and the doubt about who spoke."""

    chance: float  # that it is meant for the wearer,
    waits: float  # and that, if so, it waits for something from them
    is_under_way: bool = False

    @property
    def is_own(self) -> bool:
        return self.speaker == WEARER

    @property
    def is_question(self) -> bool:
        return self.waits >= 0.5

    @property
    def has_substance(self) -> bool:
        return self.is_question or super().has_substance

    @property
    def for_wearer(self) -> float:
        return self.chance

    @property
    def threshold(self) -> float:
        """The more surely it waits for the wearer, the more it costs to miss it."""
        if self.is_under_way:  # half a sentence does not show whether a name in it is a call
            return _between(thresholds.UNDER_WAY, thresholds.WAITING_UNDER_WAY, self.waits)
        waits = 1 if self.names_wearer else self.waits  # a call waits for their attention
        return _between(thresholds.TELLING, thresholds.WAITING, waits)


def _between(first: float, last: float, share: float) -> float:
    return first + (last - first) * share


def _excluding(chance: float, rival: float) -> float:
    """`chance`, once the case that both it and its rival hold is ruled out."""
    possible = 1 - chance * rival
    return chance * (1 - rival) / possible if possible else 0.5
