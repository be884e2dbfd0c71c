"""A backbone that PyTorch runs: for training, for evaluation, and for the large models."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

import torch
from PIL import Image
from transformers import AutoTokenizer, DynamicCache

from sidecue_models.referent.prompt import Line
from sidecue_models.referent.sequence import (
    ANSWERS,
    GROUP_ANSWER,
    TRAITS_NO,
    TRAITS_YES,
    BaseBackbone,
    Branch,
    Ids,
    Reading,
    keep_no_words,
)


@dataclass(frozen=True)
class Tokens:
    """What the language model is given."""

    embedded: torch.Tensor  # (token, hidden)
    positions: torch.Tensor  # (3, token): in the sequence, then also by a frame's rows and columns
    mask: torch.Tensor  # (1, 1, token, cached and new token), added to the attention scores
    lines: torch.Tensor  # the line that each token belongs to; -1 in the system prompt


class Backbone(BaseBackbone):
    LANGUAGE_MODEL = "language_model"  # its name among the model's parts

    def __init__(self, model: Any, folder: Path) -> None:
        super().__init__()
        self.model = model
        self.language = self._language_model()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        keep_no_words(self.tokenizer.backend_tokenizer)
        self.answer_ids = self.tokenizer.convert_tokens_to_ids(ANSWERS)
        if len(set(self.answer_ids) - {None, self.tokenizer.unk_token_id}) < len(ANSWERS):
            raise ValueError("its tokenizer does not have a token for each digit")
        self._head, self._embeddings = model.get_output_embeddings(), model.get_input_embeddings()
        self._answer_rows = self._head.weight[self.answer_ids].detach().float()
        yes, no = map(self.tokenizer.convert_tokens_to_ids, (TRAITS_YES, TRAITS_NO))
        self._trait_rows = (self._head.weight[yes].float() - self._head.weight[no]).detach()
        # Apple's GPU aborts the process if two threads use it at once. A CPU's cores are shared.
        self._device_lock: AbstractContextManager[Any] = (
            nullcontext() if model.device.type == "cpu" else RLock()
        )

    def encode(self, frame: Image.Image) -> torch.Tensor:
        with self._device_lock, torch.no_grad():
            return self._encode(frame)

    def answers(self, hidden: torch.Tensor) -> torch.Tensor:
        return self._logits(hidden, self._answer_rows)

    def traits(self, hidden: torch.Tensor) -> torch.Tensor:
        return self._logits(hidden, self._trait_rows)

    def likeliest_token(self, hidden: torch.Tensor) -> int:
        with self._device_lock:
            return int(self._head(hidden).argmax())

    def new_cache(self) -> Any:
        return DynamicCache()

    def read(
        self, lines: Sequence[Line], branches: Sequence[Branch] = (), cache: Any = None
    ) -> Reading:
        cache = cache if self.KEEPS_CACHE else None
        layout = self._layout(lines, branches, cache.get_seq_length() if cache is not None else 0)
        if not layout.pieces:
            return Reading(torch.empty(0), ())
        device, dtype = self._answer_rows.device, self.model.dtype
        mask = torch.where(torch.from_numpy(layout.sees), 0, torch.finfo(dtype).min)
        with self._device_lock:
            new = Tokens(
                torch.cat([self._embed(piece) for piece in layout.pieces])[-len(mask) :],
                torch.from_numpy(layout.positions).to(device),
                mask.to(device, dtype)[None, None],
                torch.from_numpy(layout.lines),
            )
            hidden = self._run(new, lines, cache)
            if cache is not None:
                cache.crop(layout.kept)
            return layout.reading(hidden)

    def _logits(self, hidden: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        with self._device_lock, torch.autocast(hidden.device.type, enabled=False):
            return torch.nn.functional.linear(hidden.float(), rows).cpu()

    def _language_model(self) -> Any:
        return getattr(self.model.model, self.LANGUAGE_MODEL)

    def _encode(self, frame: Image.Image) -> torch.Tensor:
        """Each family has this, or an `encode` of its own."""
        raise NotImplementedError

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
        embedded: torch.Tensor = self._embeddings(torch.tensor(piece, device=device))
        return embedded

    def _encode_markup(self, text: str) -> Ids:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))


def among(logits: torch.Tensor, players: Sequence[int], group: bool = True) -> torch.Tensor:
    """Log probabilities of each player and, if asked, last of the group."""
    return logits[[*players, *[GROUP_ANSWER] * group]].log_softmax(dim=0)
