"""The wearer's controls: from the wire to the conversation, and their outcomes back."""

from collections.abc import Mapping

from sidecue_accessibility.players import PlayerNames
from sidecue_accessibility.wording import OWN_VOICE
from sidecue_backend.session.person_ids import PersonIds
from sidecue_bridge import protocol
from sidecue_models.events import Outcome, Result
from sidecue_models.people.players import label, number
from sidecue_models.wearer.requests import (
    Correction,
    Forgetting,
    Ignoring,
    Joining,
    Reading,
    Request,
    Teaching,
)

Span = tuple[float, float]
LONG_AGO: Span = (-60.0, -60.0)  # for a turn that the session does not remember
MESSAGE_TYPES: dict[type[Request], str] = {
    Reading: "enrol",
    Teaching: "teach_name",
    Correction: "correct_speaker",
    Joining: "merge_players",
    Ignoring: "ignore_player",
}
FAILURES: dict[Result, str] = {
    "no_speech": "Sidecue heard no voice. Try again.",
    "other_words": "Sidecue heard other words. Try again, while the others are quiet.",
    "other_voice": "Sidecue heard somebody else, and not the name. Try again.",
    "interrupted": "The sound was cut off, so Sidecue did not hear it all. Try again.",
    "unclear": "Sidecue could not hear that voice clearly enough.",
    "too_old": "That was too long ago to change.",
    "no_player": "Sidecue does not know that person any more.",
    "seen_together": "Sidecue saw those two at the same time, so it keeps them apart.",
}


def request_for(control: protocol.Control, turns: Mapping[str, Span], ids: PersonIds) -> Request:
    def find(whom: str) -> int | None:
        return number(player) if (player := ids.player(whom)) else None

    match control:
        case protocol.Enrol():
            return Reading(control.start, control.end, control.sentence or "")
        case protocol.TeachName():
            return Teaching(control.start, control.end, control.name)
        case protocol.CorrectSpeaker():
            return Correction(*turns.get(control.turn, LONG_AGO), control.is_wearer)
        case protocol.MergePlayers():
            return Joining(find(control.player), find(control.into))
        case protocol.IgnorePlayer():
            return Ignoring(find(control.player), control.ignore)
        case protocol.ForgetVoice():
            return Forgetting()


def answer_to(outcome: Outcome, players: PlayerNames, names: list[str]) -> protocol.Outcome:
    request, code = outcome.request, str(outcome.result)
    failure = FAILURES.get(outcome.result)
    if failure and (heard := outcome.saying):
        advice = "If that is your name, teach it once more."
        failure = f'Sidecue heard somebody else say "{heard}". {advice}'
    if isinstance(request, Teaching) and request.name not in names:
        code, failure = "no_name", f"{request.name} is not one of your names. Add it first."
    return protocol.Outcome(
        request=MESSAGE_TYPES[type(request)],
        ok=failure is None,
        code=code,
        text=failure or _success(outcome, players),
    )


def _success(outcome: Outcome, players: PlayerNames) -> str:
    match outcome.request:
        case Teaching(name=name) if outcome.result == "known":
            return f"Sidecue already hears {name}."
        case Teaching(name=name):
            return f'Sidecue heard "{outcome.saying}". It now listens for that as {name}.'
        case Correction(is_wearer=is_wearer):
            return f"{OWN_VOICE}." if is_wearer else "That was not your voice."
        case Joining(into=int(into)):
            return f"Both are now {players.of(label(into))}."
        case Ignoring(int(player), is_ignored):
            return f"{players.of(label(player))} is {'' if is_ignored else 'no longer '}ignored."
    return "Sidecue knows your voice now."
