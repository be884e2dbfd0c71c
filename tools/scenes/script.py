"""Written everyday conversations. The scripts beside this file are model-written and -labelled.

A script has a header, a blank line, and then a line for each turn:

    name: Ana
    faces: left right

    left > wearer: Is that seat free?
    pause 3
    door > group asks: Come and eat.

Whoever has no seat under `faces` is out of view. `asks` marks a request, and so does a final "?".
A script's title is its file's name. In a file of several, each header begins with a `title`.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.scenes.speech import Speaker

SCRIPTS = Path(__file__).parent / "scripts"
LINE = re.compile(r"(\w+) > (\w+)( asks)?: (.+)")


@dataclass(frozen=True)
class Line:
    pause: float  # before it, beyond the usual gap between turns
    speaker: str
    to: str
    asks: bool
    text: str


@dataclass(frozen=True)
class Script:
    title: str
    name: str  # the wearer's
    seats: list[str]
    lines: list[Line]

    @classmethod
    def parse(cls, written_out: str, title: str) -> "Script":
        head, body = written_out.split("\n\n", 1)
        header = dict(line.split(": ") for line in head.splitlines())
        lines, pause = [], 0.0
        for written in filter(None, body.splitlines()):
            if written.startswith("pause "):
                pause += float(written.split()[1])
                continue
            speaker, to, asks, text = LINE.fullmatch(written).groups()
            lines.append(Line(pause, speaker, to, bool(asks) or text.endswith("?"), text))
            pause = 0.0
        return cls(header.get("title", title), header["name"], header["faces"].split(), lines)

    def cast(self, speakers: Sequence[Speaker]) -> dict[str, Speaker]:
        roles = sorted({"wearer", *(line.speaker for line in self.lines)})
        shuffled = random.Random(self.title).sample(speakers, len(speakers))
        return dict(zip(roles, shuffled * 2, strict=False))


def in_folder(name: str) -> list[Script]:
    return [
        Script.parse(each, path.stem)
        for path in sorted((SCRIPTS / name).glob("*.txt"))
        for each in re.split(r"\n(?=title: )", path.read_text(encoding="utf-8"))
    ]
