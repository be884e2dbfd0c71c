"""What a cue says. It comes from a fixed template, never from a model or from anyone's speech."""


def addressed(speaker: str | None) -> str:
    return f"{speaker or 'Someone'} is talking to you"
