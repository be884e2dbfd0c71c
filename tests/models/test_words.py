import subprocess
import sys
from fnmatch import fnmatch
from unittest.mock import Mock

import numpy as np
import pytest
from fakes import REMARK, talk

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import Recording
from sidecue_models.files import hub
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.whisper import Whisper
from sidecue_models.hearing.whisper_engines import continuation, onsets, repeats
from sidecue_models.hearing.words import Recogniser, Word, converted, without_echo, without_loops
from sidecue_models.settings import ModelSettings


@pytest.fixture(scope="module")
def demo():
    sound = np.frombuffer(b"".join(piece.pcm for piece in Recording(SCENE).sound()), "<i2") / 32768
    return lambda start, end: sound[int(start * RATE) : int(end * RATE)].astype(np.float32)


@pytest.fixture(scope="module")
def whisper():
    return Whisper(ModelSettings())


@pytest.fixture(scope="module")
def recogniser(whisper):
    return Recogniser(ModelSettings(), whisper)


@pytest.mark.parametrize(
    ("written", "kept"),
    [("Henry Henry Henry Henry", "Henry"), ("I had had enough.", "I had had enough.")],
)
def test_a_looped_word_is_kept_once(written, kept):
    words = without_loops([Word(text, 0, 1) for text in written.split()])
    assert " ".join(word.text for word in words) == kept


@pytest.mark.parametrize(("again_at", "kept"), [(1.5, 8), (2.9, 4)])
def test_a_sentence_said_again_counts_only_if_there_was_time_for_it(again_at, kept):
    words = [Word(text, at, 3) for at in (0, again_at) for text in "Can you drive us?".split()]
    assert without_echo(words, seconds=3) == words[:kept]


@pytest.mark.parametrize(
    ("seconds", "readings", "kept"),
    [
        (6, ["Yeah.", "we could paint it all yellow."], "we could paint it all yellow."),
        (6, ["Thank you.", "Thank you."], ""),
        (3, ["Not now.", "now."], "Not now."),
        (6, ["Sam!"], "Sam!"),
        (2, ["Yeah."], "Yeah."),
    ],
)
def test_long_speech_with_too_few_words_is_read_again_without_its_start(seconds, readings, kept):
    recogniser, left = Recogniser.__new__(Recogniser), list(readings)
    recogniser._read = lambda *_: [Word(text, 0, 1) for text in left.pop(0).split()]
    words = recogniser.words(talk((REMARK, seconds)), False, WearerNames(["Sam"]))
    assert (" ".join(word.text for word in words), left) == (kept, [])


def looping(whisper, monkeypatch, no_speech=0.0, score=-0.1):
    """Has the decoder say "and again" for as long as it may, and gives the hints that it got."""
    hints, pair = [], whisper._tokenizer.encode(" and again")

    def write(encoded, most, draft):
        return (pair * most)[:most], score * most, no_speech

    monkeypatch.setattr(whisper._engine, "write", write)
    monkeypatch.setattr(whisper._engine, "chances", lambda _, hint, tokens: hints.append(hint))
    return hints


@pytest.mark.parametrize("seconds", [1, 4])
def test_a_garbled_stretch_is_cut_short(recogniser, whisper, monkeypatch, seconds):
    looping(whisper, monkeypatch)
    assert 0 < len(recogniser.words(talk((REMARK, seconds)), timed=False)) < 10 + 10 * seconds


@pytest.mark.parametrize("doubts", [{"no_speech": 0.9, "score": -1.5}, {"score": -3}])
def test_what_is_not_speech_gives_no_words_and_is_never_hinted_with_the_wearers_name(
    recogniser, whisper, monkeypatch, doubts
):
    hints = looping(whisper, monkeypatch, **doubts)
    assert recogniser.words(talk((REMARK, 2)), False, WearerNames(["Anne"])) == []
    assert hints == []


@pytest.mark.parametrize("gain", [1, 0.02])
def test_the_real_recogniser_times_its_words_at_any_level(recogniser, demo, gain):
    words = recogniser.words(gain * demo(1, 4), timed=True)
    assert "go to the lake" in " ".join(word.text for word in words)
    assert words[1].start < 1 < words[-1].start < 3
    assert len({word.chance for word in words if 0 < word.chance < 1}) == len(words)


def test_the_real_recogniser_says_the_end_of_a_long_stretch_once(recogniser, demo):
    words = recogniser.words(demo(1, 7.125), timed=False)
    assert " ".join(word.text for word in words).count("borrow") == 1


@pytest.mark.parametrize("name", ["Sam", "Priya", "Luke"])
def test_the_real_recogniser_does_not_invent_the_wearers_name(recogniser, demo, name):
    words = recogniser.words(demo(1, 4), False, WearerNames([name]))
    assert "go to the lake" in (text := " ".join(word.text for word in words))
    assert name not in text


