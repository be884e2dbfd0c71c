"""The recent turns, and from them all that the cue model weighs about a new one."""

import math
import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import fmean

from sidecue_models.cue.gaze_features import gaze_features, turn_towards
from sidecue_models.cue.passage import Passage
from sidecue_models.cue.said import RUNS_ON_SECONDS, Said
from sidecue_models.cue.setting_features import discussion_features, setting_features
from sidecue_models.cue.wording import NAME, Wording, tokens
from sidecue_models.fitted.trees import UNKNOWN, Features
from sidecue_models.referent.mentions import YOU, called_name
from sidecue_models.seeing.sighting_buffer import SightingBuffer

KEPT_TURNS = 40
LONG_AGO_SECONDS, HABIT_SECONDS = 120.0, 40.0
SET_OFF = re.compile(rf"(^|[,.?!] ){NAME}($|[,.?!])|^\w+ {NAME},", re.IGNORECASE)
# What is passed on from one turn to the next by the same speaker, and to that of another.
OF_OWN_LAST = ("facing during", "yaw ending", "calls", "asks", "to nobody here", "calls another")
OF_LAST = ("facing during", "calls", "asks", "question mark", "words", "wearer chance")
OF_HABIT = ("to nobody here", "phoning", "to several", "facing during", "askew during", "asks")


