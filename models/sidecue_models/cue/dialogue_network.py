"""The dialogue model in PyTorch, which is needed only to train it and to export it once.

A line reads itself and the lines before it, and never a later one. So one reading serves all of a
conversation's turns. Each attention head has biases for whose an earlier line is and how far back.
"""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoModel

from sidecue_models.cue.dialogue import ADDRESSEES
from sidecue_models.cue.passage_tokens import OPENINGS, Column, Mark
from sidecue_models.files.exports import export
from sidecue_models.files.quantising import quantise_rotated
from sidecue_models.files.sessions import optimise
from sidecue_models.people.players import WEARER

RANK = 16
OUTPUTS = len(ADDRESSEES) + 1  # the last is whether the turn waits
FIRST_POSITION = 2  # RoBERTa keeps the lower ones for padding
# An earlier line is the wearer's, the reader's own speaker's or another's. It may also be further
# back than each of these many lines.
WHOSE, FURTHER_THAN = 3, (1, 2, 4, 8, 16)
BIAS_SCALE = 20  # the biases have much further to move than the other weights
HIDDEN = -1e4


class Dialogue(torch.nn.Module):
    """A frozen text encoder, with low-rank adapters and a few small layers of our own."""

    def __init__(self, encoder: Path) -> None:
        super().__init__()
        adapters = LoraConfig(
            r=RANK, lora_alpha=2 * RANK, target_modules=r"encoder\..*\.(query|key|value|dense)"
        )
        base = AutoModel.from_pretrained(encoder, add_pooling_layer=False, hidden_dropout_prob=0.0)
        self.encoder, config = inject_adapter_in_model(adapters, base), base.config
        width, self._heads = config.hidden_size, config.num_attention_heads
        self.openings, self.marks = (
            torch.nn.Embedding(count, width, _weight=torch.zeros(count, width))
            for count in (OPENINGS, len(Mark))
        )
        shape = config.num_hidden_layers, self._heads, WHOSE + len(FURTHER_THAN)
        self.biases = torch.nn.Parameter(torch.zeros(shape))
        self.head = torch.nn.Linear(width, OUTPUTS)

    def forward(self, tokens: Tensor, known: Tensor | None = None) -> tuple[Tensor, list[Tensor]]:
        """`tokens` is (passage, token, column). `known` has the keys and values of its first lines,
        as (passage, token, part, width). Gives the (passage, token, output) of the other tokens,
        each of which has its line's, and their own keys and values part by part."""
        new = tokens if known is None else tokens[:, known.shape[1] :]
        states, relations, parts = self._embed(new), _relations(new, tokens), []
        biases = torch.nn.functional.pad(BIAS_SCALE * self.biases, (0, 1), value=HIDDEN)
        for number, layer in enumerate(self.encoder.encoder.layer):
            attention = layer.attention.self
            parts += (read := [attention.key(states), attention.value(states)])
            if known is not None:
                read = [torch.cat([known[:, :, 2 * number + n], read[n]], 1) for n in range(2)]
            bias = biases[number].expand(tokens.shape[0], -1, -1) @ relations
            states = layer.attention.output(self._attend(attention, states, *read, bias), states)
            states = layer.output(layer.intermediate(states), states)
        lines = new[..., Column.LINE.value]
        is_same = (lines[:, :, None] == lines[:, None]).float()
        return is_same / is_same.sum(2, keepdim=True) @ self.head(states), parts

    def _embed(self, tokens: Tensor) -> Any:
        column = tokens.unbind(-1)
        added = self.openings(column[Column.OPENING]) + self.marks(column[Column.MARK])
        return self.encoder.embeddings(
            inputs_embeds=self.encoder.get_input_embeddings()(column[Column.ID]) + added,
            position_ids=column[Column.POSITION] + FIRST_POSITION,
            token_type_ids=torch.zeros_like(column[Column.ID]),
        )

    def _attend(
        self, attention: Any, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor
    ) -> Tensor:
        size = attention.attention_head_size
        queries, keys, values = (
            each.reshape(each.shape[0], -1, self._heads, size).transpose(1, 2)
            for each in (attention.query(states) * size**-0.5, keys, values)
        )
        scores = queries @ keys.transpose(2, 3)
        weights = (scores + bias.reshape(scores.shape)).softmax(-1)
        return (weights @ values).transpose(1, 2).flatten(2)

    @property
    def own(self) -> dict[str, torch.nn.Parameter]:
        """What is trained, and so what is saved."""
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def save(self, path: Path) -> None:
        save_file({name: each.detach().half() for name, each in self.own.items()}, path)

    def restore(self, path: Path) -> None:
        saved = load_file(path)
        for name, each in self.own.items():
            each.data.copy_(saved[name])


def _relations(readers: Tensor, tokens: Tensor) -> Tensor:
    """(passage, relation, pair of a reader and a token). The last is that it must not be read."""
    reader, read = readers[:, :, None].unbind(-1), tokens[:, None].unbind(-1)
    is_earlier = (reader[Column.LINE] > read[Column.LINE]) & (read[Column.LINE] > 0)
    is_wearers = read[Column.SPEAKER] == WEARER
    is_own = (read[Column.SPEAKER] == reader[Column.SPEAKER]) & ~is_wearers
    back = reader[Column.ENDED_BEFORE] - read[Column.ENDED_BEFORE]
    kinds = [is_wearers, is_own, ~is_wearers & ~is_own, *(back > lines for lines in FURTHER_THAN)]
    is_later = reader[Column.LINE] < read[Column.LINE]
    is_hidden = is_later | (is_earlier & (read[Column.IS_UNDER_WAY] > 0))
    relations = torch.stack([*(kind & is_earlier for kind in kinds), is_hidden], 1).flatten(2)
    return relations.to(torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32)


class _Dialogue(torch.nn.Module):
    """One passage. Gives its last line's outputs, and the new tokens' keys and values."""

    def __init__(self, network: Dialogue) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
        outputs, parts = self.network(tokens[None], known[None])
        return outputs[0, -1], torch.stack(parts, 2)[0]


def export_dialogue(encoder: Path, weights: Path, folder: Path) -> Path:
    network = Dialogue(encoder).eval()
    network.restore(weights)
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()
    known = torch.zeros(3, 2 * len(network.biases), network.head.in_features)
    example = torch.ones(8, len(Column), dtype=torch.int64), known
    path = export(_Dialogue(network).eval(), example, folder, [[0], [0]], int8=["Gather"], opset=20)
    quantise_rotated(path)
    optimise(path)
    return path
