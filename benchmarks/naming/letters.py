"""Fits letter-to-sound rules to the pronouncing dictionary."""

import gzip
import json
import math
import random
from collections import Counter, defaultdict

from sidecue_models.hearing.lexicon import (
    CONTEXTS,
    RULES_FILE,
    by_rule,
    contexts,
    dictionary,
)

HELD_OUT, ALIGNING_WORDS, ALIGNING_PASSES = 2000, 6000, 3
UNSEEN = -16.0  # the log probability of a sound that a letter has never had


def aligned(word: str, phonemes: list[str], scores: dict) -> list[str] | None:
    """The likeliest way to give each letter none, one or two of the phonemes."""
    best = {0: (0.0, [])}
    for i, letter in enumerate(word):
        reached, fewest = {}, len(phonemes) - 2 * (len(word) - i - 1)
        for done, (score, sounds) in best.items():
            for end in range(max(done, fewest), min(done + 2, len(phonemes)) + 1):
                sound = " ".join(phonemes[done:end])
                total = score + scores.get((letter, sound), UNSEEN)
                if end not in reached or total > reached[end][0]:
                    reached[end] = total, [*sounds, sound]
        top = max((score for score, _ in reached.values()), default=0)
        best = {end: path for end, path in reached.items() if path[0] > top + UNSEEN}
    return best[len(phonemes)][1] if len(phonemes) in best else None


def letter_scores(entries: list[tuple[str, list[str]]]) -> dict:
    """Viterbi training, starting from the words that have as many phonemes as letters."""
    pairs = [(word, sounds) for word, sounds in entries if len(word) == len(sounds)]
    for _ in range(ALIGNING_PASSES):
        counts = Counter(pair for word, sounds in pairs for pair in zip(word, sounds, strict=True))
        letters = Counter("".join(word for word, _ in pairs))
        scores = {(letter, ""): -5.0 for letter in letters}
        scores |= {pair: math.log(n / letters[pair[0]]) for pair, n in counts.items()}
        pairs = [
            (w, a) for w, sounds in entries[:ALIGNING_WORDS] if (a := aligned(w, sounds, scores))
        ]
    return scores


def fit() -> None:
    entries = [
        (word, listed.split(",")[0].split())
        for word, listed in dictionary().items()
        if word.isalpha() and word.isascii()
    ]
    random.Random(0).shuffle(entries)
    held_out, entries = entries[:HELD_OUT], entries[HELD_OUT:]
    scores = letter_scores(entries)
    letters = [
        (contexts(word, i), sound)
        for word, sounds in entries
        for i, sound in enumerate(aligned(word, sounds, scores) or ())
    ]
    rules, guesses = {}, [None] * len(letters)
    for level in range(len(CONTEXTS)):
        # A narrower rule is kept if it is right at least twice more than the rules so far.
        counts, right = defaultdict(Counter), Counter()
        for (keys, sound), guess in zip(letters, guesses, strict=True):
            counts[keys[level]][sound] += 1
            right[keys[level]] += sound == guess
        for key, sounds in counts.items():
            [(sound, count)] = sounds.most_common(1)
            if count >= right[key] + 2:
                rules[key] = sound
        guesses = [rules.get(keys[level], g) for (keys, _), g in zip(letters, guesses, strict=True)]
    by_sound = defaultdict(list)
    for key in sorted(rules):
        by_sound[rules[key]].append(key)
    text = json.dumps({sound: " ".join(keys) for sound, keys in by_sound.items()})
    RULES_FILE.write_bytes(gzip.compress(text.encode(), mtime=0))
    exact = sum(by_rule(word, rules) == tuple(sounds) for word, sounds in held_out)
    print(f"{len(rules)} rules say {exact} of {HELD_OUT} held-out words exactly as listed")
