"""A session as a file. Names, notes and words stay text in every format."""

import csv
import html
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from sidecue_backend.log.views import Cue, SessionLog, Span

Format = Literal["json", "csv", "vtt"]
MEDIA_TYPES: dict[Format, str] = {"json": "application/json", "csv": "text/csv", "vtt": "text/vtt"}
COLUMNS = "time start end type who text confidence reasons shown verdict".split()
FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # and their full-width forms
SHORTEST_CAPTION_SECONDS = 2.0  # for what has no length of its own
SPANS = {
    "bookmark": "Bookmark",
    "missed": "The wearer marked that Sidecue missed one",
    "pause": "Paused",
    "words": "Words were kept, and the wearer confirmed that the others agreed",
    "deleted": "The words of this time were kept with consent, and have been deleted",
    "lost": "Gap: no sound reached Sidecue",
    "zeros": "Gap: the microphone gave no sound",
    "skipped": "Gap: Sidecue fell behind, and did not hear this",
    "unlogged": "Gap: the log could not be written",
}


@dataclass(frozen=True)
class _Line:
    start: float | None
    end: float | None
    type: str
    who: str
    text: str
    cue: Cue | None = None


def describe(span: Span) -> str:
    return SPANS[span.cause or span.kind]


def export(log: SessionLog, format: Format, zone: ZoneInfo) -> str:
    if format == "json":
        return log.model_dump_json(indent=2)
    lines = sorted(_lines(log), key=lambda line: line.start or 0)
    return _csv(log, lines, zone) if format == "csv" else _vtt(lines)


def _lines(log: SessionLog) -> Iterator[_Line]:
    for turn in log.turns:
        who = log.name_of(turn.speaker, log.wearer)
        yield _Line(turn.start, turn.end, "turn", who, turn.words or "")
    for cue in log.cues:
        who = log.name_of(cue.speaker, log.wearer)
        yield _Line(cue.start, cue.end, "cue", who, log.text_of(cue), cue)
    for span in log.spans:
        yield _Line(span.start, log.end_of(span), span.kind, "", describe(span))
    for note in log.notes:
        yield _Line(note.time, note.time, "note", note.author, note.text)


def _csv(log: SessionLog, lines: list[_Line], zone: ZoneInfo) -> str:
    file = io.StringIO()
    file.write("\ufeff")  # without which Excel reads UTF-8 as a local code page
    # Quoted throughout, so that a spreadsheet which splits at ";" finds no formula after one.
    table = csv.DictWriter(file, COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    table.writeheader()
    for line in lines:
        time = log.moment(line.start or 0).astimezone(zone).isoformat(" ", "seconds")
        row: dict[str, object] = {"time": time, "start": line.start, "end": line.end}
        row |= {"type": line.type, "who": _cell(line.who), "text": _cell(line.text)}
        if cue := line.cue:
            row |= {"confidence": cue.confidence, "reasons": cue.why}
            row |= {"shown": "yes" if cue.shown else "no", "verdict": cue.verdict}
        table.writerow(row)
    return file.getvalue()


def _cell(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_SIGNS) else text


def _vtt(lines: list[_Line]) -> str:
    blocks = ["WEBVTT"]
    for line in lines:
        start, end = line.start or 0, line.end or 0
        who, text = (html.escape(" ".join(part.split()), False) for part in (line.who, line.text))
        if line.type == "turn":
            caption = f"<v {who}>{text or f'[{who} speaks]'}"
        elif line.type == "words":
            blocks.append(f"NOTE {text}, from {_stamp(start)} to {_stamp(end)}.")
            continue
        else:
            opening = {"cue": "Cue: ", "note": f"Note by {who}: "}.get(line.type, "")
            caption, end = f"[{opening}{text}]", max(end, start + SHORTEST_CAPTION_SECONDS)
        blocks.append(f"{_stamp(start)} --> {_stamp(max(end, start + 0.01))}\n{caption}")
    return "\n\n".join(blocks) + "\n"


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
