"""CAM++ in the voice model's place, from the copy in the `senko` wheel, for measuring only."""

import runpy
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from tools.scenes import WORK
from tools.scenes.catalogue import entries
from tools.scenes.record import retaken, sound_of
from torchaudio.compliance import kaldi

from sidecue_models import trace
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.voices import Voice, measure_voice
from sidecue_models.people.voice_space import CosineSpace

WEIGHTS = "models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
TRAINING_SCENES, TURNS_OF_EACH = 3, 16


class CamPlusPlus:
    def __init__(self, senko: Path) -> None:
        network = runpy.run_path(str(senko / "camplusplus.py"))["CAMPPlus"](80, 192)
        network.load_state_dict(torch.load(senko / WEIGHTS, "cpu", weights_only=True))
        self._network = torch.inference_mode()(network.eval())
        kept = build_once(WORK / "campplus/match", lambda to: to.write_text(str(self._match())))
        self.match = float(kept.read_text())

    def voice(self, samples: Samples) -> Voice | None:
        return measure_voice(samples, self._embed)

    def reheard(self, path: Path, sound: Callable[[], Samples]) -> Path:
        """A trace with the same stretches and words, and with this model's embeddings."""

        def build(target: Path) -> None:
            with trace.writing(target, trace.Header(voices="CAM++")) as write:
                for record in retaken(trace.read_records(path), sound(), self):
                    write(record)

        return build_once(WORK / "campplus" / path.name, build)

    def _embed(self, samples: Samples) -> np.ndarray:
        bands = kaldi.fbank(torch.from_numpy(np.float32(samples))[None], num_mel_bins=80)
        return self._network((bands - bands.mean(dim=0))[None])[0].numpy()

    def _match(self) -> float:
        """Where its two kinds of error are equal, between long turns of the training readers."""
        pairs = []
        for entry in entries("voices")[1::2][:TRAINING_SCENES]:
            sound = sound_of(entry, scene := entry.scene())
            turns = [turn for turn in scene.turns if turn.end - turn.start > 1.5][:TURNS_OF_EACH]
            cuts = (sound[round(turn.start * RATE) : round(turn.end * RATE)] for turn in turns)
            prints = [CosineSpace(0).place(self.voice(cut)) for cut in cuts]
            for (one, a), (other, b) in combinations(zip(turns, prints, strict=True), 2):
                pairs.append((one.speaker == other.speaker, a, b))
        is_same = np.array([same for same, _, _ in pairs])

        def imbalance(match: float) -> float:
            is_taken = np.array([CosineSpace(match).log_odds(a, b) > 0 for _, a, b in pairs])
            return abs(is_taken[~is_same].mean() - (~is_taken[is_same]).mean())

        return min((step / 50 for step in range(5, 50)), key=imbalance)
