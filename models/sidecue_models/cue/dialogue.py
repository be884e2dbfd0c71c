"""The dialogue model: whom a turn's words are for, given what was said just before."""

from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path

import numpy as np

from sidecue_models.cue.passage import Line, Memory, Passage
from sidecue_models.cue.passage_tokens import Column, PassageEncoder
from sidecue_models.files.cache import loading
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.runtime import OnnxModel
from sidecue_models.settings import ModelSettings

ADDRESSEES = ("wearer", "other", "group", "nobody")


@dataclass(frozen=True)
class Gist:
    """In log odds."""

    for_wearer: float
    waits: float  # for a reply or an action


class DialogueModel:
    def __init__(self, settings: ModelSettings, weights: Path) -> None:
        name, cache = settings.text_encoder, settings.cache
        with (
            loading(f"the text encoder {name}", "SIDECUE_TEXT_ENCODER"),
            model_folder(name, cache) as folder,
        ):
            self._encode = PassageEncoder(folder)
            export = partial(_export, folder, weights)
            self._model = OnnxModel.exported(str(weights), cache, export, variant=name)

    def __call__(self, passage: Passage) -> Gist:
        if passage.lines != passage.memory.lines:
            self._read(passage.lines, passage.memory)
        wearer, *others, waits = passage.memory.outputs
        return Gist(wearer - float(np.logaddexp.reduce(others)), waits)

    def _read(self, lines: tuple[Line, ...], memory: Memory) -> None:
        """The lines with which the last passage also began are not read again."""
        tokens = self._encode(lines)
        same = sum(takewhile(bool, map(eq, lines[:-1], memory.lines)))
        known = np.zeros((0, *self._model.input_shapes[1][1:]), np.float32)
        if memory.states is not None:
            known = memory.states[: np.count_nonzero(tokens[:, Column.LINE] <= same)]
        outputs, states = self._model.run(tokens, known)
        memory.states = np.concatenate([known, states])
        memory.lines, memory.outputs = lines, outputs.tolist()


def _export(encoder: Path, weights: Path, folder: Path) -> Path:
    from sidecue_models.cue.dialogue_network import export_dialogue

    return export_dialogue(encoder, weights, folder)
