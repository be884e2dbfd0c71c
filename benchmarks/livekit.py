"""Sidecue and WhisperLiveKit in turn, on the same real sound with the same Whisper checkpoint.

    uv venv ../peer && uv pip install --python ../peer whisperlivekit==0.2.26 safetensors
    python benchmarks/livekit.py ../peer ../shared/data/audio

The folder holds clips such as trn06.flac, and trn-words.json with the time of each word. They are
joined and played in real time. A word has arrived when it is first shown, even provisionally.
"""

import argparse
import asyncio
import base64
import gzip
import json
import os
import re
import time
import wave
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import jellyfish
import numpy as np
from outside import percentiles, sidecue, sound_of, started, wear, with_frames
from websockets.asyncio.client import connect

from sidecue_backend.stream.admission import usable_cores
from sidecue_bridge.recording import AUDIO
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.whisper import converted
from sidecue_models.settings import ModelSettings

CLIPS = ["trn06", "trn09"]  # those with the most words
FILLERS = {"uh", "um", "mm", "hmm", "mmhmm", "uhhuh"}  # Whisper is trained to leave them out
PAUSE_SECONDS, FEWEST_WORDS = 0.4, 3  # what ends an utterance, and what is more than a backchannel
STREAMING, AGREEING = "--backend-policy simulstreaming", "--backend-policy localagreement"
SETTINGS = [
    STREAMING,  # its default
    # Fewer passes of the encoder, and less sound held back from each.
    f"{STREAMING} --asr-coalesce-min-s 2 --frame-threshold 10",
    f"{STREAMING} --asr-coalesce-min-s 3 --frame-threshold 10 --audio-max-len 10",
    f"{STREAMING} --asr-coalesce-min-s 5 --frame-threshold 4",
    f"{AGREEING} --asr-coalesce-min-s 2 --buffer_trimming_sec 4",
    f"{AGREEING} --asr-coalesce-min-s 3 --buffer_trimming_sec 8 --confidence-validation",
]


@dataclass(frozen=True)
class Word:
    text: str
    time: float  # when it was said to its end, or when it arrived
    is_last: bool = False  # of an utterance


def plain(text):
    spoken = re.sub(r"[\[(][^\])]*[\])]?", " ", text.lower())  # not tags such as [BLANK_AUDIO]
    words = re.sub(r"[^a-z0-9\s]", "", spoken).split()
    return [word for word in words if word not in FILLERS]


def utterances(words):
    """Each speaker's words between two pauses, in the order in which they began."""
    found = []
    for _, own in groupby(
        sorted(words, key=lambda w: (w["speaker"], w["start"])), lambda w: w["speaker"]
    ):
        until = float("-inf")
        for word in own:
            if word["start"] - until >= PAUSE_SECONDS:
                found.append([])
            found[-1].append(word)
            until = word["end"]
    return sorted(found, key=lambda utterance: utterance[0]["start"])


def joined(folder, clips, seconds):
    """The clips' sound end to end, and its true words."""
    truth, sound, said = json.loads((folder / "trn-words.json").read_bytes()), [], []
    for clip in clips:
        at = sound[-1].due if sound else 0
        pieces = sound_of(folder / f"{clip}.flac", seconds - at)
        sound += [replace(piece, due=at + piece.due, time=at + piece.time) for piece in pieces]
        for utterance in utterances([w for w in truth[clip]["words"] if at + w["end"] < seconds]):
            words = [Word(text, at + w["end"]) for w in utterance for text in plain(w["word"])]
            if len(words) >= FEWEST_WORDS:
                words[-1] = replace(words[-1], is_last=True)
            said += words
    return sound, said


def scored(said, heard):
    """The word errors, and the delay of each true word that was heard rightly, by its place."""
    true, written = ([word.text for word in words] for words in (said, heard))
    letters = {text: chr(0x4E00 + i) for i, text in enumerate({*true, *written})}
    errors = jellyfish.levenshtein_distance(
        *("".join(map(letters.get, t)) for t in (true, written))
    )
    blocks = SequenceMatcher(None, true, written, autojunk=False).get_matching_blocks()
    return errors, {
        a + i: heard[b + i].time - said[a + i].time for a, b, size in blocks for i in range(size)
    }


def first_shown(versions):
    """The words of the last version, each with the time at which it first stood in its place."""
    words, times = [], {}
    for at, words in versions:
        times = dict.fromkeys(enumerate(words), at) | times
    return [Word(text, times[place, text]) for place, text in enumerate(words)]


def transcripts(messages):
    """Sidecue's whole text after each message. A caption that is not final is provisional, as
    WhisperLiveKit's buffer is, and it may repeat the turns that it carries on from."""
    turns = []
    for message in messages:
        if message["type"] == "turn":
            turns.append(message)
        elif message["type"] == "caption" and not message["final"]:
            before = [turn for turn in turns if turn["start"] < message["start"] - 0.01]
            yield message["received"], plain(" ".join(m["text"] for m in (*before, message)))
        yield message["received"], plain(" ".join(turn["text"] for turn in turns))


