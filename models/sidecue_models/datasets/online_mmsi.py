"""The paper's own release: a clip for each sample, and a table of prompts and answers."""

import re
from pathlib import Path

from pydantic import BaseModel, Field

from sidecue_models.datasets.files import fault, read_table
from sidecue_models.datasets.pictures import png
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.datasets.watching import Pictures
from sidecue_models.people.players import COLOURS
from sidecue_models.referent.frames import arranged
from sidecue_models.referent.mentions import PRONOUN
from sidecue_models.referent.prompt import MASK, Line, Query
from sidecue_models.referent.style import Style

SPEAKER = re.compile(r"\[?Player(\d)\]?\s*(?:\(\d+:\d\d\))?\s*:\s*")
GAP = re.compile(r"\[MASK\]|<mask>", re.IGNORECASE)
TO_GAP = re.compile(rf"\s*\(To ({GAP.pattern})\)", re.IGNORECASE)


class _Row(BaseModel):
    video_name: str = Field(pattern=r"^[^/\\]+$", max_length=255)
    user: str
    assistant: str = Field(pattern=r"^\[?Player\d\b")


def read_online_mmsi(folder: Path, pictures: Pictures, style: Style) -> list[Dialogue]:
    """`folder` is train/ or test/. Its clips have their marks already."""
    table = folder / "metadata.csv"
    dialogues = []
    for at, row in read_table(table, _Row):
        if not (lines := _lines(row.user)):
            raise fault(table, at, 'the prompt has no turn such as "[Player0]: text"')
        if not (clip := folder / row.video_name).is_file():
            raise fault(table, at, f"there is no {row.video_name} beside it")
        seconds = {int(time): picture for time, picture in pictures(clip)}
        frames = [*seconds.values()][-1 if style.layout == "turn" else 0 :]
        last = _labelled(lines[-1], row, tuple(map(png, arranged(frames, style))))
        samples = (*map(Sample, lines[:-1]), last, *map(Sample, _lines(row.assistant)))
        named = map(int, re.findall(r"Player(\d)", row.user))
        # The table does not say who is present, and the answer must not tell.
        players = tuple(range(max(len(COLOURS) - 1, *named) + 1))
        dialogues.append(Dialogue(clip.stem, players, samples, is_measured=True))
    return dialogues


def _lines(prompt: str) -> list[Line]:
    _, *parts = SPEAKER.split(prompt)
    texts = (re.sub(r"\[(Player\d)\]", r"\1", text.split("\n")[0].strip()) for text in parts[1::2])
    return [Line(int(speaker), text) for speaker, text in zip(parts[::2], texts, strict=True)]


def _labelled(line: Line, row: _Row, frames: tuple[bytes, ...]) -> Sample:
    """The prompt's instruction names the task."""
    answer = int(row.assistant.lstrip("[")[len("Player")])
    text = GAP.sub(MASK, TO_GAP.sub("", line.text))
    line = Line(line.speaker, text)
    if re.search(r"\bpronoun\b", row.user, re.IGNORECASE):
        found = None if MASK in text else PRONOUN.search(text)
        query = Query("pcr", text, found[0].lower() if found else MASK)
    elif MASK in text:
        query = Query("mpp", text)
    else:
        return Sample(line, frozenset({answer}), (), frames, is_to_one=True, yous=(answer,))
    return Sample(line, None, ((query, answer),), frames)
