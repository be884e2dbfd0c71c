"""Fits a cue, or any other text, to the display that a client declares."""

import math
import textwrap
from collections.abc import Iterator
from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from sidecue_accessibility import wording
from sidecue_accessibility.settings import Direction, Frozen, WearerSettings
from sidecue_accessibility.theme import BACKGROUND, Theme

LINE_SPACING = 1.25
MOST_LINES = 6  # more is not read at a glance
MOST_WORDS = 30  # beneath a cue or a name
ONE_COLOUR = "#ffffff"  # full brightness, in whichever colour the display has

Pixels = Annotated[int, Field(ge=1, le=8192)]


class Display(Frozen):
    """In pixels. A display of text alone counts characters, with a font size and width of 1."""

    width: Pixels
    height: Pixels
    shape: Literal["rectangle", "round"] = "rectangle"
    colour: bool = True
    font_sizes: list[Pixels] = Field(default=[16, 24, 32], min_length=1, max_length=8)
    character_width: float = Field(default=0.6, ge=0.2, le=2)  # as a share of the font size


class Line(Frozen):
    """Centred text. `x` and `y` are its top left corner, counted from 0."""

    text: str
    x: int
    y: int
    colour: str


class Layout(Frozen):
    """One screenful."""

    font_size: int
    background: str
    lines: list[Line]


