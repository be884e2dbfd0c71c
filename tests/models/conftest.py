"""Tiny random models of the real architectures. All borrow SmolVLM2's tokenizer."""

from functools import cache

import pytest
import torch
import transformers as hf

from sidecue_models.files.hub import model_folder
from sidecue_models.settings import ModelSettings

TEXT = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "initializer_range": 0.2,
}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 1}


def smolvlm(text):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    vision |= {"num_attention_heads": 2, "patch_size": 16, "image_size": 512}
    return hf.SmolVLMConfig(text_config=text, vision_config=vision, scale_factor=4, pad_token_id=0)


def qwen(text):
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
    rope = {"rope_scaling": {"type": "mrope", "mrope_section": [2, 3, 3]}}
    return hf.Qwen2_5_VLConfig(
        text_config=text | rope, vision_config=vision | {"out_hidden_size": 32}
    )


def llama(text):
    vision = {"hidden_size": 16, "intermediate_size": 16, "attention_heads": 2, "image_size": 28}
    vision |= {"num_hidden_layers": 1, "num_global_layers": 1, "intermediate_layers_indices": [0]}
    more = {"cross_attention_layers": [1], "rope_scaling": {"rope_type": "default"}}
    return hf.MllamaConfig(vision | {"vision_output_dim": 32}, text | more)


def internvl(text):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    vision |= {"num_attention_heads": 2, "image_size": [56, 56], "patch_size": [14, 14]}
    return hf.InternVLConfig(vision, text | {"model_type": "qwen2"}, text["vocab_size"] - 1, 4)


def internvl_processor(tokenizer):
    marks = {"start_image_token": "<img>", "end_image_token": "</img>", "video_token": "<video>"}
    marks["context_image_token"] = "<IMG_CONTEXT>"
    template = (
        "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
        "{{ part.text or '<IMG_CONTEXT>\\n' }}{% endfor %}<end_of_utterance>\n{% endfor %}"
    )
    tokenizer = hf.AutoTokenizer.from_pretrained(tokenizer, extra_special_tokens=marks)
    pictures = hf.GotOcr2ImageProcessor(size={"height": 56, "width": 56}, max_patches=2)
    return hf.InternVLProcessor(pictures, tokenizer, hf.InternVLVideoProcessor(), 4, template)


PROCESSORS = {
    "qwen": lambda: hf.Qwen2VLImageProcessor(max_pixels=12 * 28 * 28),
    "llama": lambda: hf.MllamaImageProcessor(size={"height": 28, "width": 28}),
}


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Gives the folder of a family's model."""

    @cache
    def folder_of(family):
        settings, folder = ModelSettings(), tmp_path_factory.mktemp(family)
        with model_folder(settings.backbone, settings.cache) as real:
            tokenizer = hf.AutoTokenizer.from_pretrained(real)
        tokenizer.add_tokens(["<|vision_start|>", "<|vision_end|>", "<|image|>"])
        tokenizer.add_tokens(["<img>", "</img>", "<video>", "<IMG_CONTEXT>"])
        tokenizer.save_pretrained(folder)
        text = TEXT | HEADS | {"vocab_size": len(tokenizer), "pad_token_id": 0}
        torch.manual_seed(0)
        config = {"smolvlm": smolvlm, "qwen": qwen, "llama": llama, "internvl": internvl}[family](
            text
        )
        model = hf.AutoModelForImageTextToText.from_config(config)
        for name, weight in model.named_parameters():
            if name.endswith("_gate"):  # closed in a new Llama, which would then ignore frames
                torch.nn.init.ones_(weight)
        model.save_pretrained(folder)
        if family in PROCESSORS:
            PROCESSORS[family]().save_pretrained(folder)
        if family == "internvl":
            internvl_processor(folder).save_pretrained(folder)
        return str(folder)

    return folder_of
