"""What kind of talk this is. A busy meeting and a quiet kitchen call for different odds."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

from sidecue_models.cue.said import Said
from sidecue_models.cue.wording import tokens
from sidecue_models.people.players import WEARER

RECENT_SECONDS, MANNER_SECONDS = 45.0, 120.0
ENOUGH_TURNS = 12  # to judge the manner by; counting on would only tell how long a session is
LATEST_TURNS = 5
# In a free discussion, many turns take the floor with one of these.
OPENERS = frozenset(
    "ah alright and but eh er hm hmm huh mhm mm mmm no oh ok okay right so sure uh um well "
    "yeah yep yes".split()
)


def setting_features(said: Said, past: Sequence[Said]) -> dict[str, float]:
    """`past` is the earlier turns, newest first."""
    recent, longer = (_within(seconds, said, past) for seconds in (RECENT_SECONDS, MANNER_SECONDS))
    features = _room(said, recent) if recent else {}
    if longer:
        features |= {f"{name} so far": value for name, value in _manner(longer).items()}
        features["turns so far"] = min(len(longer), ENOUGH_TURNS)
    # Two people talk as freely as a meeting does, and each still means the other.
    if features.get("voices", 0) > 1:
        features["opener share so far"] = fmean(
            not OPENERS.isdisjoint(tokens(turn.text)[:1]) for turn in longer
        )
    return features


def discussion_features(said: Said, odds: float, past: Sequence[Said]) -> dict[str, float]:
    """How much a group's words are like a discussion's. `odds` is that for this turn alone. They
    show it within a few turns, long before the timing does."""
    every = [odds, *(turn.features["discusses"] for turn in _within(MANNER_SECONDS, said, past))]
    return {
        "discussion now": odds,
        "discussion lately": fmean(every[:LATEST_TURNS]),
        "discussion so far": fmean(every),
        "discussion evidence": sum(every) / math.sqrt(len(every)),
    }


def _within(seconds: float, said: Said, past: Sequence[Said]) -> list[Said]:
    return [turn for turn in past if said.start - turn.end < seconds]


def _room(said: Said, recent: Sequence[Said]) -> dict[str, float]:
    spoken = sum(turn.end - turn.start for turn in recent)

    def share(test: Callable[[Said], bool]) -> float:
        return sum(turn.end - turn.start for turn in recent if test(turn)) / max(spoken, 1e-3)

    return _manner(recent) | {
        "busy": spoken / max(said.start - recent[-1].start, 1),
        "own share": share(said.shares_speaker),
        "wearer share": share(lambda turn: turn.is_wearer),
        "asking share": share(lambda turn: turn.features["asks"] > 0),
        "facing share": fmean(turn.features.get("facing ending", 0) for turn in recent),
        "voices": len({turn.who.speaker for turn in recent} - {None, WEARER}),
    }


def _manner(turns: Sequence[Said]) -> dict[str, float]:
    return {
        "overlap share": fmean(turn.who.evidence.overlapped > 0.1 for turn in turns),
        "unfinished share": fmean(not turn.features["ends"] for turn in turns),
        "question share": fmean(turn.features["question mark"] for turn in turns),
        "usual remark": fmean(turn.features["remark seconds"] for turn in turns),
    }
