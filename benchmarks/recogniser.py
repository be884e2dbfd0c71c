"""Whisper's word errors and time: as Sidecue exports it, and padded to a window in CTranslate2.

    python benchmarks/recogniser.py ../shared/data

It reads each utterance of the real AMI clips that nobody talks over, and some sentences that adults
with Mandarin accents read aloud.
"""

import argparse
import csv
import json
from pathlib import Path
from time import perf_counter, process_time

import soundfile
from livekit import FEWEST_WORDS, Word, plain, scored, utterances

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.listener import REREAD_SECONDS
from sidecue_models.hearing.reader import LEAD_SECONDS, TAIL_SECONDS
from sidecue_models.hearing.whisper import Whisper, converted
from sidecue_models.settings import ModelSettings

ADULT_YEARS, EVERY, MOST_OVERLAP = 18, 6, 0.2
DRAFT_SAMPLES = round(REREAD_SECONDS * RATE)  # a draft is read with so much still to come


def meetings(data):
    for name, clip in json.loads((data / "audio/trn-words.json").read_bytes()).items():
        if not (path := data / "audio" / f"{name}.flac").exists():
            continue
        sound = soundfile.read(path, dtype="float32")[0]
        for words in utterances(clip["words"]):
            start, end = words[0]["start"], words[-1]["end"]
            others = [w for w in clip["words"] if start < w["end"] < end and w not in words]
            if len(words) >= FEWEST_WORDS and len(others) <= MOST_OVERLAP * len(words):
                span = (
                    round(RATE * at) for at in (max(start - LEAD_SECONDS, 0), end + TAIL_SECONDS)
                )
                yield sound[slice(*span)], " ".join(word["word"] for word in words)


def readers(data):
    with (data / "voices/speechocean/clips.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if int(row["age"]) >= ADULT_YEARS]
    for row in rows[::EVERY]:
        sound = soundfile.read(data / "voices/speechocean" / row["file"], dtype="float32")[0]
        yield sound, row["text"]


def measure(whisper, cases, drafts=None):
    began, errors, words = (perf_counter(), process_time()), 0, 0
    for (sound, text), draft in zip(cases, drafts or [""] * len(cases), strict=True):
        texts = text, " ".join(whisper.read(sound, draft).texts)
        said, heard = ([Word(word, 0) for word in plain(each)] for each in texts)
        errors, words = errors + scored(said, heard)[0], words + len(said)
    wall, cpu = (
        1000 * (now - then)
        for now, then in zip((perf_counter(), process_time()), began, strict=True)
    )
    each = f"{wall / len(cases):.0f} ms each, {cpu / len(cases):.0f} ms of processor time"
    return f"{errors} errors in {words} words; {len(cases)} readings, {each}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    data, folder = parser.parse_args().data, str(converted(ModelSettings()))
    sets = {"meetings": list(meetings(data)), "readers": list(readers(data))}
    for title, settings in {
        "Exported": ModelSettings(),
        "CTranslate2, 7 s": ModelSettings(whisper=folder, whisper_seconds=7),
        "CTranslate2, 30 s": ModelSettings(whisper=folder, whisper_seconds=30),
    }.items():
        whisper = Whisper(settings)
        for name, cases in sets.items():
            print(f"{title}, {name}: {measure(whisper, cases)}", flush=True)
            if title == "Exported":
                early = (sound[: max(len(sound) - DRAFT_SAMPLES, RATE)] for sound, _ in cases)
                drafts = [" ".join(whisper.read(sound).texts) for sound in early]
                print(f"  with a draft: {measure(whisper, cases, drafts)}", flush=True)


if __name__ == "__main__":
    main()
