"""How soon, how rightly and how steadily `speaking` names the speaker, from sound alone.

    uv run benchmarks/who_is_speaking.py MEETING.wav MEETING.json

MEETING.json has `turns`, each with a `start`, an `end` and a `speaker`. Times are the sound's own,
so they leave out what the models and the link take. An id counts as whoever it was heard most with.
"""

import json
import sys
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import PcmDecoder
from sidecue_bridge.protocol import Hello, ServerMessage, Speaking, Turn
from sidecue_bridge.recording import AUDIO, Recording
from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages

STEP_SECONDS = 0.05
LONG_TURN_SECONDS = 3.0


def messages(sound: Path) -> list[ServerMessage]:
    with closing(Stages.load(ModelSettings())) as stages:
        session = Session(stages, Hello(token="", audio=AUDIO, subscribe=["speaking"]))
        decoder, told = PcmDecoder(AUDIO), []
        for piece in Recording(sound).media(None):
            told += session.tell(session.follow(decoder.decode(piece.time, piece.pcm)), None)
    return told


def owners(turns: list[Turn], truth: list[dict]) -> dict[str, str]:
    shared = defaultdict(Counter)
    for turn in turns:
        for true in truth:
            seconds = min(turn.end, true["end"]) - max(turn.start, true["start"])
            shared[turn.person][true["speaker"]] += max(0, seconds)
    return {person: seconds.most_common(1)[0][0] for person, seconds in shared.items() if person}


def main(sound: str, labels: str) -> None:
    truth, told = json.loads(Path(labels).read_bytes())["turns"], messages(Path(sound))
    owner = owners([message for message in told if isinstance(message, Turn)], truth)
    changes = [message for message in told if isinstance(message, Speaking)]
    times = np.arange(0, max(turn["end"] for turn in truth), STEP_SECONDS)
    texts = ["nobody", *(owner.get(c.person, c.text or "nobody") for c in changes)]
    shown = np.array(texts)[np.searchsorted([c.time for c in changes], times, side="right")]

    seconds = Counter()
    for time, text in zip(times, shown, strict=True):
        if speakers := {turn["speaker"] for turn in truth if turn["start"] <= time < turn["end"]}:
            is_unnamed = text in ("nobody", "Someone")
            kind = text if is_unnamed else "right" if text in speakers else "wrong"
            seconds[kind] += STEP_SECONDS
    print("Seconds of speech:", ", ".join(f"{kind} {s:.0f}" for kind, s in seconds.most_common()))
    lives = np.diff([change.time for change in changes])
    print(f"{len(changes)} changes in {times[-1]:.0f} s; {(lives < 0.5).sum()} lasted under 0.5 s")

    heard = set()
    for turn in (each for each in truth if each["end"] - each["start"] >= LONG_TURN_SECONDS):
        named = times[(turn["start"] <= times) & (times < turn["end"]) & (shown == turn["speaker"])]
        after = f"after {named[0] - turn['start']:.1f} s" if len(named) else "never"
        kind = "again" if turn["speaker"] in heard else "at length for the first time"
        print(f"At {turn['start']:.0f} s, {turn['speaker']} speaks {kind}: named {after}")
        heard.add(turn["speaker"])


if __name__ == "__main__":
    main(*sys.argv[1:])