def test_the_real_whisper_scores_the_word_that_was_said_above_a_hinted_one(whisper, demo):
    reading = whisper.read(demo(1, 4))
    before, after = " ".join(reading.texts).split(" lake")
    said, hinted = (
        whisper.score(reading, "Thanks, Luke.", [f" {before}", word, after])[1]
        for word in (" lake", " Luke")
    )
    assert sum(said) > -1 > -4 > sum(hinted)


@pytest.mark.parametrize("seconds", [0.01, 3, 6])
def test_the_padding_is_what_a_spectrogram_of_silence_would_be(whisper, demo, seconds):
    sound = demo(1.5, 1.5 + seconds)
    sound *= 0.5 / np.abs(sound).max()
    mel = whisper._log_mel(sound)
    whole = whisper._mel(sound, padding=mel.shape[1] * 160 - len(sound))
    np.testing.assert_allclose(mel, whole, atol=1e-3)


def test_a_ctranslate2_model_on_the_hub_is_fetched_whole_and_used_as_it_is(
    tmp_path, monkeypatch, demo
):
    ready, fetched = converted(ModelSettings()), tmp_path / "fetched"

    def download(name, allow_patterns):
        fetched.mkdir()
        for file in ready.iterdir():
            if any(fnmatch(file.name, pattern) for pattern in allow_patterns):
                (fetched / file.name).write_bytes(file.read_bytes())
        return str(fetched)

    monkeypatch.setattr(hub, "snapshot_download", download)
    settings = ModelSettings(cache=tmp_path, whisper="some/faster-whisper")
    words = Recogniser(settings).words(demo(1, 4), timed=True)
    assert converted(settings) == fetched
    assert "go to the lake" in " ".join(word.text for word in words)
    assert words[1].start < 1 < words[-1].start < 3


@pytest.mark.parametrize("span", [(1, 4), (1, 7.125)])
def test_the_export_reads_as_whisper_does_with_its_whole_window(whisper, demo, span):
    whole = Whisper(ModelSettings(whisper=str(converted(ModelSettings())), whisper_seconds=30))
    ours, theirs = whisper.read(demo(*span)), whole.read(demo(*span))
    assert ours.texts == theirs.texts
    starts = [[word.start for word in w.timed(r)] for w, r in ((whisper, ours), (whole, theirs))]
    assert np.median(np.abs(np.subtract(*starts))) <= 0.04
    scores = [
        w.score(r, "Thanks, Sam.", [" Shall we"]) for w, r in ((whisper, ours), (whole, theirs))
    ]
    np.testing.assert_allclose(*scores, atol=1)


@pytest.mark.parametrize(
    ("draft", "most_passes"),
    [("{}", 4), ("Well, {}", 4), ("The cat sat on the mat, and then the dog did.", 20)],
)
def test_a_draft_saves_passes_and_changes_neither_words_nor_times(
    whisper, demo, monkeypatch, draft, most_passes
):
    plain = whisper.read(demo(1, 4))
    monkeypatch.setattr(whisper._engine, "_decode", passes := Mock(wraps=whisper._engine._decode))
    drafted = whisper.read(demo(1, 4), draft.format(" ".join(plain.texts)))
    starts = [[word.start for word in whisper.timed(each)] for each in (plain, drafted)]
    assert drafted.texts == plain.texts
    np.testing.assert_allclose(*starts, atol=0.1)
    assert len(plain.tokens) > 8
    assert passes.call_count <= most_passes


def test_a_draft_is_taken_up_at_the_nearest_place_that_fits():
    assert continuation([1, 2, 1, 3], [1]) == [2, 1, 3]
    assert continuation([1, 2, 1, 3], [9, 9, 1]) == [3]
    assert continuation([1, 2, 1, 3], [9]) == continuation([], [1]) == []


def test_no_run_of_five_tokens_may_be_written_twice():
    assert repeats([1, 2, 3, 4, 5, 9, 1, 2, 3, 4]) == [5]
    assert repeats([1, 2, 3, 4, 5, 9, 2, 3, 4]) == repeats([1]) == []


@pytest.mark.parametrize("seed", range(5))
def test_each_token_begins_where_its_attention_does(seed):
    rng = np.random.default_rng(seed)
    starts = [0, *sorted(rng.choice(np.arange(1, 60), 7, replace=False).tolist())]
    owner = np.searchsorted(starts, np.arange(60), side="right") - 1
    costs = np.where(owner == np.arange(8)[:, None], -1, 1) + rng.normal(0, 0.05, (8, 60))
    assert onsets(costs) == starts


def test_a_converted_model_listens_without_torch_or_whisperx(whisper):
    program = """
import sys, numpy
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.words import Recogniser
from sidecue_models.settings import ModelSettings
Recogniser(ModelSettings()).words(numpy.ones(9000, "float32"), True, WearerNames(["Sam"]))
print(*{"torch", "whisperx", "transformers"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
