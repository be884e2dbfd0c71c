"""What the wearer reads. It comes from fixed templates that describe acts, never from a model."""

from typing import Literal

from sidecue_accessibility.settings import CueKind, Direction

Reason = Literal["said your name", "faced you", "asked a question", "said you"]
State = Literal["listening", "paused", "behind", "no_audio", "disconnected"]

Template = CueKind | Literal["said_name"]  # the last is for the choice `any_name`

SOMEONE = "Someone"
CUES: dict[Template, str] = {
    "addressed": "{} is talking to you",
    "question": "{} asked you a question",
    "name": "{} called you by name",
    "mentioned": "{} mentioned you",
    "group": "{} is talking to everyone",
    "next": "You may be next",
    "said_name": "{} said your name",
}
# For a display that cannot hold the sentence.
SHORT_CUES: dict[Template, str] = {
    "addressed": "{}: to you",
    "question": "{}: question",
    "name": "{}: your name",
    "mentioned": "{}: about you",
    "group": "{}: to all",
    "next": "Maybe you next",
    "said_name": "{}: your name",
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
NO_LINES = "Sidecue heard nobody else in the last 5 minutes"
SENTENCE = "This is my own voice. I am reading these words so that it can be told from others."
VOICE_STATES = {
    "unknown": "Sidecue does not know your voice.",
    "guessed": "Sidecue has only a guess at your voice. It may be wrong.",
    "enrolled": "Sidecue knows your voice.",
    "saved": "Sidecue is using the voice that this device saved.",
}
BY_SOUND_ALONE = (
    "It goes by your name, by replies to what you said, and by whether only one other person is "
    "there. It misses more."
)
WITHOUT_VIDEO = (
    f"With no camera, or with stills, Sidecue cannot follow who faces you. {BY_SOUND_ALONE} "
    "Enrol your voice, so that it can tell your words from other people's."
)


def cue(kind: Template, name: str | None) -> str:
    return CUES[kind].format(name or SOMEONE)


def recap(name: str | None, words: str) -> str:
    return f'{name or SOMEONE} said: "{words}"'


def line(name: str | None, words: str, age: float, asks_wearer: bool) -> str:
    """One line of "what did I miss?"."""
    when = f"{max(1, round(age))} s" if age < 59.5 else f"{round(age / 60)} min"
    return f'{name or SOMEONE}{" asked you" if asks_wearer else ""}, {when} ago: "{words}"'


def unpronounceable(name: str) -> str:
    return f"Sidecue cannot tell how {name} sounds, so it may miss it. Teach it by saying it."


def suggestion(player: str, name: str) -> str:
    return f"{player} may be {name}"
