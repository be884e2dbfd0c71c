"""The same decision on the same models, made the ordinary way. It is a yardstick for speed."""

import warnings
from collections.abc import Sequence
from typing import Any

from PIL import Image

from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.audio_buffer import Samples
from sidecue_models.hearing.whisper_engines import offline_path
from sidecue_models.hearing.words import converted
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import INSTRUCTION, SYSTEM
from sidecue_models.settings import ModelSettings

TURNS, FRAMES = 10, 6
ANSWER_TOKENS = 3  # "Player2"


class Plain:
    def __init__(self, settings: ModelSettings) -> None:
        from transformers import AutoProcessor  # here, so that `bench` does not count its memory

        with warnings.catch_warnings(action="ignore"):
            from whisperx.asr import load_model

            folder = offline_path(converted(settings))
            self._whisper = load_model(folder, "cpu", compute_type="int8", language="en", threads=1)
        with model_folder(settings.backbone, settings.cache) as files:
            self._processor = AutoProcessor.from_pretrained(files, do_image_splitting=False)
        backbone: Any = Referent.load(settings).backbone
        self._model = backbone.model

    def decide(self, speech: Samples, past: Sequence[str], frames: Sequence[Image.Image]) -> str:
        said = " ".join(part["text"] for part in self._whisper.transcribe(speech)["segments"])
        text = "\n".join([SYSTEM, *past[-TURNS + 1 :], said, INSTRUCTION])
        content: list[dict[str, object]] = [{"type": "image", "image": f} for f in frames[-FRAMES:]]
        given = self._processor.apply_chat_template(
            [{"role": "user", "content": [*content, {"type": "text", "text": text}]}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device, self._model.dtype)
        [tokens] = self._model.generate(**given, max_new_tokens=ANSWER_TOKENS, do_sample=False)
        return str(self._processor.decode(tokens[given.input_ids.shape[1] :]))
