"""What the wearer reads. It comes from fixed templates that describe acts, never from a model."""

from typing import Literal

from sidecue_accessibility.settings import CueKind, Direction

Reason = Literal["said your name", "faced you", "asked a question", "said you"]
State = Literal["listening", "paused", "behind", "no_audio", "disconnected"]

SOMEONE = "Someone"
CUES: dict[CueKind, str] = {
    "addressed": "{} is talking to you",
    "question": "{} asked you a question",
    "name": "{} called you by name",
    "mentioned": "{} mentioned you",
    "group": "{} is talking to everyone",
    "next": "You may be next",
}
# For a display that cannot hold the sentence.
SHORT_CUES: dict[CueKind, str] = {
    "addressed": "{}: to you",
    "question": "{}: question",
    "name": "{}: your name",
    "mentioned": "{}: about you",
    "group": "{}: to all",
    "next": "Maybe you next",
}
# In ASCII, which every display's font has.
DIRECTIONS: dict[Direction, str] = {"left": "< left", "ahead": "^ ahead", "right": "right >"}
ARROWS: dict[Direction, str] = {"left": "< {}", "ahead": "^ {}", "right": "{} >"}
STATES: dict[State, str] = {
    "listening": "Listening",
    "paused": "Paused",
    "behind": "Running behind",
    "no_audio": "No sound",
    "disconnected": "Not connected",
}
OWN_VOICE = "That was your own voice"  # in place of a cue whose speaker proves to be the wearer
NO_RECAP = "Sidecue heard nothing said to you in the last 5 minutes"


def cue(kind: CueKind, name: str | None) -> str:
    return CUES[kind].format(name or SOMEONE)


def recap(name: str | None, words: str) -> str:
    return f'{name or SOMEONE} said: "{words}"'


def suggestion(player: str, name: str) -> str:
    return f"{player} may be {name}"
