"""Each way of answering that is compared: Sidecue, its two parts, and rules that learn nothing."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from sidecue_models.evaluation.predict import Prediction
from sidecue_models.people.players import label
from sidecue_models.referent.mentions import named
from sidecue_models.referent.prompt import MASK

Chances = NDArray[np.float64]  # in the order of the verdict
Method = Callable[[Prediction], Chances]
SIDECUE, CLASSIFIER = "sidecue", "classifier"


def methods_for(predictions: list[Prediction]) -> dict[str, Method]:
    methods: dict[str, Method] = {SIDECUE: lambda p: p.verdict.pooled.exp().double().numpy()}
    if all(p.verdict.classifier is not None for p in predictions):
        methods["vlm"] = lambda p: p.verdict.vlm.exp().double().numpy()
        methods[CLASSIFIER] = lambda p: np.exp(np.asarray(p.verdict.classifier), dtype=float)
    methods["previous speaker"] = previous_speaker
    if any(p.sample.line.looks for p in predictions):
        methods["faced"] = faced
    if any(p.asked for p in predictions):
        methods["last named"] = last_named
    return methods


def previous_speaker(prediction: Prediction) -> Chances:
    """One who goes on speaking talks to the group."""
    speakers = _speakers(prediction)
    return _first_of(prediction, speakers, speakers[:1] == [prediction.sample.line.speaker])


def last_named(prediction: Prediction) -> Chances:
    text = prediction.asked[0].text if prediction.asked else prediction.sample.line.text
    texts = [*(line.text for line in prediction.past), text.partition(MASK)[0]]
    players = [player for text in texts for player, _ in named(text)]
    return _first_of(prediction, [*reversed(players), *_speakers(prediction)])


def faced(prediction: Prediction) -> Chances:
    """Whom the speaker faces longest. One who faces nobody for half the turn talks to the group."""
    line = prediction.sample.line
    parts = () if line.speaker is None else line.looks.get(line.speaker, ())
    shares = {n: sum(part.get(label(n), 0) for part in parts) for n in prediction.verdict.players}
    seen = sorted(filter(shares.get, shares), key=lambda player: -shares[player])
    is_to_group = max(shares.values()) <= len(parts) / 2
    return _first_of(prediction, [*seen, *_speakers(prediction)], is_to_group)


def _speakers(prediction: Prediction) -> list[int | None]:
    return [line.speaker for line in reversed(prediction.past)]


def _first_of(
    prediction: Prediction, candidates: Iterable[int | None], group: bool = False
) -> Chances:
    """With `group`, that player is the second choice, for the figures that need a player."""
    players = list(prediction.verdict.players)
    chosen = next((player for player in candidates if player in players), players[0])
    chances = np.eye(len(prediction.verdict.pooled))[players.index(chosen or 0)]
    if group and not prediction.asked:
        chances[players.index(chosen or 0)], chances[-1] = 0.01, 0.99
    return np.asarray(chances)
