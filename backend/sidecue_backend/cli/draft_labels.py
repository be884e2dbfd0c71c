"""What Sidecue made of a recording, as a label file for somebody to correct and train on."""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import median

from sidecue_bridge.protocol import Cue, Merge, People, ServerMessage, Turn
from sidecue_models.people.players import GROUP, WEARER, label


class DraftLabels:
    def __init__(self) -> None:
        self._turns: list[Turn] = []
        self._cued: set[str] = set()
        self._places: dict[str, list[float]] = defaultdict(list)

    def __call__(self, message: ServerMessage, received: float | None) -> None:
        match message:
            case Turn() if message.text:
                self._turns.append(message)
            case Cue(kind="addressed" | "question" | "name"):
                self._cued.add(message.turn)
            case People():
                for person in message.people:
                    self._places[person.player].append(person.box[0] + person.box[2])
            case Merge():
                self._places[message.into] += self._places.pop(message.source, [])
                self._turns = [_merged(turn, message) for turn in self._turns]

    def write(self, path: Path) -> None:
        """Seats are numbered from the left, and then by when a voice was first heard."""
        seen = sorted(filter(self._places.get, self._places), key=lambda p: median(self._places[p]))
        heard = (turn.speaker for turn in self._turns if turn.speaker)
        others = [player for player in dict.fromkeys([*seen, *heard]) if player != label(WEARER)]
        seats = {label(WEARER): "wearer", GROUP: GROUP}
        seats |= {player: str(seat) for seat, player in enumerate(others, start=1)}
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            table = csv.writer(file)
            table.writerow(["start", "end", "speaker", "to", "text"])
            for turn in self._turns:
                is_cued = turn.id in self._cued
                to = label(WEARER) if is_cued else max(turn.to, key=turn.to.__getitem__)
                # A spreadsheet would take these for the start of a formula.
                text = turn.text.lstrip("=+-@ \t")
                speaker = seats.get(turn.speaker or "", "")
                table.writerow([turn.start, turn.end, speaker, seats.get(to, ""), text])


def _merged(turn: Turn, merge: Merge) -> Turn:
    to: dict[str, float] = defaultdict(float)
    for whom, chance in turn.to.items():
        to[merge.into if whom == merge.source else whom] += chance
    speaker = merge.into if turn.speaker == merge.source else turn.speaker
    return turn.model_copy(update={"speaker": speaker, "to": dict(to)})
