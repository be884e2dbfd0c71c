"""The words that the referent model reads. Training and live use both take them from here."""

from dataclasses import dataclass

import torch

from sidecue_models.people.players import COLOURS, label

SYSTEM = (
    "<|im_start|>System: "
    + ", ".join(f"{label(player)} is {name}" for player, name in enumerate(COLOURS))
    + ". Player0 wears the camera. The speaker has a thick box.<end_of_utterance>\n"
    "User: Identify which player each speaker is talking to."
)
FRAME_OPEN, FRAME_CLOSE = "<fake_token_around_image><global-img>", "<fake_token_around_image>"
# Every line ends here. The next token would be the answer: a digit, or the "s" of "Players".
# It is read from the logits and never written, so no later line can lean on it.
ANSWER_SLOT = " => Player"
GROUP_TOKEN = "s"

# The model reads at least the last ten turns. To keep its cache, it goes on reading until it holds
# twenty, and then starts again from the last ten.
WINDOW_TURNS, MOST_TURNS = 10, 20


@dataclass(frozen=True)
class Line:
    """One turn, as the model reads it."""

    speaker: int | None
    facing: tuple[str, ...]
    text: str
    frame: torch.Tensor | None = None  # (token, hidden), from `Backbone.encode`

    @property
    def words(self) -> str:
        speaker = "Someone" if self.speaker is None else label(self.speaker)
        facing = f" facing {' '.join(self.facing)}" if self.facing else ""
        return f"\n{speaker}{facing}: {' '.join(self.text.split())}{ANSWER_SLOT}"
