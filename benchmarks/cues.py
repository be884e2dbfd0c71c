"""How many cues are right, and how many questions are cued, on scenes that nothing was fitted on.

    python -m tools.scenes.record KIND-test
    python -m benchmarks.cues [--no-vlm] [KIND]

KIND is everyday, varied, plain, unspoken, meetings or dubbed-meetings. The default is all of them.
It plays their traces through the live identity and cue code, at batch pace.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
from benchmarks.intervals import interval
from tools.fitting.playing import score, told
from tools.scenes.takes import Take, recorded

from sidecue_models.cue.model import CueModel
from sidecue_models.events import Event, Seen
from sidecue_models.hearing.names import WearerNames
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.referent.model import Referent
from sidecue_models.settings import ModelSettings

LONG_TURN_SECONDS = 3
ANSWER_SECONDS = 1.5  # a wearer who begins to speak so soon after a question has noticed it
ALONE = {"is_saved": True, "is_pair": True, "is_silent": True}
ENROLLED = {"The same, no camera, enrolled": {"fps": 0, "is_enrolled": True}}
NAMELESS = {
    "With a camera, and no name set": {"is_filmed": True, "has_name": False},
    "No camera, enrolled, and no name set": {"fps": 0, "is_enrolled": True, "has_name": False},
}
OTHER_WAYS = {
    **ENROLLED,
    "No camera, a saved voice, one companion, and a wearer who says nothing": {"fps": 0, **ALONE},
    **NAMELESS,
}
ROWS = {
    "everyday": {"Everyday talk, name set, not enrolled": {"is_filmed": True}, **OTHER_WAYS},
    "varied": {"Varied talk, name set, not enrolled": {"is_filmed": True}, **OTHER_WAYS},
    "plain": {"Plain talk, name set, not enrolled": {"is_filmed": True}, **ENROLLED, **NAMELESS},
    "unspoken": {"Dubbed talk, name set, not enrolled": {"fps": 5}, **ENROLLED},
    "meetings": {"Whole IS1008 meetings": {}},
    "dubbed-meetings": {
        "The same, with the true words and the true times of speech": {},
        "The same, with exact head directions too": {"has_exact_heads": True},
    },
}
Heard = tuple[dict, list[Event]]  # each of these two begins with the truth
Scene = tuple[dict, list[dict]]


def played(take: Take, speakers: SpeakerModel, referent: Referent | None, cue: CueModel) -> Heard:
    interpreter = Interpreter(take.identifier(speakers), WearerNames(take.names), referent, cue)
    events = (event for percept in take.percepts() for event in interpreter.take(percept))
    return take.truth | {"turns": take.turns}, [
        event for event in events if not isinstance(event, Seen)
    ]


def counts(scene: Scene) -> list[int]:
    """The right cues, the cues, the questions cued and the questions."""
    found = score.score([scene])
    pairs = (found["precision"], found["cues"]), (found["question_recall"], found["questions"])
    return [n for share, whole in pairs for n in (round((share or 0) * whole), whole)]


def is_unanswered(turn: dict, truth: dict) -> bool:
    replies = (each["start"] for each in truth["turns"] if each["speaker"] == "wearer")
    return not any(turn["start"] < at < turn["end"] + ANSWER_SECONDS for at in replies)


def has_name(turn: dict, truth: dict) -> bool:
    return bool(truth["name"]) and truth["name"] in turn["text"]


def cued_among(scene: Scene, is_counted: Callable[[dict, dict], bool]) -> list[int]:
    """The questions cued and the questions, of those that pass the test."""
    truth, messages = scene
    turns = [turn if is_counted(turn, truth) else turn | {"act": "inf"} for turn in truth["turns"]]
    return counts((truth | {"turns": turns}, messages))[2:]


def share(by_scene: np.ndarray) -> str:
    low, high = interval(by_scene)
    part, whole = by_scene.sum(axis=0)
    return f"{part} of {whole}, {part / max(whole, 1):.2f} ({low:.2f} to {high:.2f})"


def leads(scene: Scene) -> Iterator[float]:
    """How long before a long turn to the wearer ended its first cue came."""
    (truth, messages), cued = scene, []
    for cue in (message for message in messages if message.get("kind") in score.PERSONAL_KINDS):
        turn = score.turn_behind(cue, truth["turns"])
        if turn and score.is_for_wearer(turn) and turn not in cued:
            cued.append(turn)
            if turn["end"] - turn["start"] > LONG_TURN_SECONDS:
                yield turn["end"] - cue["received"]


def report(title: str, heard: list[Heard]) -> None:
    scenes = [(truth, told(events)) for truth, events in heard]
    table, early = np.array([*map(counts, scenes)]), [x for each in scenes for x in leads(each)]
    figures = score.score(scenes)
    print(title, f"({sum(truth['seconds'] for truth, _ in scenes) / 60:.0f} minutes)")
    print(f"  cues that were right: {share(table[:, :2])}")
    print(f"  questions cued:       {share(table[:, 2:])}")
    for which, test in (("unanswered", is_unanswered), ("with the name", has_name)):
        print(f"  of those {which}: {share(np.array([cued_among(s, test) for s in scenes]))}")
    print(f"  on {len(early)} long turns, the median cue led by {np.median(early or [0]):.2f} s")
    for name in ("false_cues_per_hour", "speaker_accuracy", "cue_speaker_accuracy", "delay_p50"):
        print(f"  {name}: {figures[name]}")
    for sensitivity in range(1, 6):
        found = score.score([(truth, told(events, sensitivity)) for truth, events in heard])
        pair = f"{found['precision']} right, {found['question_recall']} cued"
        print(f"  at sensitivity {sensitivity}: {pair}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", nargs="?", choices=ROWS)
    parser.add_argument("--no-vlm", action="store_true", help="leave the referent model out")
    options = parser.parse_args()
    referent = None if options.no_vlm else Referent.for_listening(ModelSettings())
    models = SpeakerModel.load(), referent, CueModel.load()
    for kind in [options.kind] if options.kind else ROWS:
        if not recorded(f"{kind}-test"):
            parser.exit(1, f"Run `python -m tools.scenes.record {kind}-test` first.\n")
        for title, way in ROWS[kind].items():
            report(title, [played(Take(p, **way), *models) for p in recorded(f"{kind}-test")])


if __name__ == "__main__":
    main()
