"""Exports SmolVLM and its adapter to ONNX. Run as a program, it writes an `ExportedBackbone`."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface, DynamicCache

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import loading
from sidecue_models.files.exports import Exported, export
from sidecue_models.files.quantising import quantise_rotated
from sidecue_models.files.sessions import optimise
from sidecue_models.referent.backbone import Backbone
from sidecue_models.settings import ModelSettings


def write_exported(backbone: Backbone, folder: Path) -> None:
    """For SmolVLM in float32 on a CPU."""
    model, language = backbone.model, backbone.language
    vision, config = model.model.vision_model, language.config
    vision.config._attn_implementation = "eager"
    folder.mkdir()
    with TemporaryDirectory(dir=folder) as scratch:
        side = model.model.connector.scale_factor
        pixels = torch.zeros(1, 3, side * vision.patch_size, 2 * side * vision.patch_size)
        example, varying = (pixels, torch.arange(2 * side**2)), [[2, 3], [0]]
        # Opset 20 has GELU as one operator.
        seeing = export(
            _Frame(model.model), example, Path(scratch), varying, ["MatMul"], quietly=True, opset=20
        )
        optimise(seeing)
        seeing.rename(folder / "vision.onnx")
        quantise_rotated(reading := _export_language(language, Path(scratch), quietly=True))
        optimise(reading)
        reading.rename(folder / "language.onnx")
    np.save(folder / "embeddings.npy", language.embed_tokens.weight.numpy())
    np.save(folder / "head.npy", model.lm_head.weight.numpy())
    backbone.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {
        "patch": vision.patch_size,
        "side": vision.embeddings.num_patches_per_side,
        "layers": config.num_hidden_layers,
        "heads": config.num_key_value_heads,
        "width": config.head_dim,
    }
    (folder / "sizes.json").write_text(json.dumps(sizes), encoding="utf-8")


def speed_up(backbone: Backbone, cache: Path) -> None:
    """Move the two stacks of layers to ONNX Runtime, in place. It can then only answer."""
    model = backbone.model
    language, vision = backbone.language, model.model.vision_model
    vision.config._attn_implementation = "eager"
    with loading("the vision-language model for ONNX Runtime", "SIDECUE_BACKBONE"):
        patches = torch.zeros(1, 3, vision.config.hidden_size)
        seeing = export(_Vision(vision.encoder), [patches], cache, [[1]], int8=["MatMul"])
        reading = _export_language(language, cache)
        del language.layers, vision.encoder  # first, so that the weights are never held twice
        for weights in model.parameters():  # or the rest keep their whole file mapped in memory
            weights.data = weights.data.clone()
        vision.encoder = _ExportedVision(Exported(seeing))
        backbone.language = _ExportedLanguage(Exported(reading), language)


def _export_language(language: Any, cache: Path, quietly: bool = False) -> Path:
    language.config._attn_implementation = "grouped"
    past, tokens = _past(language.config, 2), torch.zeros(1, 3, language.config.hidden_size)
    example = tokens, torch.zeros(1, 1, 3, 5), torch.arange(3)[None], *past
    axes = [[1], [2, 3], [1], *[[2]] * len(past)]
    return export(_Language(language), example, cache, axes, quietly=quietly)


class _Frame(nn.Module):
    """From pixels to tokens. The connector's shuffle and projection are one convolution."""

    def __init__(self, parts: Any) -> None:
        super().__init__()
        self.vision, self._scale = parts.vision_model, parts.connector.scale_factor
        weights = parts.connector.modality_projection.proj.weight
        kernel = weights.unflatten(1, (self._scale, self._scale, -1)).permute(0, 3, 1, 2)
        self.kernel = nn.Parameter(kernel.contiguous(), requires_grad=False)

    def forward(self, pixels: Tensor, positions: Tensor) -> Tensor:
        embeddings = self.vision.embeddings
        grid = embeddings.patch_embedding(pixels)
        patches = grid.flatten(2).transpose(1, 2) + embeddings.position_embedding(positions)
        patches = self.vision.post_layernorm(self.vision.encoder(patches).last_hidden_state)
        grid = patches.transpose(1, 2).reshape_as(grid)
        return torch.conv2d(grid, self.kernel, stride=self._scale).flatten(2).transpose(1, 2)


class _Vision(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, patches: Tensor) -> Any:
        return self.encoder(patches).last_hidden_state


class _ExportedVision(nn.Module):
    def __init__(self, run: Exported) -> None:
        super().__init__()
        self._run = run

    def forward(self, inputs_embeds: Tensor, attention_mask: None) -> SimpleNamespace:
        return SimpleNamespace(last_hidden_state=self._run(inputs_embeds)[0])


class _Language(nn.Module):
    """The cache goes in and comes out as each layer's keys, and then its values."""

    def __init__(self, language: Any) -> None:
        super().__init__()
        self.layers, self.norm, self.rotary = language.layers, language.norm, language.rotary_emb

    def forward(self, hidden: Tensor, mask: Tensor, positions: Tensor, *past: Tensor) -> Any:
        cache = DynamicCache(zip(past[::2], past[1::2], strict=True))
        turned = self.rotary(hidden, positions)
        for layer in self.layers:
            hidden = layer(hidden, mask, past_key_values=cache, position_embeddings=turned)
        return self.norm(hidden), *_flat(cache)


class _ExportedLanguage:
    def __init__(self, run: Exported, language: Any) -> None:
        self._run, self._no_past = run, _past(language.config, 0)
        self.embed_tokens = language.embed_tokens

    def __call__(
        self,
        inputs_embeds: Tensor,
        attention_mask: Tensor,
        position_ids: Tensor,
        past_key_values: Any,
        use_cache: bool,
    ) -> SimpleNamespace:
        past = (use_cache and _flat(past_key_values)) or self._no_past
        hidden, *present = self._run(inputs_embeds, attention_mask, position_ids, *past)
        for i, (keys, values) in enumerate(zip(present[::2], present[1::2], strict=True)):
            if past is not self._no_past:
                past_key_values.layers[i].keys, past_key_values.layers[i].values = keys, values
            elif use_cache:
                past_key_values.update(keys, values, i)
        return SimpleNamespace(last_hidden_state=hidden)


def _flat(cache: Any) -> list[Tensor]:
    return [part for layer in cache.layers for part in (layer.keys, layer.values)]


def _past(config: Any, tokens: int) -> list[Tensor]:
    shape = 1, config.num_key_value_heads, tokens, config.head_dim
    return [torch.zeros(shape) for _ in range(2 * config.num_hidden_layers)]


def _grouped_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Heads that share keys are stacked, where the stock code copies the whole cache for each."""
    heads, shared = module.config.num_attention_heads, module.config.num_key_value_heads
    width = module.head_dim
    stacked = (query * scaling).reshape(1, shared, -1, width)
    scores = stacked @ key.transpose(2, 3) + mask.repeat(1, 1, heads // shared, 1)
    return (scores.softmax(dim=-1) @ value).reshape(1, heads, -1, width).transpose(1, 2), None


AttentionInterface.register("grouped", _grouped_attention)


def _main(folder: str, settings: str, adapter: str = "") -> None:
    """A fault that the user can mend goes to standard output, for the caller to raise."""
    from sidecue_models.referent.loading import load_backbone

    given = ModelSettings(**json.loads(settings), device="cpu", four_bit=False)
    try:
        backbone = load_backbone(given, Path(adapter) if adapter else None, torch.float32)
        with loading("the vision-language model for ONNX Runtime", "SIDECUE_BACKBONE"):
            write_exported(backbone, Path(folder))
    except ModelError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
