"""Exports a Whisper checkpoint of transformers' to the files that `ExportedWhisper` runs.

Whisper was trained on windows of 30 s, and pays for all of one. Given a shorter window, it makes
more errors and leaves out punctuation. But what it makes of the silence that fills a window hardly
depends on the speech. So that is worked out once, here, and each layer attends to a summary of it.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from torch import Tensor, nn
from transformers import WhisperForConditionalGeneration

from sidecue_models.files.cache import announce
from sidecue_models.files.exports import export
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.whisper import log_mel

SILENT_FROM = 200  # of the window's 1,500 positions; most speech has ended by then
SILENT_KEYS, CLUSTERING_ROUNDS = 48, 10


def write_exported(source: Path, folder: Path) -> None:
    announce("Preparing the speech model for this processor")
    whole: Any = WhisperForConditionalGeneration.from_pretrained(source, dtype=torch.float32)
    config, tables = whole.requires_grad_(False).config, whole.model.decoder
    layers, heads = config.decoder_layers, config.decoder_attention_heads
    later_heads = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    aligning = getattr(whole.generation_config, "alignment_heads", later_heads)
    frames = 2 * config.max_source_positions
    mel = torch.from_numpy(log_mel(FeatureExtractor(config.num_mel_bins), _hum(), frames))[None]
    silences = _silences(whole.model, mel)
    encoder, decoder = _Encoder(whole.model, silences), _Decoder(whole, silences, aligning)
    past = torch.zeros(2 * layers, heads, 2, config.d_model // heads)
    example = [torch.zeros(3, config.d_model), torch.zeros(3, 5), past, *encoder(mel[..., :20])]
    folder.mkdir()
    with TemporaryDirectory(dir=folder) as scratch:
        for name, module, inputs, varying in (
            ("encoder", encoder, [mel[..., :20]], [[2]]),
            ("decoder", decoder, example, [[0], [0, 1], [2], *[[2], [1]] * layers]),
        ):
            path = export(module, inputs, Path(scratch), varying, ["MatMul"], True, opset=20)
            path.rename(folder / f"{name}.onnx")
    np.save(folder / "tokens.npy", tables.embed_tokens.weight.half().numpy())
    np.save(folder / "positions.npy", tables.embed_positions.weight.numpy())
    for name in ("tokenizer.json", "config.json"):
        shutil.copy(source / name, folder)


def _hum() -> Any:
    """Six syllables of a falling tone. The silence after them is much like that after speech."""
    time = np.arange(1.5 * RATE) / RATE
    tone = sum(np.sin(2 * np.pi * k * (130 * time - 8 * time**2)) / k for k in range(1, 25))
    return (tone * np.sin(4 * np.pi * time) ** 2).astype(np.float32)


class _Silence(nn.Module):
    """One layer's keys and values for the silence, clustered by k-means. Each cluster draws the
    attention of as many positions as it holds."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        super().__init__()
        keys, values = keys.mT[:, SILENT_FROM:], values[:, SILENT_FROM:]
        centres = keys[:, torch.linspace(0, keys.shape[1] - 1, SILENT_KEYS).long()]
        for _ in range(CLUSTERING_ROUNDS):
            members = torch.eye(SILENT_KEYS)[torch.cdist(keys, centres).argmin(dim=-1)].mT
            sizes = members.sum(dim=-1, keepdim=True).clamp(min=1e-9)
            centres = members @ keys / sizes
        self.keys, self.values, self.bias = (
            nn.Parameter(each.contiguous(), requires_grad=False)
            for each in (centres.mT, members @ values / sizes, sizes.log().mT)
        )

    def before(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        return torch.cat([self.keys, keys], 2), torch.cat([self.values, values], 1)

    def mask(self, keys: Tensor) -> Tensor:
        """For keys that begin with the silence's."""
        return torch.cat([self.bias, torch.zeros_like(keys[:, :1, SILENT_KEYS:])], 2)


def _silences(model: Any, mel: Tensor) -> list[_Silence]:
    """For each layer of the encoder, and then of the decoder."""
    *entering, last = model.encoder(mel, output_hidden_states=True).hidden_states
    attended = [
        (layer.self_attn, layer.self_attn_layer_norm(states))
        for layer, states in zip(model.encoder.layers, entering, strict=True)
    ]
    attended += [(layer.encoder_attn, last) for layer in model.decoder.layers]
    return [_Silence(*_keys_and_values(attention, states[0])) for attention, states in attended]


def _by_row(linear: nn.Linear, states: Tensor) -> Tensor:
    """ONNX Runtime gives a whole tensor one eight-bit scale. A few rows here are many times the
    others, and would leave those no precision."""
    scale = states.abs().amax(dim=-1, keepdim=True) + 1e-6
    product = (states / scale) @ linear.weight.T * scale
    return product if linear.bias is None else product + linear.bias


def _by_head(states: Tensor, attention: Any) -> Tensor:  # (head, position, width)
    return states.reshape(-1, attention.num_heads, attention.head_dim).transpose(0, 1)


def _attend(
    attention: Any, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor
) -> tuple[Tensor, Tensor]:
    """What is added to the states, and the scores. The keys are (head, width, position)."""
    scores = _by_head(attention.q_proj(states) * attention.scaling, attention) @ keys
    weights = (scores + mask).softmax(dim=-1)
    joined = (weights @ values).transpose(0, 1).reshape(-1, attention.embed_dim)
    return attention.out_proj(joined), scores


def _keys_and_values(attention: Any, states: Tensor) -> tuple[Tensor, Tensor]:
    keys, values = (_by_head(f(states), attention) for f in (attention.k_proj, attention.v_proj))
    return keys.transpose(1, 2), values


def _feed_forward(layer: Any, states: Tensor) -> Tensor:
    wide = nn.functional.gelu(layer.fc1(layer.final_layer_norm(states)))
    return states + _by_row(layer.fc2, wide)


class _Encoder(nn.Module):
    """From a mel spectrogram of any length to each decoder layer's keys and values."""

    def __init__(self, model: Any, silences: list[_Silence]) -> None:
        super().__init__()
        self.encoder, self.silences = model.encoder, nn.ModuleList(silences)
        self.crossings = nn.ModuleList(layer.encoder_attn for layer in model.decoder.layers)

    def forward(self, mel: Tensor) -> list[Tensor]:
        encoder, gelu = self.encoder, nn.functional.gelu
        silences: Any = iter(self.silences)
        states = gelu(encoder.conv2(gelu(encoder.conv1(mel))))[0].T[:-1]  # the last meets the edge
        states = states + encoder.embed_positions.weight[: states.shape[0]]
        for layer, silence in zip(encoder.layers, silences, strict=False):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(states)
            keys, values = silence.before(*_keys_and_values(attention, normed))
            added, _ = _attend(attention, normed, keys, values, silence.mask(keys))
            states = _feed_forward(layer, states + added)
        states = encoder.layer_norm(states)
        return [
            part
            for attention, silence in zip(self.crossings, silences, strict=True)
            for part in silence.before(*_keys_and_values(attention, states))
        ]


class _Decoder(nn.Module):
    """Reads any number of embedded tokens. It gives their logits, the aligning heads' scores for
    the sound, and the cache with those tokens added."""

    def __init__(self, whole: Any, silences: list[_Silence], aligning: list[list[int]]) -> None:
        super().__init__()
        self.decoder, self.head, self._aligning = whole.model.decoder, whole.proj_out, aligning
        self.silences: Any = nn.ModuleList(silences[-len(self.decoder.layers) :])

    def forward(self, states: Tensor, mask: Tensor, past: Tensor, *heard: Tensor) -> Any:
        present, scores = [], []
        for i, (layer, silence) in enumerate(zip(self.decoder.layers, self.silences, strict=True)):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(states)
            for before, part in ((2 * i, attention.k_proj), (2 * i + 1, attention.v_proj)):
                present.append(torch.cat([past[before], _by_head(part(normed), attention)], 1))
            added, _ = _attend(attention, normed, present[-2].transpose(1, 2), present[-1], mask)
            normed, keys = layer.encoder_attn_layer_norm(states := states + added), heard[2 * i]
            added, score = _attend(
                layer.encoder_attn, normed, keys, heard[2 * i + 1], silence.mask(keys)
            )
            states = _feed_forward(layer, states + added)
            scores.append(score[:, :, SILENT_KEYS:])
        aligning = torch.stack([scores[layer][head] for layer, head in self._aligning])
        return self.head(self.decoder.layer_norm(states)), aligning, torch.stack(present)
