"""Moves SmolVLM's two stacks of layers to ONNX Runtime, behind the calls that PyTorch's answer."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, DynamicCache

from sidecue_models.files.cache import loading
from sidecue_models.files.exports import Exported, export
from sidecue_models.referent.backbone import Backbone


def speed_up(backbone: Backbone, cache: Path) -> None:
    """For SmolVLM in float32 on a CPU. It can then only answer."""
    model = backbone.model
    language, vision = backbone.language, model.model.vision_model
    language.config._attn_implementation, vision.config._attn_implementation = "grouped", "eager"
    with loading("the vision-language model for ONNX Runtime", "SIDECUE_BACKBONE"):
        patches = torch.zeros(1, 3, vision.config.hidden_size)
        seeing = export(_Vision(vision.encoder), [patches], cache, [[1]], int8=["MatMul"])
        past = _past(language.config, 2)
        tokens = torch.zeros(1, 3, language.config.hidden_size)
        example = tokens, torch.zeros(1, 1, 3, 5), torch.arange(3)[None], *past
        axes = [[1], [2, 3], [1], *[[2]] * len(past)]
        reading = export(_Language(language), example, cache, axes)
        del language.layers, vision.encoder  # first, so that the weights are never held twice
        for weights in model.parameters():  # or the rest keep their whole file mapped in memory
            weights.data = weights.data.clone()
        vision.encoder = _ExportedVision(Exported(seeing))
        backbone.language = _ExportedLanguage(Exported(reading), language)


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