def by_sidecue(sound, camera):
    """The words as they were first shown, the same words as they came in turns, and the cost."""
    pieces = with_frames(sound, camera) if camera else sound
    with sidecue() as (server, [token]):
        wearing = wear(server.url, token, pieces, subscribe=("turn", "caption"))
        messages, taken = server.measured(wearing, sound[-1].due)
    turns = [message for message in messages if message["type"] == "turn"]
    shown, final = (first_shown(transcripts(each)) for each in (messages, turns))
    return shown, final, server.start | taken


def alignment_heads(checkpoint):
    """The attention heads that follow time, in Whisper's encoding. It finds none in a folder."""
    sizes = json.loads((checkpoint / "config.json").read_bytes())
    heads = json.loads((checkpoint / "generation_config.json").read_bytes())["alignment_heads"]
    mask = np.zeros((sizes["decoder_layers"], sizes["decoder_attention_heads"]), bool)
    mask[*zip(*heads, strict=True)] = True
    return base64.b85encode(gzip.compress(mask.tobytes())).decode()


@contextmanager
def peer(environment, flags, sound):
    """It gets Sidecue's own int8 conversion, and the checkpoint itself for a decoder in PyTorch."""
    settings = ModelSettings()
    with model_folder(settings.whisper, settings.cache) as source, TemporaryDirectory() as scratch:
        # It takes the model's name from the folder's.
        (checkpoint := Path(scratch, settings.whisper.rpartition("-")[2])).symlink_to(source)
        with wave.open(warm_up := str(Path(scratch, "warm-up.wav")), "wb") as file:
            file.setparams((1, 2, AUDIO.rate, 0, "NONE", ""))
            file.writeframes(b"".join(piece.payload for piece in sound if piece.due < 3))
        command = [environment / "bin/whisperlivekit-server", "--pcm-input", "--lan", "en"]
        command += ["--backend", "faster-whisper", "--warmup-file", warm_up, "--log-level", "ERROR"]
        if "localagreement" in flags:
            command += ["--model_dir", converted(settings)]
        else:
            command += ["--encoder-model-path", converted(settings)]
            command += ["--decoder-model-path", checkpoint]
            command += ["--custom-alignment-heads", alignment_heads(source)]
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        # A thread for each core, and none that spins while it waits.
        variables |= {"OMP_NUM_THREADS": str(usable_cores()), "OMP_WAIT_POLICY": "PASSIVE"}
        with started([*command, *flags], "/health", variables | {"HF_HUB_OFFLINE": "1"}) as server:
            yield server


async def transcribed(url, sound, drain):
    """Each of its messages has the whole text so far."""

    async def send():
        for piece in sound:
            await asyncio.sleep(began + piece.due - clock())
            await socket.send(piece.payload)
        await socket.send(b"")
        await asyncio.sleep(drain)
        await socket.close()

    versions, clock = [], time.monotonic
    async with connect(f"{url}/asr", proxy=None, ping_interval=None) as socket:
        began, sending = clock(), asyncio.create_task(send())
        async for text in socket:
            if (message := json.loads(text)).get("type") == "ready_to_stop":
                break
            if "lines" in message:
                lines = [line["text"] or "" for line in message["lines"]]
                words = plain(" ".join([*lines, message["buffer_transcription"]]))
                versions.append((clock() - began, words))
        sending.cancel()
    return first_shown(versions)


def by_peer(sound, environment, flags, drain):
    with peer(environment, flags, sound) as server:
        heard, taken = server.measured(transcribed(server.url, sound, drain), sound[-1].due)
    return heard, server.start | taken


def figures(said, heard, taken):
    errors, delays = scored(said, heard)
    return {
        "word_errors": f"{errors} of {len(said)}",
        "word_error_rate": round(errors / max(len(said), 1), 3),
        **percentiles("last_word_delay", [d for i, d in delays.items() if said[i].is_last]),
        **percentiles("word_delay", list(delays.values())),
        **taken,
        "text": " ".join(word.text for word in heard),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("environment", type=Path, help="where WhisperLiveKit is installed")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", nargs="+", default=CLIPS)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="play only so much")
    parser.add_argument("--camera", type=Path, help="send Sidecue this file's frames as well")
    parser.add_argument(
        "--flags", action="append", help="for WhisperLiveKit; repeat it to try more"
    )
    parser.add_argument("--drain", type=float, default=15, help="the wait for its last words")
    options = parser.parse_args()
    if options.seconds <= 0:
        parser.error("give a length above 0")
    sound, said = joined(options.folder, options.clips, options.seconds)
    shown, final, taken = by_sidecue(sound, options.camera)
    for title, heard in (("sidecue", shown), ("sidecue, by its turns alone", final)):
        print(title, json.dumps(figures(said, heard, taken)), flush=True)
    for flags in options.flags or SETTINGS:
        run = by_peer(sound, options.environment.resolve(), flags.split(), options.drain)
        print("whisperlivekit", flags, json.dumps(figures(said, *run)), flush=True)


if __name__ == "__main__":
    main()
