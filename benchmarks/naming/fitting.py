"""Fits the logistic regressions that decide whether a name was said, and was a call."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import jellyfish
import numpy as np
import soxr
from naming import material, speech
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.lexicon import romanised
from sidecue_models.hearing.name_candidates import Candidate, Transcript
from sidecue_models.hearing.name_forms import forms_of
from sidecue_models.hearing.name_spotting import (
    MOST_PASSES,
    SAID,
    SURE,
    WEIGHTS_FILE,
    Spotter,
    chance,
    with_commas,
    with_sound,
)
from sidecue_models.hearing.whisper import Reading, Whisper
from sidecue_models.hearing.words import plain_words

NAMES = [*material.FITTING_NAMES, *material.ALSO_WORDS, *material.REAL_NAMES]
# The prior: readings without the wearer's name for each one with it, and how many of those name
# somebody else. A thousand readings are about an hour of talk.
OTHERS_FOR_EACH_CALL, NAMING_OTHERS = 50, 0.1
WEARERS_FOR_EACH_READING, EVERYDAY_LINES, SAMPLING, FOLDS = 60, 90, 30, 4


@dataclass(frozen=True)
class Utterance:
    sound: np.ndarray
    text: str
    kind: str  # "real", "everyday", "naming", or the name whose ordinary word it has


@dataclass(frozen=True)
class Case:
    """One reading, heard by a wearer of one name."""

    reading: Reading
    transcript: Transcript
    name: str
    kind: str  # "said", or the utterance's
    candidates: list[Candidate]
    right: Candidate | None  # the run that is the name
    is_call: bool = False


def utterances(data: Path, voices: speech.Voices) -> Iterator[Utterance]:
    noises = [speech.load(data / "noise" / f"{name}.opus") for name in material.FITTING_NOISES]

    def placed(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        noise = noises[rng.integers(len(noises))] if rng.random() < 0.6 else None
        return speech.in_room(sound, noise, rng.uniform(8, 22), rng)

    for i, (text, kind) in enumerate(_script(data)):
        rng = speech.seeded(text)
        sound = voices.say(text, material.FITTING_VOICES[rng.integers(2)])
        sound = soxr.resample(sound, RATE * rng.uniform(0.9, 1.12), RATE)  # another voice, nearly
        yield Utterance(placed(speech.echoed(sound, rng) if i % 3 == 0 else sound, rng), text, kind)
    for file, text in material.real_speech(data, fitting=True):
        sound = speech.trimmed(speech.load(file))
        for piece in [sound[: 8 * RATE]] if text else speech.pieces(sound):
            yield Utterance(placed(piece, speech.seeded(file.name)), text, "real")


def _script(data: Path) -> Iterator[tuple[str, str]]:
    sentences = cycle(material.FITTING_SENTENCES)
    for i, name in enumerate([*material.FITTING_NAMES, *material.ALSO_WORDS]):
        lone = [name + "?!."[i % 3]] if i % 3 or name in material.ALSO_WORDS else []
        for text in *lone, *(next(sentences).format(name) for _ in range(1 + i % 2)):
            yield text, "naming"
    for name, texts in material.ALSO_WORDS.items():
        yield from ((text, name) for text in texts)
    with open(data / "werewolf" / "train.jsonl", encoding="utf-8") as games:
        lines = [turn["text"] for game in games for turn in json.loads(game)["turns"]]
    lines = sorted({line for line in lines if re.fullmatch(r"[A-Za-z ,.?']{10,36}", line)})
    chosen = speech.seeded("lines").choice(lines, EVERYDAY_LINES, replace=False).tolist()
    yield from ((text, "everyday") for text in (*chosen, *material.LONE_WORDS))


def cases(spoken: list[Utterance], whisper: Whisper) -> Iterator[Case]:
    forms = {name: forms_of(name)[0] for name in NAMES}
    for i, utterance in enumerate(tqdm(spoken, "Reading", mininterval=20)):
        reading = whisper.read(utterance.sound)
        texts = [word.text for word in plain_words(whisper, reading, timed=False)]
        transcript = Transcript(texts, reading.mean_logprob)
        words = re.findall("[a-z]+", utterance.text.lower())
        present = [name for name in NAMES if name.lower() in words]
        for name in present:
            found = list(transcript.candidates(forms[name]))
            if utterance.kind == "naming" or (
                utterance.kind == "real" and name in material.REAL_NAMES
            ):
                right = min(found, key=partial(_misfit, transcript, utterance.text), default=None)
                is_call = utterance.text.replace(name, "{}") not in material.FITTING_TALK
                is_call &= utterance.kind == "naming"  # the real speakers only tell of people
                yield Case(reading, transcript, name, "said", found, right, is_call)
        wearers = speech.seeded(i).choice(NAMES, WEARERS_FOR_EACH_READING, replace=False).tolist()
        if utterance.kind in material.ALSO_WORDS:
            wearers, present = [utterance.kind], []
        # A word that sounds exactly like the name may be a person's whose name is spelt otherwise.
        same = {forms[name].sayings[0].phonemes for name in present}
        for name in wearers:
            if forms[name].sayings[0].phonemes not in same or (
                name.lower() in words and utterance.kind == "everyday"
            ):
                found = list(transcript.candidates(forms[name]))
                yield Case(reading, transcript, name, utterance.kind, found, None)


def _misfit(transcript: Transcript, truth: str, candidate: Candidate) -> tuple[int, float]:
    text = romanised("".join(transcript.around(candidate)))
    return jellyfish.levenshtein_distance(text, romanised(truth)), candidate.evidence["distance"]


def weights_of(kinds: list[str]) -> dict[str, float]:
    """How much a case of each kind counts, to give the prior."""
    others = OTHERS_FOR_EACH_CALL * kinds.count("said")
    shares = {"naming": NAMING_OTHERS} | dict.fromkeys(
        ["real", "everyday"], (1 - NAMING_OTHERS) / 2
    )
    return dict.fromkeys(kinds, 1.0) | {k: others * s / kinds.count(k) for k, s in shares.items()}


def regression(rows: list[tuple[dict, bool, float]]) -> dict[str, float]:
    evidence, labels, weights = zip(*rows, strict=True)
    table = np.array([list(each.values()) for each in evidence], float)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-9
    model = LogisticRegression(solver="newton-cholesky")
    model.fit((table - mean) / spread, labels, weights)
    slopes = model.coef_[0] / spread
    fitted = {"bias": model.intercept_[0] - slopes @ mean} | dict(
        zip(evidence[0], slopes, strict=True)
    )
    return {key: round(float(value), 4) for key, value in fitted.items()}


def fit(every: list[Case], whisper: Whisper) -> None:
    weight = weights_of([case.kind for case in every])
    by_words = regression(
        [
            (c.evidence, c is case.right, weight[case.kind])
            for case in every
            for c in case.candidates
        ]
    )
    rows, owners = [], []
    for case in tqdm(every, "Scoring", mininterval=20):
        score = partial(whisper.score, case.reading)
        for candidate, likelihood in Spotter(by_words, {}).shortlist(case.candidates)[:MOST_PASSES]:
            # Passes are dear, so unlikely wrong runs are sampled, and count for those left out.
            is_sampled = case.kind != "said" and likelihood < SAID
            kept = min(1, SAMPLING * likelihood * weight[case.kind]) if is_sampled else 1
            if speech.seeded(case.reading.encoded, case.name).random() < kept:
                evidence = with_sound(case.transcript, candidate, case.reading.logprob, score)
                is_name = case.right is not None and candidate.overlaps(case.right)
                rows.append((evidence, is_name, weight[case.kind] / kept))
                owners.append((case, likelihood))
    calls = [
        (evidence, case.is_call, 1.0)
        for case in every
        if case.right
        if (
            evidence := with_commas(
                case.transcript, case.right, partial(whisper.score, case.reading)
            )
        )
    ]
    fitted = {"by_words": by_words, "by_sound": regression(rows), "as_call": regression(calls)}
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
    _cross_validate(every, rows, owners)


def _cross_validate(every: list[Case], rows: list, owners: list[tuple[Case, float]]) -> None:
    """Folds are by name. Only the second regression is refitted for each."""
    folds = [NAMES.index(case.name) % FOLDS for case, _ in owners]
    models = [
        regression([r for r, f in zip(rows, folds, strict=True) if f != k]) for k in range(FOLDS)
    ]
    weight = weights_of([case.kind for case in every])
    taken = {"words alone": {}, "Whisper's score too": {}}
    for (evidence, _, counts), fold, (case, by_words) in zip(rows, folds, owners, strict=True):
        if by_words >= SAID:
            taken["words alone"][id(case)] = 1
        if by_words >= SURE or chance(models[fold], evidence) >= SAID:
            taken["Whisper's score too"][id(case)] = counts / weight[case.kind]
    for kinds in ["said"], ["real"], ["everyday"], ["naming"], material.ALSO_WORDS:
        these = [id(case) for case in every if case.kind in kinds]
        totals = {way: round(sum(ids.get(one, 0) for one in these)) for way, ids in taken.items()}
        print(f"Of {len(these)} cases ({'/'.join(kinds)[:20]}), taken as the name: {totals}")
