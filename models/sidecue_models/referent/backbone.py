"""A vision-language model, taken apart so that frames and history are read before they are needed.

Training and live use share `read`. Its main sequence holds the turns. Whatever else is asked or
forecast is a branch, which sees the turns up to its own and which nothing else can see.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import torch
from PIL import Image
from tokenizers.models import BPE
from transformers import AutoTokenizer

from sidecue_models.people.players import MOST_PLAYERS
from sidecue_models.referent import prompt
from sidecue_models.referent.prompt import Line

GROUP_ANSWER = MOST_PLAYERS  # answers 0 to 9 are the players
Ids = tuple[int, ...]


@dataclass(frozen=True)
class Branch:
    line: int
    ids: Ids
    instead: bool = False  # it takes the place of the line's words, and does not follow them


@dataclass(frozen=True)
class Reading:
    slots: torch.Tensor  # (line, hidden) at the answer slot of each line that was not cached
    branches: tuple[torch.Tensor, ...]  # (token, hidden)


@dataclass(frozen=True)
class Tokens:
    """What the language model is given."""

    embedded: torch.Tensor  # (token, hidden)
    positions: torch.Tensor  # (3, token): in the sequence, then also by a frame's rows and columns
    mask: torch.Tensor  # (1, 1, token, cached and new token), added to the attention scores
    lines: torch.Tensor  # the line that each token belongs to; -1 in the system prompt


class Backbone(ABC):
    OPENING: ClassVar[str]  # the chat markup around {system} and {instruction}
    AROUND_FRAME: ClassVar[tuple[str, str]]
    LANGUAGE_MODEL: ClassVar[str] = "language_model"
    KEEPS_CACHE: ClassVar[bool] = True

    def __init__(self, model: Any, folder: Path) -> None:
        self.model = model
        self.language = getattr(model.model, self.LANGUAGE_MODEL)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        # Sessions share this model, so only markup is cached, and never what anybody said.
        self._encoded = lru_cache(256)(self._encode_markup)
        if isinstance(merges := self.tokenizer.backend_tokenizer.model, BPE):
            merges._resize_cache(0)
        self.answer_ids: list[int] = self.tokenizer.convert_tokens_to_ids(
            [*map(str, range(MOST_PLAYERS)), prompt.GROUP_TOKEN]
        )
        self._answer_rows = model.lm_head.weight[self.answer_ids].detach().float()

    @abstractmethod
    def encode(self, frame: Image.Image) -> torch.Tensor:
        """(row, column, hidden)"""

    def ids(self, text: str) -> Ids:
        # Speech that happens to spell a special token stays text. A space breaks it up.
        return self._encode_markup(text.replace("<", "< "))

    def answers(self, hidden: torch.Tensor) -> torch.Tensor:
        """The logits of each player and, last, of the group."""
        with torch.autocast(hidden.device.type, enabled=False):
            return torch.nn.functional.linear(hidden.float(), self._answer_rows).cpu()

    def read(
        self, lines: Sequence[Line], branches: Sequence[Branch] = (), cache: Any = None
    ) -> Reading:
        """`cache` holds the start of `lines`, and gains the rest. Branches never stay in it."""
        cache = cache if self.KEEPS_CACHE else None
        done = cache.get_seq_length() if cache is not None else 0
        opening = self.OPENING.format(system=prompt.SYSTEM, instruction=prompt.INSTRUCTION)
        pieces: list[tuple[int, Ids | torch.Tensor]] = [(-1, self._encoded(opening))]
        for index, line in enumerate(lines):
            pieces += [(index, piece) for frame in line.frames for piece in self._inline(frame)]
            pieces.append((index, self.ids(line.words)))
        places = _positions([piece for _, piece in pieces])
        owners = torch.tensor([index for index, _ in pieces]).repeat_interleave(
            torch.tensor([place.shape[1] for place in places])
        )
        ends = [int((owners <= index).sum()) for index in range(len(lines))]
        main, positions = len(owners), torch.cat(places, dim=1)
        sizes = [len(branch.ids) for branch in branches]
        total = main + sum(sizes)
        sees = torch.ones(total, total, dtype=torch.bool).tril()
        for branch in branches:
            fork = ends[branch.line] - branch.instead * len(self.ids(lines[branch.line].words))
            at, steps = len(owners), torch.arange(1, len(branch.ids) + 1)
            sees[at : at + len(steps), fork:at] = False
            positions = torch.cat([positions, positions[:, fork - 1 : fork] + steps], dim=1)
            owners = torch.cat([owners, torch.full_like(steps, branch.line)])
        if total == done:
            return Reading(torch.empty(0), ())
        device, dtype = self._answer_rows.device, self.model.dtype
        embedded = [self._embed(p) for p in [*(p for _, p in pieces), *(b.ids for b in branches)]]
        mask = torch.where(sees[done:], 0, torch.finfo(dtype).min).to(device, dtype)[None, None]
        new = Tokens(
            torch.cat(embedded)[done:], positions[:, done:].to(device), mask, owners[done:]
        )
        hidden = self._run(new, lines, cache)
        if cache is not None:
            cache.crop(main)
        slots = hidden[[end - 1 - done for end in ends if end > done]]
        return Reading(slots, tuple(hidden[main - done :].split_with_sizes(sizes)))

    def _inline(self, frame: torch.Tensor) -> Sequence[Ids | torch.Tensor]:
        return self._encoded(self.AROUND_FRAME[0]), frame, self._encoded(self.AROUND_FRAME[1])

    @abstractmethod
    def _run(self, tokens: Tokens, lines: Sequence[Line], cache: Any) -> torch.Tensor:
        """(token, hidden)"""

    def _hidden(self, tokens: Tokens, cache: Any, **more: Any) -> torch.Tensor:
        hidden: torch.Tensor = self.language(
            inputs_embeds=tokens.embedded[None],
            attention_mask=tokens.mask,
            past_key_values=cache,
            use_cache=cache is not None,
            **more,
        ).last_hidden_state[0]
        return hidden

    def _embed(self, piece: Ids | torch.Tensor) -> torch.Tensor:
        device = self._answer_rows.device
        if isinstance(piece, torch.Tensor):
            return piece.flatten(0, 1).to(device, self.model.dtype)
        embedded: torch.Tensor = self.language.embed_tokens(torch.tensor(piece, device=device))
        return embedded

    def _encode_markup(self, text: str) -> Ids:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))


def _positions(pieces: Sequence[Ids | torch.Tensor]) -> list[torch.Tensor]:
    """A frame of several rows takes its places as Qwen's do. One row is like any other text."""
    places, at = [], 0
    for piece in pieces:
        rows, columns = piece.shape[:2] if isinstance(piece, torch.Tensor) else (1, len(piece))
        steps = torch.arange(rows * columns)
        axes = (steps,) * 3 if rows == 1 else (steps * 0, steps // columns, steps % columns)
        places.append(at + torch.stack(axes))
        at += max(rows, columns)
    return places


def among(logits: torch.Tensor, players: Sequence[int], group: bool = True) -> torch.Tensor:
    """Log probabilities of each player and, if asked, last of the group."""
    return logits[[*players, *[GROUP_ANSWER] * group]].log_softmax(dim=0)
