"""The AMI corpus's NXT files: words, dialogue acts with addressees, and annotated gaze."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from sidecue_models.errors import DataError
from sidecue_models.people.facing import AWAY, DOWN, PARTS
from sidecue_models.people.players import label
from sidecue_models.referent.prompt import Line
from sidecue_models.training.samples import Dialogue, Sample

AGENTS = "ABCD"
NITE = "{http://nite.sourceforge.net/}"


@dataclass(frozen=True)
class Act:
    agent: str
    start: float
    end: float
    text: str
    to: tuple[str, ...]
    gaze: tuple[str, ...]  # an agent, DOWN or AWAY for each part of the act; empty if unannotated


def read_meeting(ami: Path, meeting: str) -> list[Act]:
    """The meeting's acts in the order that they end, as a listener gets them."""
    acts = []
    for agent in AGENTS:
        try:
            acts += _read_acts(ami, f"{meeting}.{agent}")
        except (KeyError, IndexError, ValueError) as error:
            raise DataError(f"The files of {meeting}.{agent} in {ami} disagree: {error}") from error
    return sorted(acts, key=lambda act: act.end)


def as_dialogue(acts: list[Act], players: Mapping[str, int]) -> Dialogue:
    """The meeting for the agent whom `players` makes the wearer."""
    words = {agent: label(n) for agent, n in players.items()}
    samples = (
        Sample(
            Line(players[act.agent], tuple(words.get(at, at) for at in act.gaze), act.text),
            act.start,
            act.end,
            frozenset(players[agent] for agent in act.to) or None,
        )
        for act in acts
    )
    return Dialogue(tuple(players.values()), tuple(samples))


def _read_acts(ami: Path, stem: str) -> list[Act]:
    words = list(_parse(ami / "words" / f"{stem}.words.xml"))
    index = {word.get(f"{NITE}id"): i for i, word in enumerate(words)}
    looks = _read_looks(ami / "focus" / f"{stem}.foa.xml")
    acts = []
    for act in _parse(ami / "dialogueActs" / f"{stem}.dialog-act.xml"):
        if not (span := _references(act.find(f"{NITE}child"))):
            continue
        spanned = words[index[span[0]] : index[span[-1]] + 1]
        said = [word for word in spanned if word.tag == "w" and word.get("starttime")]
        text = "".join(f"{'' if word.get('punc') else ' '}{word.text}" for word in said)
        if not re.search(r"\w", text):
            continue
        start, end = float(said[0].attrib["starttime"]), float(said[-1].attrib["endtime"])
        parts = pairwise(np.linspace(start, end, PARTS + 1)) if looks else ()
        acts.append(
            Act(
                agent=stem[-1],
                start=start,
                end=end,
                text=text.strip().replace("_", ""),
                to=tuple(re.findall(f"[{AGENTS}]", act.get("addressee", ""))),
                gaze=tuple(_longest_look(looks, *part) for part in parts),
            )
        )
    return acts


def _read_looks(path: Path) -> list[tuple[float, float, str]]:
    return [
        (
            float(look.attrib["starttime"]),
            float(look.attrib["endtime"]),
            look.get("nxt_agent") or (DOWN if look.get("place") == "table" else AWAY),
        )
        for look in (_parse(path) if path.exists() else ())
        if look.get("starttime") and look.get("endtime")
    ]


def _longest_look(looks: list[tuple[float, float, str]], start: float, end: float) -> str:
    seconds: dict[str, float] = defaultdict(float)
    for begin, finish, target in looks:
        if begin <= end and finish > start:
            seconds[target] += min(end, finish) - max(start, begin)
    return max(seconds, key=seconds.__getitem__, default=AWAY)


def _references(element: ElementTree.Element | None) -> list[str]:
    return [] if element is None else re.findall(r"id\(([^)]+)\)", element.get("href", ""))


def _parse(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except ElementTree.ParseError as error:
        raise DataError(f"{path} is not valid XML: {error}.") from error
