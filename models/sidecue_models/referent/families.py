"""What differs between the backbones: their markup, and how a frame enters the language model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor

from sidecue_models.referent.backbone import Backbone, Ids, Tokens
from sidecue_models.referent.prompt import Line


class SmolVLM(Backbone):
    OPENING = "<|im_start|>System: {system}<end_of_utterance>\nUser: {instruction}"
    AROUND_FRAME = "<fake_token_around_image><global-img>", "<fake_token_around_image>"
    LANGUAGE_MODEL = "text_model"

    @torch.no_grad()
    def encode(self, frame: Image.Image) -> torch.Tensor:
        """The stock connector takes square pictures only, hence the shuffle."""
        parts = self.model.model
        pixels = torch.from_numpy(np.array(frame)).permute(2, 0, 1)[None] / 127.5 - 1
        pixels = pixels.to(self.model.device, self.model.dtype)
        patches = parts.vision_model(pixels).last_hidden_state[0]
        scale, patch = parts.connector.scale_factor, parts.vision_model.patch_size
        rows, columns = frame.height // patch // scale, frame.width // patch // scale
        grouped = patches.reshape(rows, scale, columns, -1).transpose(1, 2).flatten(2).flatten(0, 1)
        tokens: torch.Tensor = parts.connector.modality_projection(grouped)
        return tokens[None]

    def _run(self, tokens: Tokens, lines: Sequence[Line], cache: Any) -> torch.Tensor:
        return self._hidden(tokens, cache, position_ids=tokens.positions[:1])


class _Preprocessed(Backbone):
    def __init__(self, model: Any, folder: Path) -> None:
        super().__init__(model, folder)
        self._processor = AutoImageProcessor.from_pretrained(folder, use_fast=False)

    def _pixels(self, frame: Image.Image) -> Any:
        return self._processor(frame, return_tensors="pt")


class Qwen(_Preprocessed):
    OPENING = "<|im_start|>system\n{system}<|im_end|>\n<|im_start|>user\n{instruction}"
    AROUND_FRAME = "<|vision_start|>", "<|vision_end|>"

    @torch.no_grad()
    def encode(self, frame: Image.Image) -> torch.Tensor:
        given = self._pixels(frame).to(self.model.device)
        [tokens] = self.model.model.get_image_features(given.pixel_values, given.image_grid_thw)
        rows = int(given.image_grid_thw[0, 1]) // self._processor.merge_size
        grid: torch.Tensor = tokens.unflatten(0, (rows, -1))
        return grid

    def _run(self, tokens: Tokens, lines: Sequence[Line], cache: Any) -> torch.Tensor:
        return self._hidden(tokens, cache, position_ids=tokens.positions[:, None])


class Llama(_Preprocessed):
    """Its frames stay outside the sequence. Each token attends to those of the latest line."""

    OPENING = (
        "<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\n{system}<|eot_id|>"
        "<|start_header_id|>user<|end_header_id|>\n\n{instruction}"
    )
    KEEPS_CACHE = False  # the stock cache holds one set of frames for good

    @torch.no_grad()
    def encode(self, frame: Image.Image) -> torch.Tensor:
        given, parts = self._pixels(frame), self.model.model
        [[tiles]] = given.pop("num_tiles")
        states = parts.vision_model(**given.to(self.model.device)).last_hidden_state
        tokens: torch.Tensor = parts.multi_modal_projector(states)[0, 0, :tiles]
        return tokens

    def _inline(self, frame: torch.Tensor) -> Sequence[Ids | torch.Tensor]:
        return [self._encoded("<|image|>")]

    def _run(self, tokens: Tokens, lines: Sequence[Line], cache: Any) -> torch.Tensor:
        # The stock mask lets text before the first frame attend to every frame, which would leak
        # the future into a pack. Here it attends to one state of zeros, which adds nothing.
        states, owners, latest = [torch.zeros_like(tokens.embedded[:1])], [-1], [-1]
        for index, line in enumerate(lines):
            states += map(self._embed, line.frames)
            owners += [index] * sum(frame.shape[0] * frame.shape[1] for frame in line.frames)
            latest.append(index if line.frames else latest[-1])
        shown = torch.tensor(latest)[tokens.lines + 1, None]
        barred = (shown != torch.tensor(owners)) * torch.finfo(tokens.mask.dtype).min
        return self._hidden(
            tokens,
            None,
            position_ids=tokens.positions[:1],
            cross_attention_states=torch.cat(states)[None],
            cross_attention_mask=barred.to(tokens.mask)[None, None],
            full_text_row_masked_out_mask=(shown >= 0).to(tokens.mask)[None, None],
        )


FAMILIES: dict[str, type[Backbone]] = {"smolvlm": SmolVLM, "qwen2_5_vl": Qwen, "mllama": Llama}
