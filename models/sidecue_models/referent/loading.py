"""Puts a backbone and its adapter on the CPU, or on a GPU if one is asked for or needed."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForImageTextToText, BitsAndBytesConfig

from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.exporting import speed_up
from sidecue_models.referent.families import FAMILIES, Generic, SmolVLM
from sidecue_models.settings import ModelSettings

NEVER_QUANTISED = "lm_head vision_model vision_tower visual connector multi_modal_projector".split()
LARGE_BYTES = 3 * 2**30  # of weights; a larger model cannot keep up on a CPU


def best_device() -> torch.device:
    """The GPU, if there is one that this PyTorch has code for."""
    device = torch.accelerator.current_accelerator(check_available=True)
    if device is None or (device.type == "cuda" and not _has_kernels()):
        return torch.device("cpu")
    return device


def _has_kernels() -> bool:
    try:
        return bool(torch.ones(1, device="cuda").sum())
    except RuntimeError:  # a card that is too old, such as a GTX 10, is still listed
        return False


def device_for(folder: Path, settings: ModelSettings, is_training: bool = False) -> torch.device:
    """The CPU is the path that has been measured, so a small model answers there."""
    if settings.device:
        return torch.device(settings.device)
    is_large = sum(path.stat().st_size for path in folder.glob("*.safetensors")) > LARGE_BYTES
    return best_device() if is_large or is_training else torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 is two to three times faster where it is built in, and far slower elsewhere."""
    if device.type == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if has_it else torch.float32


def load_backbone(
    settings: ModelSettings,
    adapter: Path | None = None,
    dtype: torch.dtype | None = None,
    live: bool = False,
    is_training: bool = False,
) -> Backbone:
    """A `live` one need only answer, so on a CPU its layers run on ONNX Runtime."""
    with (
        loading(f"the vision-language model {settings.backbone}", "SIDECUE_BACKBONE"),
        model_folder(settings.backbone, settings.cache) as folder,
    ):
        device = device_for(folder, settings, is_training)
        family = FAMILIES.get(AutoConfig.from_pretrained(folder).model_type, Generic)
        # SmolVLM is exported from float32, so it is trained and evaluated in that too.
        is_served_exported = family is SmolVLM and not settings.four_bit
        is_exported = live and is_served_exported and device.type == "cpu"
        usual = torch.float32 if is_served_exported else fastest_dtype(device)
        dtype = usual if is_exported or dtype is None else dtype
        options: dict[str, Any] = {"dtype": dtype, "device_map": device}
        if settings.four_bit:
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_compute_dtype=dtype,
                llm_int8_skip_modules=NEVER_QUANTISED,
            )
        backbone = family(AutoModelForImageTextToText.from_pretrained(folder, **options), folder)
    if adapter:
        from peft import PeftModel

        with loading(f"the adapter {settings.adapter}", "SIDECUE_ADAPTER"):
            adapted = PeftModel.from_pretrained(backbone.model, adapter)
            if not settings.four_bit:  # merging would round the adapter away
                adapted.merge_and_unload()
    backbone.model.eval().requires_grad_(False)
    if is_exported:
        speed_up(backbone, settings.cache)
    return backbone
