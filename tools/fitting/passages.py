"""What the dialogue model learns from. Each pass tells it afresh, with other slips."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, pairwise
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
from sidecue_models.cue.passage import PAUSE_SECONDS, Line
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.people.players import WEARER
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
OF_PHRASES, OF_HEARD_MEETINGS, OF_MRDA_QUESTIONS = 0.4, 0.25, 0.25
MRDA_ACTS = 5  # that are read before a question
# A script is written around its wearer, so any request out of the blue tends to be for them. Told
# from another seat, it teaches to go by what was said before.
FROM_ANOTHER_SEAT = 0.33
STRANGERS = 100  # speakers who were not recognised are numbered from here


class Lesson(NamedTuple):
    line: Line
    to: Sequence[str] = ADDRESSEES  # any of these is right
    waits: bool | None = None


class Spoken(NamedTuple):
    speaker: str
    text: str
    is_after_pause: bool
    to: str
    waits: bool


Talk = list[Lesson]


def misheard(text: str, rng: Random) -> str:
    text = text.replace(",", "") if rng.random() < 0.3 else text
    text = text.replace("?", ".") if rng.random() < 0.15 else text
    return " ".join(word for word in text.split() if "Player0" in word or rng.random() > 0.03)


def cut_short(line: Line, rng: Random) -> Line:
    words = line.text.split()
    words = words[: rng.randint(2, len(words))]
    words[-1] = words[-1].rstrip(",.?!") + rng.choice(["", ".", "...", line.text[-1]])
    return replace(line, text=" ".join(words), is_under_way=True)


def told(talk: Sequence[Spoken], wearer: str, rng: Random) -> Iterator[Lesson]:
    """Speakers are sometimes mistaken, and with no camera the wearer may never be known."""
    numbers = dict(zip(sorted({said.speaker for said in talk}), count(WEARER + 1), strict=False))
    if rng.random() > 0.08:
        numbers[wearer] = WEARER
    slips, speaker = rng.uniform(0, 0.14), None
    for at, said in enumerate(talk):
        if not at or said.speaker != talk[at - 1].speaker or said.is_after_pause:
            wrong = rng.choice([*numbers.values(), STRANGERS + at, STRANGERS + at])
            speaker = wrong if rng.random() < slips else numbers[said.speaker]
        line = Line(speaker, misheard(said.text, rng), said.is_after_pause)
        to = said.to if said.to in ("group", "nobody") else ANYBODY[said.to != wearer]
        to = ANYBODY if said.speaker == wearer and to == "other" else (to,)
        if speaker != WEARER and len(line.text.split()) > 3 and rng.random() < 0.2:
            yield Lesson(cut_short(line, rng), to, said.waits)
        yield Lesson(line, to, said.waits)


def of_script(script: Script, rng: Random) -> Talk:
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
            waits = line.asks or "?" in text  # many scripts mark only a question that ends a line
            talk.append(Spoken(line.speaker, text, is_after_pause, to, waits))
    return [*told(talk, wearer, rng)]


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


def of_meeting(name: str, rng: Random, acts: int = 60) -> Iterator[Talk]:
    """Each part has a wearer of its own."""
    talk = _meeting(name)
    for first in range(0, len(talk), acts):
        yield [*told(talk[first : first + acts], rng.choice("0123"), rng)]


def of_mrda(acts: list[mrda.Act], rng: Random) -> Iterator[Talk]:
    """It has no addressees, but a question was for whoever spoke next, or for the group. Many of
    the questions lose their mark, so that they are learnt from their words."""
    talk = []
    for act in acts:
        text = act.text.replace("?", ".") if rng.random() < 0.4 else act.text
        talk.append(Spoken(act.speaker, text, False, "group", act.waits))
    for at, said in enumerate(talk):
        before, after = talk[max(0, at - 15) : at], talk[at + 1 : at + 4]
        others = sorted({turn.speaker for turn in (*before, *after)} - {said.speaker})
        if others and said.waits and rng.random() < OF_MRDA_QUESTIONS:
            wearer = rng.choice(others)
            replier = next((turn.speaker for turn in after if turn.speaker != said.speaker), None)
            # It goes on past the question, or every passage would end in one.
            read = [*before[-rng.randint(1, MRDA_ACTS) :], said, *after[: rng.randint(0, 2)]]
            to = (ANYBODY[replier != wearer], "group") if replier else ADDRESSEES
            # "Nobody" marks the question's own lessons. The others teach only whether a turn waits.
            marked = [turn._replace(to="nobody") if turn is said else turn for turn in read]
            lessons = told(marked, wearer, rng)
            yield [e._replace(to=to if e.to == ("nobody",) else ADDRESSEES) for e in lessons]


def of_phrases(rng: Random) -> Iterator[Talk]:
    for kind, answers in PHRASES.items():
        for text in phrases(kind):
            if fold_of(text) != HELD_OUT_FOLD and rng.random() < OF_PHRASES:
                yield [Lesson(Line(1, misheard(text.replace("@", "Player0"), rng)), *answers)]


def of_take(take: Take) -> Iterator[Lesson]:
    """With the recogniser's words and the speaker model's mistakes."""
    for at, turn in enumerate(play(take).turns):
        truth, case = score.turn_behind(vars(turn), take.turns), turn.assessment
        if case.moment == "unanswered":
            continue
        speaker = STRANGERS + at if turn.speaker is None else turn.speaker
        line = replace(case.passage.lines[-1], speaker=speaker)
        if truth and truth["speaker"] != "wearer":
            to, waits = truth["to"] or ["self"], (truth["act"] or "").startswith("el.")
            kind = "group" if len(to) > 2 else ANYBODY["wearer" not in to]
            yield Lesson(line, ("nobody" if to[0] in NOT_HERE else kind,), waits)
        elif not line.is_under_way:
            yield Lesson(line)


@cache
def heard() -> list[tuple[float, Talk]]:
    """Each with the share of the passes that read it."""
    takes = (Take(path, fps=5) for path in recorded("everyday", "varied", "meetings"))
    return [
        (OF_HEARD_MEETINGS if take.is_meeting else 1, [*of_take(take)])
        for take in takes
        if not take.is_in_held_out_fold and (take.is_meeting or not take.is_other_seat)
    ]


def talks(rng: Random) -> list[Talk]:
    """All but the fold that the pooling is fitted on."""
    scripts = [script for name in FOLDERS for script in in_folder(name)]
    scripts = [script for script in scripts if fold_of(script.title) != HELD_OUT_FOLD]
    scripts += [each for name in ("written", "assorted", "ordinary") for each in in_folder(name)]
    meetings = [name for name in TRAINING_MEETINGS if fold_of(name) != HELD_OUT_FOLD]
    return [
        *(of_script(script, rng) for script in scripts),
        *(each for name in (*WITHOUT_GAZE, *meetings) for each in of_meeting(name, rng)),
        *(each for acts in mrda.meetings() for each in of_mrda(acts, rng)),
        *of_phrases(rng),
        *(each for share, each in heard() if rng.random() < share),
    ]
