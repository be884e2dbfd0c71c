"""Gathers all that training needs into one small file, so that it can run on another machine.

    python -m tools.mixtures.material

Piper's voices and the held-out ones are left out, so every cue scene's voices are new to it.
"""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
import reenact
import soundfile
from tools.mixtures import MATERIAL
from tools.scenes import DATA
from tools.scenes.catalogue import HELD_OUT_MEETINGS
from tools.scenes.conversations import seeded
from tools.scenes.real_voices import readers
from tools.scenes.room import TRAINING_NOISES, recorded
from tools.scenes.speech import KOKORO_TRAINING, Speaker

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.segmentation import pretrained_weights

SPOKEN_SECONDS = 70  # by each synthetic voice


def meetings() -> Iterator[list[reenact.Turn]]:
    names = {path.name.split(".")[0] for path in (DATA / "ami/dialogueActs").iterdir()}
    for name in sorted(names - {*HELD_OUT_MEETINGS}):
        yield reenact.read_turns(DATA / "ami", name, dict(zip("ABCD", "0123", strict=True)))


def spoken(speaker: Speaker, lines: list[str]) -> Samples:
    """The readers never say "mm-hmm" or ask anything, so these voices say a meeting's lines."""
    rng, said = seeded(speaker), []
    while sum(map(len, said)) < SPOKEN_SECONDS * RATE:
        said += [speaker.say(lines[rng.integers(len(lines))]), np.zeros(RATE // 4, np.float32)]
    return np.concatenate(said)


def as_opus(sound: Samples) -> np.ndarray:
    peak, file = np.abs(sound).max(), BytesIO()
    soundfile.write(file, 0.9 * sound / peak, RATE, "OPUS", format="OGG", compression_level=0.93)
    return np.frombuffer(file.getvalue(), np.uint8)


def main() -> None:
    talk = [*meetings()]
    lines = [turn.text for turns in talk for turn in turns if len(turn.text) < 120]
    real = [np.concatenate([*map(recorded, each.files)]) for each in readers(held_out=False)]
    times = [[(t.start, t.end, int(t.speaker)) for t in turns] for turns in talk]
    kinds = {
        "synthetic": (as_opus(spoken(speaker, lines)) for speaker in KOKORO_TRAINING),
        "reader": map(as_opus, real),
        "noise": (as_opus(recorded(f"noise/{name}.opus")) for name in TRAINING_NOISES),
        "meeting": map(np.float32, times),
    }
    arrays = {f"{kind} {i}": array for kind, some in kinds.items() for i, array in enumerate(some)}
    arrays |= {f"weights {name}": each.numpy() for name, each in pretrained_weights().items()}
    np.savez(MATERIAL, **arrays)


if __name__ == "__main__":
    main()
