"""What a replay does with each message from the server."""

import base64
import json
import re
import sys
from pathlib import Path

from sidecue_bridge.protocol import (
    Cue,
    Error,
    Logging,
    Merge,
    Outcome,
    People,
    Prompt,
    ServerMessage,
    Status,
    Suggestion,
    Turn,
)
from sidecue_models.people.players import GROUP, WEARER, label


def print_json(message: ServerMessage, received: float | None) -> None:
    if not isinstance(message, People | Prompt):  # those are for --render and --frames
        timing = {} if received is None else {"received": round(received, 3)}
        print(json.dumps(message.model_dump(mode="json") | timing), flush=True)


class PlainPrinter:
    """The conversation for a person to read, with a line whenever Sidecue's state changes."""

    def __init__(self) -> None:
        self._state = "listening"

    def __call__(self, message: ServerMessage, received: float | None) -> None:
        match message:
            case Turn(text=""):
                minutes, seconds = divmod(message.start, 60)
                self._print(
                    f"{minutes:2.0f}:{seconds:04.1f}  {_name(message.speaker)}, at the same time"
                )
            case Turn():
                minutes, seconds = divmod(message.start, 60)
                whom = max(message.to, key=message.to.__getitem__)
                route = f"{_name(message.speaker)} to {_name(whom)} ({message.to[whom]:.0%})"
                self._print(f"{minutes:2.0f}:{seconds:04.1f}  {route:<28} {message.text}")
            case Cue():
                direction = f" ({message.direction})" if message.direction else ""
                self._print(f"{'':9}>>> {message.text}{direction}")
            case Merge():
                self._print(f"{'':9}[{message.source} turns out to be {_name(message.into)}]")
            case Status() if message.state != self._state:
                self._state = message.state
                self._print(f"{'':9}[{message.state.replace('_', ' ')}]")
            case Suggestion() | Outcome():
                self._print(f"{'':9}[{message.text}]")
            case Error() | Logging():
                print(f"sidecue: {message.message}", file=sys.stderr)

    @staticmethod
    def _print(line: str) -> None:
        print("".join(filter(str.isprintable, line)), flush=True)  # speech cannot steer a terminal


class FrameSaver:
    """Saves each frame that the model reads, and every line that it reads in prompt.txt."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._lines = folder, folder / "prompt.txt"
        self._lines.write_text("", encoding="utf-8")
        self._count = 0
        for earlier in folder.iterdir():  # or two replays' frames would pass for one's
            if re.fullmatch(r"turn-\d{5}\.png", earlier.name):
                earlier.unlink()

    def __call__(self, message: ServerMessage, received: float | None) -> None:
        if isinstance(message, Prompt):
            self._count += 1
            name = f"turn-{self._count:05}.png"
            if message.png:
                (self._folder / name).write_bytes(base64.b64decode(message.png))
            with self._lines.open("a", encoding="utf-8") as lines:
                print(f"[{name}] " * bool(message.png) + message.text, file=lines)


def _name(whom: str | None) -> str:
    return {None: "Someone", label(WEARER): "you", GROUP: "everyone"}.get(whom) or str(whom)