class Screen:
    """A display, as one wearer has it set."""

    def __init__(self, display: Display, settings: WearerSettings) -> None:
        self._display, self._theme = display, Theme.of(settings)
        sizes = sorted(display.font_sizes)
        chosen = {"normal": 0, "large": len(sizes) // 2, "largest": len(sizes) - 1}
        self._sizes = sizes[chosen[settings.text_size] :: -1]  # the wearer's, then smaller ones

    def cue(
        self,
        kind: wording.Template,
        speaker: str | None,
        name: str | None,
        direction: Direction | None,
        words: str | None = None,
    ) -> Layout:
        """The fullest wording that fits at the largest size. Cutting a name is the last resort.

        `words` go beneath it, or as much of their end as there is room for.
        """
        name = name or speaker or wording.SOMEONE
        arrow = wording.ARROWS[direction] if direction else "{}"
        full = wording.cue(kind, name)
        for size in self._sizes if words else ():
            for head in (full, wording.SHORT_CUES[kind].format(name)):
                if layout := self._headed(arrow.format(head), speaker, words or "", size, 3):
                    return layout
        shorts = [arrow.format(wording.SHORT_CUES[kind].format(cut)) for cut in _cuts(name)]
        forms = [(full, wording.DIRECTIONS[direction])] if direction else []
        forms += [(arrow.format(full), ""), (shorts[0], "")]
        tries = [(size, *form) for size in self._sizes for form in forms]
        tries += [(self._sizes[-1], short, "") for short in shorts[1:]]
        for size, text, pointer in tries:
            if lines := self._fit(text, size, pointer):
                return self._layout(lines, size, speaker if pointer else None)
        return self.pages(shorts[0])[0]

    def caption(
        self, speaker: str | None, name: str | None, direction: Direction | None, words: str = ""
    ) -> Layout:
        """The speaker in their colour, above the newest of their words that fit."""
        arrow = wording.ARROWS[direction] if direction else "{}"
        heads = [arrow.format(cut) for cut in _cuts(name or speaker or wording.SOMEONE)]
        for head, size in product(heads, self._sizes):
            if layout := self._headed(head, speaker, words, size, 1):
                return layout
        one_line = (self._fit(tail, self._sizes[-1]) for tail in _tails(words, 1))
        lines = next(filter(None, one_line), None)
        return self._layout(lines, self._sizes[-1]) if lines else self.pages(words or heads[-1])[-1]

    def _headed(
        self, head: str, speaker: str | None, words: str, size: int, fewest: int
    ) -> Layout | None:
        """None unless the head fits with at least so many of the words."""
        for tail, count in product(_tails(words, fewest), self._line_counts(size)):
            rooms = self._room(size, count)
            top = _filled(head, rooms)
            rest = _filled(tail, rooms[len(top) :]) if top else None
            if top and rest is not None and len(top) + len(rest) == count:
                return self._layout([*top, *rest], size, speaker, range(len(top)))
        return None

    def pages(self, text: str) -> list[Layout]:
        """Any text, whole: one page where it fits, and more where it does not."""
        words = text.split()
        longest = max(map(len, words), default=0)
        roomy = (size for size in self._sizes if self._room(size, 1)[0] >= longest)
        size = next(roomy, self._sizes[-1])
        if lines := self._fit(text, size):
            return [self._layout(lines, size)]
        # The block with most room in which the longest word is not broken, if there is one.
        blocks = [(count, min(self._room(size, count))) for count in self._line_counts(size)]
        count, width = max(blocks, key=lambda block: (block[1] >= longest, block[0] * block[1]))
        lines = textwrap.wrap(" ".join(words), max(1, width))
        return [
            self._layout(lines[at : at + count], size) for at in range(0, len(lines) or 1, count)
        ]

    def _fit(self, text: str, size: int, last_line: str = "") -> list[str] | None:
        """The text in the fewest lines, with no word broken."""
        for count in self._line_counts(size):
            rooms = self._room(size, count)
            if last_line and rooms.pop() < len(last_line):
                continue
            if (lines := _filled(text, rooms)) is not None and len(lines) == len(rooms):
                return [*lines, last_line] if last_line else lines
        return None

    def _line_counts(self, size: int) -> range:
        most = (self._display.height - size) // _pitch(size) + 1
        return range(1, max(1, min(most, MOST_LINES)) + 1)

    def _tops(self, size: int, count: int) -> list[int]:
        top = max(0, (self._display.height - size - (count - 1) * _pitch(size)) // 2)
        return [top + row * _pitch(size) for row in range(count)]

    def _room(self, size: int, count: int) -> list[int]:
        """How many characters each line of a centred block holds."""
        display, rooms = self._display, []
        for top in self._tops(size, count):
            width = float(display.width)
            if display.shape == "round":  # the chord at the line's edge that is nearer the rim
                reach = max(abs(2 * y / display.height - 1) for y in (top, top + size))
                width *= math.sqrt(max(0, 1 - reach**2))
            rooms.append(int(width / (size * display.character_width)))
        return rooms

    def _layout(
        self, texts: list[str], size: int, pointed_at: str | None = None, rows: range | None = None
    ) -> Layout:
        """These rows, by default the last, take the colour of the player who is pointed at."""
        display, lines = self._display, []
        rows = rows or range(len(texts) - 1, len(texts))
        for row, top in enumerate(self._tops(size, len(texts))):
            left = (display.width - len(texts[row]) * size * display.character_width) / 2
            colour = self._theme.colour(pointed_at if row in rows else None)
            colour = colour if display.colour else ONE_COLOUR
            lines.append(Line(text=texts[row], x=max(0, int(left)), y=top, colour=colour))
        return Layout(font_size=size, background=BACKGROUND, lines=lines)


def _pitch(size: int) -> int:
    return round(size * LINE_SPACING)


def _filled(text: str, rooms: list[int]) -> list[str] | None:
    """The text in the first of these lines, with no word broken, if it fits."""
    words, lines = text.split(), []
    for room in rooms:
        line: list[str] = []
        while words and len(" ".join([*line, words[0]])) <= room:
            line.append(words.pop(0))
        if not line:
            break
        lines.append(" ".join(line))
    return None if words else lines


def _tails(text: str, fewest: int) -> Iterator[str]:
    """The text, then less and less of its end, where a question usually is."""
    words = text.split()
    for count in range(min(len(words), MOST_WORDS), min(fewest, len(words)) - 1, -1):
        yield " ".join(["..."] * (count < len(words)) + words[len(words) - count :])


def _cuts(name: str) -> Iterator[str]:
    """The name, then shorter forms. A label keeps its number, which tells it from the others."""
    yield name
    if name.startswith("Player"):
        yield name.replace("Player", "P", 1)
    elif name != wording.SOMEONE:
        yield from (f"{name[:length].rstrip()}." for length in range(len(name) - 2, 1, -1))
