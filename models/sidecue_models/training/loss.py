"""The paper's joint loss on one pack: the tasks' answers, and the forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch.nn.functional import softplus

from sidecue_models.datasets.samples import answer_index
from sidecue_models.referent.backbone import Backbone, among
from sidecue_models.referent.history import MOST_FORECAST_TOKENS, coarse_ids
from sidecue_models.referent.prompt import TRAIT_TOKENS, Line, heading
from sidecue_models.referent.sequence import Branch, Ids
from sidecue_models.training.packs import Pack, Upcoming


@dataclass
class Losses:
    """One cross-entropy for each answer, trait, forecast speaker and forecast token."""

    answers: list[torch.Tensor] = field(default_factory=list)
    forecast: list[torch.Tensor] = field(default_factory=list)
    traits: list[torch.Tensor] = field(default_factory=list)


def losses(backbone: Backbone, pack: Pack, lines: Sequence[Line]) -> Losses:
    """`lines` are the pack's, with their frames encoded."""
    dialogue, found = pack.dialogue, Losses()
    asked = [(i, *pair) for i, s in enumerate(dialogue.samples) for pair in s.asked]
    branches = [Branch(i, backbone.ids(query.words(lines[i])), True) for i, query, _ in asked]
    branches += [Branch(each.after, _forecast_ids(backbone, each)) for each in pack.forecasts]
    reading = backbone.read(lines, branches)

    for sample, logits in zip(dialogue.samples, backbone.answers(reading.slots), strict=True):
        listeners = dialogue.listeners(sample)
        if (answer := answer_index(sample, listeners)) is not None:
            found.answers.append(-among(logits, listeners, not sample.is_to_one)[answer])
    for sample, logits in zip(dialogue.samples, backbone.traits(reading.slots), strict=True):
        odds = dict(zip(TRAIT_TOKENS, logits, strict=True))
        found.traits += [softplus(-odds[t] if holds else odds[t]) for t, holds in sample.traits]
    for (i, _, player), hidden in zip(asked, reading.branches, strict=False):
        if player in (listeners := dialogue.listeners(dialogue.samples[i])):
            chances = among(backbone.answers(hidden[-1]), listeners, group=False)
            found.answers.append(-chances[listeners.index(player)])

    first = len(coarse_ids(backbone, ()))
    forecasts = zip(
        pack.forecasts, branches[len(asked) :], reading.branches[len(asked) :], strict=True
    )
    for upcoming, branch, hidden in forecasts:
        for step, line in enumerate(upcoming.lines):
            chances = among(backbone.answers(hidden[first - 1 + step]), dialogue.players, False)
            found.forecast.append(-chances[dialogue.players.index(line.speaker)])
        if upcoming.with_words:
            at = first + len(upcoming.lines)
            logits = backbone.model.get_output_embeddings()(hidden[at - 1 : -1]).float()
            wanted = torch.tensor(branch.ids[at:], device=logits.device)
            found.forecast += torch.nn.functional.cross_entropy(
                logits, wanted, reduction="none"
            ).cpu()
    return found


def _forecast_ids(backbone: Backbone, upcoming: Upcoming) -> Ids:
    ids = coarse_ids(backbone, [line.speaker or 0 for line in upcoming.lines])
    if not upcoming.with_words:
        return ids[:-1]  # the last speaker is predicted, and need not be read
    for line in upcoming.lines:
        ids += backbone.ids(f"{heading(line.speaker)}:")
        ids += backbone.ids(f" {' '.join(line.text.split())}")[:MOST_FORECAST_TOKENS]
    return ids + backbone.ids("\n")
