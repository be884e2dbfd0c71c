"""The AMI corpus's NXT files: words, dialogue acts with addressees, and annotated gaze."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from sidecue_models.datasets.files import fault
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.errors import DataError
from sidecue_models.people.facing import AWAY, DOWN, PARTS, Looks
from sidecue_models.people.players import label
from sidecue_models.referent.mentions import YOU
from sidecue_models.referent.prompt import Line

AGENTS = "ABCD"  # Player0 to Player3
NITE = "{http://nite.sourceforge.net/}"
QUESTION_TYPES = {f"ami_da_{number}" for number in (5, 8, 11, 13)}  # those that begin "el."


def read_meeting(ami: Path, meeting: str) -> Dialogue:
    """The meeting's acts in the order that they end, as a listener gets them."""
    meeting = meeting[:-1].upper() + meeting[-1:].lower()
    gazes = [_Gaze(ami / "focus" / f"{meeting}.{agent}.foa.xml") for agent in AGENTS]
    acts = [act for agent in AGENTS for act in _read_acts(ami, f"{meeting}.{agent}", gazes)]
    acts.sort(key=lambda act: act.line.end)
    return Dialogue(meeting, tuple(range(len(AGENTS))), tuple(acts))


class _Gaze:
    """One agent's. Some meetings have none."""

    def __init__(self, path: Path) -> None:
        timed = [
            look
            for look in (_parse(path) if path.exists() else ())
            if look.get("starttime") and look.get("endtime")
        ]
        self._targets = [_target(look) for look in timed]
        self._spans = np.reshape([_times(path, look) for look in timed], (-1, 2))

    def during(self, start: float, end: float) -> Looks:
        edges = np.linspace(min(start, end - 0.01), end, PARTS + 1)
        parts = tuple(self._shares(np.clip(self._spans, *part)) for part in pairwise(edges))
        return parts if any(parts) else ()

    def _shares(self, spans: NDArray[np.float64]) -> dict[str, float]:
        seconds = np.maximum(spans[:, 1] - spans[:, 0], 0)
        shares: dict[str, float] = defaultdict(float)
        for index in np.flatnonzero(seconds):
            shares[self._targets[index]] += float(seconds[index] / seconds.sum())
        return dict(shares)


def _target(look: ElementTree.Element) -> str:
    if (agent := look.get("nxt_agent")) and agent in AGENTS:
        return label(AGENTS.index(agent))
    return DOWN if look.get("place") == "table" else AWAY


def _read_acts(ami: Path, stem: str, gazes: list[_Gaze]) -> Iterator[Sample]:
    words = list(_parse(words_path := ami / "words" / f"{stem}.words.xml"))
    index = {word.get(f"{NITE}id"): i for i, word in enumerate(words)}
    speaker = AGENTS.index(stem[-1])
    for act in _parse(path := ami / "dialogueActs" / f"{stem}.dialog-act.xml"):
        if not (span := _references(act.find(f"{NITE}child"))):
            continue
        if not index.keys() >= set(span):
            raise _fault_at(path, act, f"the act names a word that {words_path.name} lacks")
        spanned = words[index[span[0]] : index[span[-1]] + 1]
        said = [word for word in spanned if word.tag == "w" and word.get("starttime")]
        text = "".join(f"{'' if word.get('punc') else ' '}{word.text}" for word in said)
        if not re.search(r"\w", text):
            continue
        start, end = _times(words_path, said[0])[0], _times(words_path, said[-1])[1]
        looks = {n: parts for n, gaze in enumerate(gazes) if (parts := gaze.during(start, end))}
        to = frozenset(map(AGENTS.index, re.findall(f"[{AGENTS}]", act.get("addressee", ""))))
        yield Sample(
            Line(speaker, text.strip().replace("_", ""), start, end, looks),
            to or None,
            is_question=bool(QUESTION_TYPES & {*_references(act.find(f"{NITE}pointer"))}),
            yous=tuple(to) if len(to) == 1 and YOU.search(text) else (),
        )


def _times(path: Path, element: ElementTree.Element) -> tuple[float, float]:
    try:
        return float(element.attrib["starttime"]), float(element.attrib["endtime"])
    except (KeyError, ValueError):
        raise _fault_at(path, element, "starttime and endtime must be seconds") from None


def _fault_at(path: Path, element: ElementTree.Element, cause: str) -> DataError:
    before, _, _ = path.read_bytes().partition(f'"{element.get(NITE + "id")}"'.encode())
    return fault(path, before.count(b"\n") + 1, cause)


def _references(element: ElementTree.Element | None) -> list[str]:
    return [] if element is None else re.findall(r"id\(([^)]+)\)", element.get("href", ""))


def _parse(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # or in no known encoding
        raise DataError(f"{path} is not valid XML: {error}.") from error
