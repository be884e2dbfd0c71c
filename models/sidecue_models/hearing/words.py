"""Words from a few seconds of speech, with the wearer's name where it was said."""

import math
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.name_candidates import SENTENCE_ENDS, Transcript
from sidecue_models.hearing.name_spotting import fitted
from sidecue_models.hearing.names import WearerNames, is_opening_verb
from sidecue_models.hearing.whisper import (
    GARBLED_LOGPROB,
    MEL_HOP,
    NO_SPEECH,
    ON_NOISE,
    TOKENS_PER_SECOND,
    UNSURE_LOGPROB,
    Reading,
    Whisper,
    Word,
    converted,
)
from sidecue_models.settings import ModelSettings

__all__ = [
    "GARBLED_LOGPROB",
    "MEL_HOP",
    "NO_SPEECH",
    "ON_NOISE",
    "SENTENCE_ENDS",
    "TOKENS_PER_SECOND",
    "UNSURE_LOGPROB",
    "Recogniser",
    "Word",
    "converted",
    "without_echo",
    "without_loops",
]

LONGEST_SAMPLES = 15 * RATE
LOOP_WORDS = 3  # the same word so many times running, with no comma between
ECHO_WORDS, ECHO_WORDS_PER_SECOND = 4, 11  # nobody says so many so fast
# Speech has about three words a second. Under one, Whisper gave up at somebody else's "yeah", or
# there was no speech.
SPARSE_AFTER_SECONDS, FEWEST_WORDS_PER_SECOND, SKIPPED_SECONDS = 2.5, 1.0, 0.8


class Recogniser:
    def __init__(self, settings: ModelSettings, whisper: Whisper | None = None) -> None:
        self._whisper = whisper or Whisper(settings)

    def words(
        self, samples: Samples, timed: bool, names: WearerNames | None = None, draft: str = ""
    ) -> list[Word]:
        """Unless `timed`, the words of a lone sentence all get the whole span, to save time.

        A name that was said is written as the wearer spelt it. `names.mark` takes nothing else.
        The more of the draft is right, the quicker it is.
        """
        samples = samples[:LONGEST_SAMPLES]
        words = self._read(samples, timed, names, draft)
        seconds, text = len(samples) / RATE, " ".join(word.text for word in words)
        fewest = FEWEST_WORDS_PER_SECOND * seconds if seconds >= SPARSE_AFTER_SECONDS else 0
        if not 0 < len(words) < fewest or (names and names.mark(text) != text):
            return words
        later = self._read(samples[round(SKIPPED_SECONDS * RATE) :], timed, names)
        if len(later) > len(words) + 1:
            shift = SKIPPED_SECONDS
            return [replace(w, start=w.start + shift, end=w.end + shift) for w in later]
        return words if len(words) >= fewest / 2 else []

    def _read(
        self, samples: Samples, timed: bool, names: WearerNames | None, draft: str = ""
    ) -> list[Word]:
        reading = self._whisper.read(samples, draft)
        words = plain_words(self._whisper, reading, timed)
        return self._with_names(reading, words, names) if words and names and names.forms else words

    def _with_names(self, reading: Reading, words: list[Word], names: WearerNames) -> list[Word]:
        transcript = Transcript([word.text for word in words], reading.mean_logprob)
        score = partial(self._whisper.score, reading)
        said = fitted().spot(transcript, names.forms, reading.logprob, score)
        named: list[tuple[Word, bool]] = [(word, False) for word in words]
        for run, chance in sorted(said, key=lambda each: -each[0].first):
            before, _, after = transcript.around(run)
            if is_opening_verb(before, run.form.written, after):
                continue
            text = transcript.with_name(run, run.form.written)
            name = Word(text, words[run.first].start, words[run.last - 1].end, chance)
            named[run.first : run.last] = [(name, True)]
            if fitted().lacks_commas(transcript, run, score):
                for at in range(max(run.first - 1, 0), min(run.first + 1, len(named) - 1)):
                    word, is_name = named[at]
                    comma = "," * word.text[-1].isalnum()
                    named[at] = replace(word, text=word.text + comma), is_name
        return _unmistakable(named, names)


def plain_words(whisper: Whisper, reading: Reading, timed: bool) -> list[Word]:
    if not reading.texts:
        return []
    if timed or any(text.endswith(SENTENCE_ENDS) for text in reading.texts[:-1]):
        return without_loops(without_echo(whisper.timed(reading), reading.seconds))
    chance = math.exp(reading.mean_logprob)
    return without_loops([Word(text, 0, reading.seconds, chance) for text in reading.texts])


def _unmistakable(named: list[tuple[Word, bool]], names: WearerNames) -> list[Word]:
    """Each word comes with whether it is a name. Afterwards the text alone says so."""
    spans = list(names.spans(" ".join(word.text for word, _ in named)))
    ends = accumulate(len(word.text) + 1 for word, _ in named)
    words = []
    for (word, is_name), end in zip(named, ends, strict=True):
        is_marked = any(
            first < end - 1 and end - 1 - len(word.text) < last for first, last in spans
        )
        words.append(replace(word, text=word.text.lower()) if is_marked and not is_name else word)
    return words


def without_echo(words: list[Word], seconds: float) -> list[Word]:
    """Whisper may reach the end of the sound and say a sentence again, which then has no time."""
    for i in range(1, len(words) - ECHO_WORDS + 1):
        is_too_fast = len(words) - i > ECHO_WORDS_PER_SECOND * (seconds - words[i].start)
        if is_too_fast and words[i - 1].text.endswith(SENTENCE_ENDS):
            return words[:i]
    return words


def without_loops(words: list[Word]) -> list[Word]:
    """Given a lone word, such as a name, Whisper may write it over and over."""
    runs = (list(run) for _, run in groupby(words, lambda word: word.text))
    return [word for run in runs for word in (run[:1] if len(run) >= LOOP_WORDS else run)]
