"""A turn in its other forms: as the policy weighs it, and as a client is sent it."""

import base64
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from io import BytesIO

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import WEARER, Assessed, Heard
from sidecue_bridge import protocol
from sidecue_models.events import Turn
from sidecue_models.hearing.speech import bare
from sidecue_models.people.players import GROUP, label

SAME_MOMENT_SECONDS = 0.2


@dataclass(frozen=True)
class Reworded:
    """The part of a turn that was told early, as it reads now that the turn has ended."""

    turn: str
    start: float
    text: str


def as_heard(turn: Turn) -> Heard:
    heard = Heard(
        speaker=None if turn.speaker is None else label(turn.speaker),
        text=turn.text,
        start=round(turn.start, 2),
        end=round(turn.end, 2),
        to_wearer=turn.to.get(WEARER, 0.0),
        to_group=turn.to.get(GROUP, 0.0),
        about_wearer=turn.about.get(WEARER, 0.0),
        names_wearer=turn.names_wearer,
        faced_wearer=turn.faced_wearer,
        may_be_wearer=turn.may_be_wearer,
    )
    if (weighed := turn.assessment) is None:
        return heard
    assessed = Assessed(
        **vars(heard),
        chance=weighed.for_wearer,
        waits=weighed.waits,
        is_under_way=weighed.moment == "under way",
    )
    # People do not address themselves, so that voice was taken for the wearer's in error.
    is_mistaken = assessed.is_own and weighed.for_wearer > thresholds.TELLING
    return replace(assessed, speaker=None) if is_mistaken else assessed


def as_message(turn: Turn, turn_id: str) -> protocol.Turn:
    return protocol.Turn(
        id=turn_id,
        start=round(turn.start, 2),
        end=round(turn.end, 2),
        speaker=None if turn.speaker is None else label(turn.speaker),
        text=turn.text,
        to=rounded(turn.to),
        about=rounded(turn.about),
        for_wearer=round(turn.assessment.for_wearer, 4) if turn.assessment else None,
    )


def is_same_speech(early: Turn, turn: Turn) -> bool:
    """Whether a turn begins with speech that was told early. Somebody else's may overlap that,
    and its own speaker may have been named anew."""
    if turn.start >= early.end - SAME_MOMENT_SECONDS:
        return False
    begin_together = abs(turn.start - early.start) < SAME_MOMENT_SECONDS
    is_doubtful = None in (early.speaker, turn.speaker)
    is_same_voice = begin_together if is_doubtful else early.speaker == turn.speaker
    told, words = set(bare(early.text.split())), set(bare(turn.text.split()))
    return is_same_voice or len(told & words) > min(len(told), len(words)) / 2


def words_after(told: str, whole: str) -> str:
    """What a sentence adds to an earlier reading of its beginning. That reading often ends in a
    guess at half a word, so the rest starts after the last word on which the two agree."""
    early, words = told.split(), whole.split()
    matcher = SequenceMatcher(None, bare(early), bare(words[: len(early) + 1]), autojunk=False)
    *agreed, _ = matcher.get_matching_blocks()
    return " ".join(words[agreed[-1].b + agreed[-1].size if agreed else 0 :])


def as_prompt(turn: Turn, turn_id: str) -> protocol.Prompt:
    png = None
    if turn.frame is not None:
        turn.frame.save(buffer := BytesIO(), "PNG", compress_level=1)
        png = base64.b64encode(buffer.getvalue()).decode()
    return protocol.Prompt(turn=turn_id, text=turn.prompt.strip(), png=png)


def rounded(chances: dict[str, float]) -> dict[str, float]:
    return {whom: round(chance, 4) for whom, chance in chances.items()}
