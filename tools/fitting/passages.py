"""What the dialogue model learns from. Each pass tells it afresh, with other slips."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import score
from tools.fitting import mrda
from tools.fitting.playing import play
from tools.fitting.wording import FILLED_PAUSE, FOLDERS, NOT_HERE, SENTENCE_BREAK, WITHOUT_GAZE
from tools.scenes import DATA
from tools.scenes.catalogue import TRAINING_MEETINGS
from tools.scenes.folds import HELD_OUT_FOLD, fold_of
from tools.scenes.rewording import phrases
from tools.scenes.script import Script, in_folder
from tools.scenes.takes import Take, recorded

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.passage import EARLIER_TURNS, PAUSE_SECONDS, Earlier, Passage, Role
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.referent.mentions import called_name

ANYBODY = ("wearer", "other")
PHRASES = {
    "requests": (ANYBODY, True),
    "remarks": (ANYBODY, False),
    "to-group": (("group",), None),
    "elsewhere": (("nobody",), None),
    "calls": (("wearer",), None),
    "mentions": (("other", "group", "nobody"), None),
}
# The share that each pass reads. Questions to one person are what matters, and meetings have few.
OF_OWN_LINES, OF_PHRASES, OF_STATEMENTS, OF_HEARD = 0.1, 0.6, 0.2, 0.5
OF_MRDA_QUESTIONS, OF_MRDA_REST = 0.5, 0.04
# A script is written around its wearer, so any request out of the blue tends to be for them. Told
# from another seat, it teaches to go by what was said before.
FROM_ANOTHER_SEAT = 0.33


class Lesson(NamedTuple):
    passage: Passage
    to: Sequence[str]  # of `ADDRESSEES`: any of these is right
    waits: bool | None


class Spoken(NamedTuple):
    speaker: str
    text: str
    is_after_pause: bool
    to: str
    waits: bool


def misheard(text: str, rng: Random) -> str:
    text = text.replace(",", "") if rng.random() < 0.3 else text
    text = text.replace("?", ".") if rng.random() < 0.15 else text
    return " ".join(word for word in text.split() if "Player0" in word or rng.random() > 0.03)


def lesson(talk: Sequence[Spoken], at: int, wearer: str, rng: Random) -> Lesson:
    """Speakers are sometimes mistaken, and with no camera the wearer may never be known."""
    said, knows_wearer = talk[at], rng.random() > 0.08

    def role(turn: Spoken) -> Role:
        if rng.random() < 0.07:
            return rng.choice([Role.SPEAKER, Role.OTHER, Role.OTHER, Role.WEARER])
        if turn.speaker == said.speaker:
            return Role.SPEAKER
        return Role.WEARER if turn.speaker == wearer and knows_wearer else Role.OTHER

    earlier = tuple(
        Earlier(role(turn), misheard(turn.text, rng), after.is_after_pause)
        for turn, after in pairwise(talk[max(0, at - EARLIER_TURNS) : at + 1])
    )
    words = misheard(said.text, rng).split()
    if is_under_way := len(words) > 3 and rng.random() < 0.2:
        words = words[: rng.randint(2, len(words))]
        words[-1] = words[-1].rstrip(",.?!") + rng.choice(["", ".", "...", said.text[-1]])
    to = said.to if said.to in ("group", "nobody") else ANYBODY[said.to != wearer]
    to = ANYBODY if said.speaker == wearer and to == "other" else (to,)
    return Lesson(Passage(" ".join(words), earlier, is_under_way), to, said.waits)


def of_script(script: Script, rng: Random) -> Iterator[Lesson]:
    talk, wearer, name = [], "wearer", script.name
    if rng.random() < FROM_ANOTHER_SEAT:
        wearer = rng.choice(script.seats)
        calls = (called_name(line.text) for line in script.lines if line.to == wearer)
        name = next((each for each in calls if each and each != script.name), None)
    for line in script.lines:
        whole = re.sub(rf"\b{name}\b", "Player0", line.text) if name else line.text
        to = "nobody" if line.to in NOT_HERE else line.to
        for n, text in enumerate(SENTENCE_BREAK.split(whole) if rng.random() < 0.8 else [whole]):
            is_after_pause = n == 0 and line.pause + rng.random() > PAUSE_SECONDS
            talk.append(Spoken(line.speaker, text, is_after_pause, to, line.asks))
    for at, said in enumerate(talk):
        if said.speaker != wearer or rng.random() < OF_OWN_LINES:
            yield lesson(talk, at, wearer, rng)


@cache
def _meeting(name: str) -> list[Spoken]:
    """An act with no addressee, such as "mm-hmm", must not be cued either."""
    talk = []
    for before, act in pairwise(read_meeting(DATA / "ami", name).samples):
        to = "nobody" if not act.to else "group" if len(act.to) > 1 else str(*act.to)
        is_after_pause = act.line.start - before.line.end > PAUSE_SECONDS
        text = FILLED_PAUSE.sub("", act.line.text)
        if re.search(r"\w", text):
            talk.append(Spoken(str(act.line.speaker), text, is_after_pause, to, act.is_question))
    return talk


def of_meeting(name: str, rng: Random) -> Iterator[Lesson]:
    """A question is told twice, with two of its listeners as the wearer."""
    for at, said in enumerate(talk := _meeting(name)):
        listeners = [seat for seat in "0123" if seat != said.speaker]
        share = OF_STATEMENTS * (2 if said.to in listeners else 1)
        for wearer in rng.sample(listeners, 2 if said.waits else rng.random() < share):
            yield lesson(talk, at, wearer, rng)


def of_mrda(acts: list[mrda.Act], rng: Random) -> Iterator[Lesson]:
    """It has no addressees, but a question was for whoever spoke next, or for the group. Many of
    the questions lose their mark, so that they are learnt from their words."""
    talk = []
    for act in acts:
        text = act.text.replace("?", ".") if rng.random() < 0.4 else act.text
        talk.append(Spoken(act.speaker, text, False, "group", act.waits))
    for at, said in enumerate(talk):
        before, after = talk[max(0, at - 15) : at], talk[at + 1 : at + 4]
        others = sorted({turn.speaker for turn in (*before, *after)} - {said.speaker})
        if others and rng.random() < (OF_MRDA_QUESTIONS if said.waits else OF_MRDA_REST):
            wearer = rng.choice(others)
            replier = next((turn.speaker for turn in after if turn.speaker != said.speaker), None)
            to = (ANYBODY[replier != wearer], "group") if said.waits and replier else ADDRESSEES
            yield lesson(talk, at, wearer, rng)._replace(to=to)


def of_phrases(rng: Random) -> Iterator[Lesson]:
    for kind, answers in PHRASES.items():
        for text in phrases(kind):
            if fold_of(text) != HELD_OUT_FOLD and rng.random() < OF_PHRASES:
                yield Lesson(Passage(misheard(text.replace("@", "Player0"), rng)), *answers)


@cache
def heard() -> list[tuple[float, Lesson]]:
    """With the recogniser's words and the speaker model's mistakes, and each one's share."""
    found = []
    for take in (Take(path, fps=5) for path in recorded("everyday", "varied", "meetings")):
        if take.is_in_held_out_fold or (take.is_other_seat and not take.is_meeting):
            continue
        for turn in play(take).turns:
            truth, case = score.turn_behind(vars(turn), take.turns), turn.assessment
            if truth and truth["speaker"] != "wearer" and case.moment != "unanswered":
                to, waits = truth["to"] or ["self"], (truth["act"] or "").startswith("el.")
                kind = "group" if len(to) > 2 else ANYBODY["wearer" not in to]
                kind = "nobody" if to[0] in NOT_HERE else kind
                worth = 1 if not take.is_meeting else 0.6 if waits else OF_STATEMENTS
                found.append((worth * OF_HEARD, Lesson(case.passage, (kind,), waits)))
    return found


def lessons(rng: Random) -> list[Lesson]:
    """All but the fold that the pooling is fitted on."""
    scripts = [script for name in FOLDERS for script in in_folder(name)]
    scripts = [script for script in scripts if fold_of(script.title) != HELD_OUT_FOLD]
    scripts = [*in_folder("written"), *in_folder("assorted"), *scripts]
    meetings = [name for name in TRAINING_MEETINGS if fold_of(name) != HELD_OUT_FOLD]
    return [
        *(each for script in scripts for each in of_script(script, rng)),
        *(each for name in (*WITHOUT_GAZE, *meetings) for each in of_meeting(name, rng)),
        *(each for acts in mrda.meetings() for each in of_mrda(acts, rng)),
        *of_phrases(rng),
        *(each for share, each in heard() if rng.random() < share),
    ]
