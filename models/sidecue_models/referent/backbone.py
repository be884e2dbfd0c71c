"""SmolVLM2, taken apart so that frames and history can be read before they are needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoTokenizer

from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.people.players import MOST_PLAYERS
from sidecue_models.referent import prompt
from sidecue_models.settings import ModelSettings

GROUP_ANSWER = MOST_PLAYERS  # answers 0 to 9 are the players


def fastest_dtype() -> torch.dtype:
    """bfloat16 is two to three times faster where the CPU has it, and far slower where not."""
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Backbone:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self._tokenizer = tokenizer
        answers = [*map(str, range(MOST_PLAYERS)), prompt.GROUP_TOKEN]
        rows = model.lm_head.weight[tokenizer.convert_tokens_to_ids(answers)]
        self._answer_rows = rows.detach().float()

    @classmethod
    def load(
        cls, settings: ModelSettings, adapted: bool = True, dtype: torch.dtype | None = None
    ) -> "Backbone":
        with (
            loading(f"the vision-language model {settings.backbone}", "SIDECUE_BACKBONE"),
            model_folder(settings.backbone, settings.cache) as folder,
        ):
            model = AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.float32)
            if model.config.model_type != "smolvlm":
                raise ValueError("it is not a SmolVLM2 model")
            tokenizer = AutoTokenizer.from_pretrained(folder)
        if adapted:
            from peft import PeftModel

            with (
                loading(f"the adapter {settings.adapter}", "SIDECUE_ADAPTER"),
                model_folder(settings.adapter, settings.cache) as adapter,
            ):
                model = PeftModel.from_pretrained(model, adapter).merge_and_unload()
        return cls(model.to(dtype or fastest_dtype()).eval().requires_grad_(False), tokenizer)

    @torch.no_grad()
    def encode(self, frame: Image.Image) -> torch.Tensor:
        """(token, hidden). The stock connector takes square pictures only, hence the shuffle."""
        parts = self.model.model
        pixels = torch.from_numpy(np.array(frame)).permute(2, 0, 1)[None] / 127.5 - 1
        patches = parts.vision_model(pixels.to(self.model.dtype)).last_hidden_state[0]
        scale, patch = parts.connector.scale_factor, parts.vision_model.patch_size
        rows, columns = frame.height // patch // scale, frame.width // patch // scale
        grouped = patches.reshape(rows, scale, columns, -1).transpose(1, 2).flatten(2).flatten(0, 1)
        tokens: torch.Tensor = parts.connector.modality_projection(grouped)
        return tokens

    def read(
        self, lines: Sequence[prompt.Line], cache: Any = None, opening: bool = True
    ) -> torch.Tensor:
        """The logits of each line's answer, (line, answer). `cache` holds and gains the past."""
        pieces = [self._embed(prompt.SYSTEM, markup=True)] if opening else []
        slots = []
        for line in lines:
            if line.frame is not None:
                pieces.append(self._embed(prompt.FRAME_OPEN, markup=True))
                pieces.append(line.frame.to(self.model.dtype))
                pieces.append(self._embed(prompt.FRAME_CLOSE, markup=True))
            pieces.append(self._embed(line.words, markup=False))
            slots.append(sum(map(len, pieces)) - 1)
        hidden: torch.Tensor = self.model.model.text_model(
            inputs_embeds=torch.cat(pieces)[None],
            past_key_values=cache,
            use_cache=cache is not None,
        ).last_hidden_state[0]
        with torch.autocast("cpu", enabled=False):
            return torch.nn.functional.linear(hidden[slots].float(), self._answer_rows)

    def _embed(self, text: str, markup: bool) -> torch.Tensor:
        # Speech that happens to spell a special token stays text. A space before it breaks it up.
        plain = text if markup else text.replace("<", "< ")
        ids = self._tokenizer.encode(plain, add_special_tokens=False)
        embedded: torch.Tensor = self.model.model.text_model.embed_tokens(torch.tensor(ids))
        return embedded


def among(logits: torch.Tensor, listeners: Sequence[int]) -> torch.Tensor:
    """Log probabilities of each listener and, last, of the group."""
    return logits[[*listeners, GROUP_ANSWER]].log_softmax(dim=0)
