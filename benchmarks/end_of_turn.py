"""Whether Smart Turn tells a pause from the end of a turn better than Whisper's punctuation does.

    python -m benchmarks.end_of_turn smart-turn-v3.2-cpu.onnx

The model is in the `pipecat-ai` wheel. It is asked at each pause that hearing found in the real
AMI clips. A turn has ended if its speaker truly says nothing more within a second.
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np
from benchmarks.speaking.recordings import ami_clips, heard, sound
from sklearn.metrics import roc_auc_score
from tools.scenes.takes import speaker_of
from transformers import WhisperFeatureExtractor

from sidecue_models import trace
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.runtime import OnnxModel
from sidecue_models.hearing.speaker_activity import PAUSE_SAMPLES
from sidecue_models.hearing.speech import Speech, is_finished
from sidecue_models.hearing.words import Word

WINDOW_SECONDS, GOES_ON_SECONDS = 8, (0.3, 1.0)


def pauses(name: str) -> dict[float, tuple[Speech, str]]:
    """By when each began, with the words as they were first read."""
    found = {}
    for record in trace.read_records(heard(name)):
        if isinstance(record, Speech) and record.stretch.closed:
            text = record.clauses[-1].text if record.clauses else record.so_far
            if text and all(abs(record.stretch.end - end) > 0.15 for end in found):
                found[record.stretch.end] = record, text
    return found


def main(file: str) -> None:
    model, features = OnnxModel(Path(file)), WhisperFeatureExtractor(chunk_length=WINDOW_SECONDS)
    rows, seconds = [], 0.0
    for name, truth in ami_clips().items():
        for end, (speech, text) in pauses(name).items():
            speaker = speaker_of([(speech.stretch.start, end)], truth)
            if speaker is None or end + GOES_ON_SECONDS[1] > len(sound(name)) / RATE:
                continue
            own = [turn for turn in truth if turn["speaker"] == speaker]
            has_ended = speaker_of([np.add(GOES_ON_SECONDS, end)], own) is None
            size, began = WINDOW_SECONDS * RATE, process_time()
            last = np.pad(sound(name)[: round(end * RATE) + PAUSE_SAMPLES], (size, 0))[-size:]
            mel = features(last, sampling_rate=RATE, do_normalize=True, return_tensors="np")
            chance = model(mel.input_features).item()
            seconds += process_time() - began
            rows.append((has_ended, is_finished([Word(text, 0, 0)]), chance, speech.rise or 0))
    has_ended, mark, chance, rise = np.array(rows, float).T
    print(f"{len(rows)} pauses, of which {has_ended.sum():.0f} end a turn. Areas under the ROC:")
    draws = np.random.default_rng(0).integers(len(rows), size=(300, len(rows)))
    for method, score in (
        ("Whisper's punctuation", mark),
        ("Smart Turn", chance),
        ("Both, added", mark + chance),
        ("A fall in pitch", -rise),
    ):
        areas = [roc_auc_score(has_ended[draw], score[draw]) for draw in draws]
        low, high = np.quantile(areas, [0.025, 0.975])
        print(f"  {method:<24}{roc_auc_score(has_ended, score):.2f} ({low:.2f} to {high:.2f})")
    print(f"Smart Turn takes {1000 * seconds / len(rows):.0f} ms of processor time for each")


if __name__ == "__main__":
    main(*sys.argv[1:])