class Context:
    def __init__(self, wording: Wording, lookback: SightingBuffer) -> None:
        self._wording, self._lookback = wording, lookback
        self._past: deque[Said] = deque(maxlen=KEPT_TURNS)

    def add(self, said: Said, features: Features) -> None:
        self._past.append(replace(said, features=features))

    def passage(self, said: Said, is_under_way: bool) -> Passage:
        return Passage.of(said, [t for t in self._past if t.start < said.start], is_under_way)

    def features(self, said: Said, now: float, people: int, knows_wearer: bool) -> Features:
        """`people` counts the others who are present."""
        past = [earlier for earlier in reversed(self._past) if earlier.start < said.start]
        run = self._run(said, past)
        remark = " ".join(turn.text for turn in (*run[:2][::-1], said))
        until = said.end + 0.2 if said.is_followed else now
        features = {
            **self._words(said.text),
            **{f"{name} in remark": value for name, value in self._words(remark).items()},
            **gaze_features(self._lookback, said.tracks, said.start, said.end, until),
            **self._speaker(said, past),
            **self._turn_taking(said, run, past[len(run) :]),
            **self._partners(said, past),
            **setting_features(said, past),
            **self._habits(said, past),
            "seconds": said.end - said.start,
            "remark seconds": said.end - (run[-1] if run else said).start,
            "is followed": said.is_followed,
            "rise": UNKNOWN if said.rise is None else said.rise,
            "people": people,
            "knows wearer": knows_wearer,
        }
        if max(people, features.get("voices", 0)) > 1:  # a lone companion means the wearer anyway
            features |= discussion_features(said, features["discusses"], past)
        return features

    def _run(self, said: Said, past: list[Said]) -> list[Said]:
        """The earlier turns of the same remark, newest first."""
        run = [said]
        for earlier in past:
            if run[-1].start - earlier.end > RUNS_ON_SECONDS or not said.shares_speaker(earlier):
                break
            run.append(earlier)
        return run[1:]

    def _words(self, text: str) -> dict[str, float]:
        words = tokens(text)
        return self._wording(text) | {
            "says I": bool({"i", "me", "my"} & {*words}),
            "says we": bool({"we", "us", "our"} & {*words}),
            "says they": bool({"he", "she", "him", "her", "his"} & {*words}),
            "words": len(words),
            "question mark": "?" in text,
            "ends": text.endswith((".", "?", "!")) and not text.endswith(".."),
            "says you": bool(YOU.search(text)),
            "names": NAME in words,
            "name set off": bool(SET_OFF.search(text)),
            "calls another": bool(called_name(text)),
        }

    def _speaker(self, said: Said, past: list[Said]) -> dict[str, float]:
        who, evidence = said.who, said.who.evidence
        features = {
            "wearer chance": who.wearer,
            "speaker chance": who.chance,
            "has number": who.speaker is not None,
            "has face": bool(who.person and who.person.tracks),
            "overlapped": evidence.overlapped,
            "best lips": max(evidence.lips.values(), default=UNKNOWN),
        }
        heard = [
            t.who.evidence for t in past if t.who.evidence.voice and not said.shares_speaker(t)
        ]
        if evidence.voice and heard:
            features["louder"] = evidence.decibels - fmean(other.decibels for other in heard)
            features["drier"] = evidence.dryness - fmean(other.dryness for other in heard)
        return features

    def _turn_taking(self, said: Said, run: list[Said], past: list[Said]) -> dict[str, float]:
        start = (run[-1] if run else said).start

        def latest(test: Callable[[Said], object]) -> Said | None:
            return next(filter(test, past), None)

        def since(earlier: Said | None) -> float:
            return min(start - earlier.end, LONG_AGO_SECONDS) if earlier else LONG_AGO_SECONDS

        def echo(earlier: Said | None) -> float:
            own, theirs = (
                {w for w in tokens(t.text) if len(w) > 3} if t else set() for t in (said, earlier)
            )
            return len(own & theirs) / math.sqrt(max(len(own) * len(theirs), 1))

        last, wearer = latest(lambda _: True), latest(lambda turn: turn.is_wearer)
        own = latest(said.shares_speaker)
        other = latest(lambda turn: not turn.is_wearer and not said.shares_speaker(turn))
        full = latest(lambda turn: not said.shares_speaker(turn) and turn.features["words"] > 2)
        features = {
            "gap": since(last),
            "since wearer": since(wearer),
            "since own": since(own),
            "since other": since(other),
            "since named": since(latest(lambda turn: turn.features["names"])),
            "follows wearer": last is not None and last is wearer,
            "follows self": last is not None and last is own,
            "answers wearer": full is not None and full.is_wearer,
            "wearer replied": bool(own and wearer and 0 < wearer.start - own.start < 12),
            "echoes wearer": echo(wearer),
            "echoes self": echo(own),
            "echoes other": echo(other),
        }
        for prefix, turn, names in (("own", own, OF_OWN_LAST), ("last", last, OF_LAST)):
            if turn and since(turn) < 20:
                features |= {f"{prefix} {n}": turn.features.get(n, UNKNOWN) for n in names}
        return features

    def _partners(self, said: Said, past: list[Said]) -> dict[str, float]:
        """Whether the speaker is turned to whoever spoke before, and these two are a pair."""
        others = [t for t in past[:8] if not said.shares_speaker(t) and t.features["words"] > 1]
        features = {"wearer's turns": fmean(t.is_wearer for t in others[:3])} if others else {}
        if partner := next((turn for turn in others if not turn.is_wearer), None):
            middle = (said.start + said.end) / 2
            late = self._lookback.between(min(middle, said.end - 0.5), said.end + 0.2)
            theirs = self._lookback.between((partner.start + partner.end) / 2, partner.end)
            features["other faced wearer"] = partner.features.get("facing during", UNKNOWN)
            features["turned to other"] = turn_towards(late, said.tracks, partner.tracks)
            features["other turned to them"] = turn_towards(theirs, partner.tracks, said.tracks)
        return features

    def _habits(self, said: Said, past: list[Said]) -> dict[str, float]:
        """How this speaker's last turns went. A phone call, for one, shows only over several."""
        turns = [said, *past]
        own = [
            (turn, after)
            for after, turn in pairwise(turns)
            if said.start - turn.end < HABIT_SECONDS and said.shares_speaker(turn)
        ][:6]
        if not own:
            return {}
        spoken, alone = [turn for turn, _ in own], list(takewhile(said.shares_speaker, past))

        def lately(name: str) -> float:
            known = [(t.features[name], t.end) for t in spoken if name in t.features]
            weights = [math.exp((end - said.start) / 10) for _, end in known]
            return fmean([value for value, _ in known], weights) if known else UNKNOWN

        def answered(test: Callable[[Said], bool]) -> float:
            return fmean(after.start - turn.end < 2 and test(after) for turn, after in own)

        unanswered = [
            turn
            for after, turn in pairwise([said, *alone[:4]])
            if turn.features["asks"] > 0 and after.start - turn.end > RUNS_ON_SECONDS
        ]
        calls = [t.features["calls"] for t in spoken[:3] if t.features["names"]]
        return {
            **{f"{name} lately": lately(name) for name in OF_HABIT},
            "most to nobody here": max(turn.features["to nobody here"] for turn in spoken),
            "to nobody here alone": sum(
                max(t.features["to nobody here"] + 2, 0) for t in alone[:6]
            ),
            "last phoning": spoken[0].features["phoning"],
            "most phoning": max(turn.features["phoning"] for turn in spoken),
            "phoning alone": sum(max(t.features["phoning"] + 3, 0) for t in alone[:8]),
            "called lately": max(calls, default=UNKNOWN),
            "answered by wearer": answered(lambda after: after.is_wearer),
            "answered by other": answered(lambda a: not (a.is_wearer or said.shares_speaker(a))),
            "asks again": max((_likeness(said, earlier) for earlier in unanswered), default=0),
            "unanswered": len(unanswered),
            "pauses alone": sum(a.start - b.end > 1.5 for a, b in pairwise([said, *alone[:8]])),
        }


def _likeness(one: Said, other: Said) -> float:
    """The share of their words that two turns have in common."""
    own, theirs = set(tokens(one.text)), set(tokens(other.text))
    return len(own & theirs) / max(len(own), len(theirs), 1)
