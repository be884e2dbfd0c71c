"""What differs between the backbones: their markup, and how a frame enters the language model."""

from collections.abc import Sequence
from pathlib import Path
from threading import RLock
from typing import Any

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoProcessor, PreTrainedModel

from sidecue_models.referent import smolvlm
from sidecue_models.referent.backbone import Backbone, Tokens
from sidecue_models.referent.frames import FRAME_SIZE
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.sequence import Ids

NOT_INLINE = "it does not put a picture's tokens among the text's"


class SmolVLM(Backbone):
    OPENING, AROUND_FRAME = smolvlm.OPENING, smolvlm.AROUND_FRAME
    LANGUAGE_MODEL = "text_model"

    def _encode(self, frame: Image.Image) -> torch.Tensor:
        """The stock connector takes square pictures only, hence the shuffle."""
        parts = self.model.model
        vision, scale = parts.vision_model, parts.connector.scale_factor
        pixels = torch.from_numpy(smolvlm.pixels_of(frame)).to(self.model.device, self.model.dtype)
        grid = vision.embeddings.patch_embedding(pixels)
        side = vision.embeddings.num_patches_per_side
        places = smolvlm.patch_positions(grid.shape[2], grid.shape[3], side)
        positions = vision.embeddings.position_embedding(torch.from_numpy(places).to(grid.device))
        given = grid.flatten(2).transpose(1, 2) + positions
        encoded = vision.encoder(inputs_embeds=given, attention_mask=None).last_hidden_state
        patches = vision.post_layernorm(encoded)[0]
        rows, columns = grid.shape[2] // scale, grid.shape[3] // scale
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

    def _encode(self, frame: Image.Image) -> torch.Tensor:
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

    def _encode(self, frame: Image.Image) -> torch.Tensor:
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


class _Reached(Exception):
    """Stops a model's own forward pass where its language model would begin."""


class Generic(Backbone):
    """Any other model that puts a picture's tokens among the text's, as InternVL3 and LLaVA do.

    Its own chat template gives the markup, and its own forward pass turns a frame into tokens.
    """

    def __init__(self, model: Any, folder: Path) -> None:
        super().__init__(model, folder)
        self._processor = AutoProcessor.from_pretrained(folder, use_fast=False)
        self._device_lock = RLock()  # on a CPU too, since `_encode` hooks the language model
        self.OPENING = text = "{system}\n{instruction}"
        if self._processor.chat_template:
            chat = [{"role": "user", "content": [{"type": "text", "text": text}]}]
            markup = self._processor.apply_chat_template(chat).partition(text)[0]
            self.OPENING = markup.replace("{", "{{").replace("}", "}}") + text
        self.encode(Image.new("RGB", FRAME_SIZE))  # so that a model that cannot is refused at once

    def _language_model(self) -> Any:
        """The innermost whole model that holds the table of tokens."""
        table = self.model.get_input_embeddings()
        holders = [
            (name, part)
            for name, part in self.model.named_modules()
            if name and isinstance(part, PreTrainedModel) and table in part.modules()
        ]
        if not holders or self.model.config.is_encoder_decoder:
            raise ValueError(NOT_INLINE)
        self.LANGUAGE_MODEL, language = holders[-1]
        return language

    def _encode(self, frame: Image.Image) -> torch.Tensor:
        def stop(_: object, given: object, named: dict[str, Any]) -> None:
            raise _Reached(named.get("inputs_embeds"))

        mark = self._processor.image_token
        if self._processor.chat_template:  # some processors look for other marks than that one
            around = [{"type": "text", "text": "\0"}]
            chat = [{"role": "user", "content": [*around, {"type": "image"}, *around]}]
            mark = "".join(self._processor.apply_chat_template(chat).split("\0")[1:-1]) or mark
        given = self._processor(
            images=[frame], text=[mark], add_special_tokens=False, return_tensors="pt"
        )
        try:
            with self.language.register_forward_pre_hook(stop, with_kwargs=True):
                self.model(**given.to(self.model.device, self.model.dtype))
        except _Reached as reached:
            if isinstance(tokens := reached.args[0], torch.Tensor):
                return tokens
        raise ValueError(NOT_INLINE)

    def _inline(self, frame: torch.Tensor) -> Sequence[Ids | torch.Tensor]:
        return [frame]

    def _run(self, tokens: Tokens, lines: Sequence[Line], cache: Any) -> torch.Tensor:
        return self._hidden(tokens, cache, position_ids=tokens.positions[:1])


FAMILIES: dict[str, type[Backbone]] = {"smolvlm": SmolVLM, "qwen2_5_vl": Qwen, "mllama": Llama}
