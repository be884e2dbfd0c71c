from types import SimpleNamespace

import fakes
import numpy as np
import pytest
import torch
from fakes import QUESTION, REMARK, talk
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import Recording
from sidecue_models.hearing import segmentation
from sidecue_models.hearing.acoustics import final_rise
from sidecue_models.hearing.audio_buffer import RATE, AudioBuffer
from sidecue_models.hearing.listener import FIRST_READ_SECONDS, REREAD_SECONDS, Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.reverberation import dryness
from sidecue_models.hearing.segmentation_network import Segmentation
from sidecue_models.hearing.speaker_activity import HOP_SAMPLES, STEP
from sidecue_models.hearing.speech import Speech, finished_words, without_repeat
from sidecue_models.hearing.words import Word
from sidecue_models.settings import ModelSettings


def clauses_of(sound, cuts=None):
    """Each clause as (start, end, text, when it was reported)."""
    listener = Listener(fakes.Segmenter(), fakes.Voices(), fakes.Recogniser())
    found, time = [], 0
    for piece in np.split(sound, cuts or []):
        for speech in listener.hear(time, piece):
            found += [(c.start, c.end, c.text, listener.heard_until) for c in speech.clauses]
        time += len(piece) / RATE
    return found


def test_a_turn_is_reported_soon_after_its_pause_begins():
    [(start, end, _, reported)] = clauses_of(talk(1, (QUESTION, 1.5), 2))
    assert (start, end) == pytest.approx((1, 2.5), abs=0.04)
    assert reported < 2.9


@pytest.mark.parametrize(("seconds", "hops_early"), [(1.5, 0), (1.47, 1)])
def test_words_are_read_once_and_as_soon_as_their_tail_is_in(seconds, hops_early):
    read_at, recogniser = [], fakes.Recogniser()

    def words(*given):
        read_at.append(listener.heard_until)
        return recogniser.words(*given)

    listener = Listener(fakes.Segmenter(), fakes.Voices(), SimpleNamespace(words=words))
    heard = listener.hear(0, talk(1, (QUESTION, seconds), 2))
    [reported] = [listener.heard_until for speech in heard if speech.clauses]
    assert read_at == pytest.approx([reported - hops_early * HOP_SAMPLES / RATE])


def test_more_is_kept_from_before_an_onset_when_nobody_spoke_there():
    lengths = []

    def words(samples, timed, names):
        lengths.append(len(samples) / RATE)
        return []

    listener = Listener(fakes.Segmenter(), fakes.Voices(), SimpleNamespace(words=words))
    list(listener.hear(0, talk(1, (REMARK, 1.5), (QUESTION, 1.5), 1)))
    assert lengths == pytest.approx([1.97, 1.77], abs=0.05)


def test_a_change_of_voice_ends_a_turn_without_any_pause():
    first, second = clauses_of(talk(1, (REMARK, 1.5), (QUESTION, 1.5), 1))
    assert (first[2], second[2]) == (fakes.SCRIPT[REMARK], fakes.SCRIPT[QUESTION])
    assert second[0] == pytest.approx(2.5, abs=0.05)


def test_a_turn_starts_where_its_speaker_began_under_somebody_else():
    sound = talk(1, (REMARK, 1.5), 2) + talk(2, (QUESTION, 1.5), 1)
    spans = [(start, end) for start, end, _, _ in clauses_of(sound)]
    assert np.array(spans) == pytest.approx(np.array([(1, 2.5), (2, 3.5)]), abs=0.05)


@pytest.mark.parametrize(("first", "second"), [(REMARK, QUESTION), (QUESTION, REMARK)])
def test_long_speech_under_a_speaker_who_goes_on_is_reported_whole(first, second):
    found = clauses_of(talk(1, (first, 10), 1) + talk(3, (second, 4), 5) / 2)
    [under] = [(start, end) for start, end, text, _ in found if not text]
    assert under == pytest.approx((3, 7), abs=0.1)
    assert sum(end - start for start, end, text, _ in found if text) == pytest.approx(10, abs=0.2)


def test_speech_that_lies_wholly_under_somebody_elses_is_reported_without_words():
    sound = talk(1, (REMARK, 2), 2) + talk(1.6, (QUESTION, 0.8), 2.6)
    under, remark = clauses_of(sound)  # the first does not wait for the second to end
    assert (remark[2], under[2]) == (fakes.SCRIPT[REMARK], "")
    assert under[:2] == pytest.approx((1.6, 2.4), abs=0.05)


@pytest.mark.parametrize(
    ("first", "pause", "texts"),
    [
        ("Could you...", 0.4, ["Could you pass it?"]),
        ("Could you", 1.0, ["Could you", "Could you"]),
        ("Thank you.", 0.4, ["Thank you.", "Thank you."]),
    ],
)
def test_an_unfinished_sentence_carries_on_across_a_short_pause(first, pause, texts):
    def words(samples, timed, names):
        text = first if len(samples) < 1.5 * RATE else "Could you pass it?"
        return [Word(word, 0, 1) for word in text.split()]

    listener = Listener(fakes.Segmenter(), fakes.Voices(), SimpleNamespace(words=words))
    heard = listener.hear(0, talk(1, (QUESTION, 0.7), pause, (QUESTION, 0.7), 2))
    assert [clause.text for speech in heard for clause in speech.clauses] == texts


def heard_by_a_segmenter_that_runs_on(sound, span, text):
    """As the real one does, it hears one voice through the whole span, silence and all."""

    def activity(window):
        times = listener.heard_until - 0.041 - STEP * np.arange(293)[::-1]
        return np.outer((span[0] < times) & (times < span[1]), [1, 0, 0]).astype(np.float32)

    def words(samples, timed, names):
        readings.append(samples)
        return [Word(word, 0, 1) for word in text.split()]

    readings, recogniser = [], SimpleNamespace(words=words)
    listener = Listener(SimpleNamespace(activity=activity), fakes.Voices(), recogniser)
    heard = list(listener.listen(0, sound))
    turns = [each for each in heard if isinstance(each, Speech) and each.clauses]
    return SimpleNamespace(
        ends=[turn.stretch.end for turn in turns],
        reported=[turn.heard_at for turn in turns],
        readings=len(readings),
        spoken_until=heard[-1].spoken_until,
    )


@pytest.mark.parametrize(("text", "lull"), [("Is it on?", 0.2), ("It is on.", 0.3)])
def test_a_lull_ends_a_turn_that_the_segmenter_holds_open(text, lull):
    sound = talk(1, (QUESTION, 1.5), 4)
    heard = heard_by_a_segmenter_that_runs_on(sound, (1, 3.4), text)
    assert (heard.ends, heard.readings) == ([pytest.approx(2.55, abs=0.06)], 1)
    assert lull <= heard.reported[0] - heard.ends[0] < lull + 0.15
    assert heard.spoken_until == heard.ends[0]  # or the lull would count as a reply


def test_an_unfinished_sentence_carries_on_across_a_lull():
    sound = talk(1, (QUESTION, 1), 0.8, (QUESTION, 0.7), 3)
    heard = heard_by_a_segmenter_that_runs_on(sound, (1, 3.5), "It is on the")
    assert heard.ends == pytest.approx([3.5], abs=0.05)


def test_a_far_quieter_voice_that_follows_a_loud_one_is_not_lost():
    sound = talk(1, (REMARK, 1.5), 5) + talk(2.5, (QUESTION, 1.8), 3.2) / 10
    heard = heard_by_a_segmenter_that_runs_on(sound, (1, 4.3), "It is on.")
    assert heard.ends == pytest.approx([2.55, 4.3], abs=0.06)


def test_a_sentence_is_released_when_laughter_after_it_adds_no_words():
    heard = heard_by_a_segmenter_that_runs_on(talk(1, (QUESTION, 6), 1), (1, 7), "Is it on?")
    assert heard.reported[0] < 1 + FIRST_READ_SECONDS + REREAD_SECONDS + 0.5


def test_the_opening_of_a_long_turn_is_read_for_a_wearer_who_has_a_name():
    def read_at(names):
        listener = Listener(fakes.Segmenter(), fakes.Voices(), fakes.Recogniser(), names)
        heard = listener.hear(0, talk(1, (REMARK, 1.8), 1))
        return [speech.heard_at for speech in heard if speech.so_far]

    assert read_at(WearerNames([])) == []
    assert read_at(WearerNames(["Sam"])) == [pytest.approx(2.15, abs=0.2)]


def test_the_draft_of_a_reading_is_what_was_last_read_and_not_yet_released():
    class Revising(fakes.Recogniser):
        def words(self, samples, timed, names, draft=""):
            drafts.append(draft)
            return super().words(samples, timed, names)

    drafts = []
    listener = Listener(fakes.Segmenter(), fakes.Voices(), Revising())
    list(listener.hear(0, talk(1, (REMARK, 3.5), 1, (QUESTION, 1.5), 1)))
    assert drafts == ["", "It may rain later today.", "It may rain", ""]


def test_words_from_the_end_of_an_overlapping_turn_are_not_repeated():
    before, words = ([Word(w, 0, 0) for w in t.split()] for t in ("by the door.", "The door? Why?"))
    assert without_repeat(words, before) == words[2:]
    assert without_repeat(words, before[:1]) == words


def test_a_stretch_that_the_recogniser_fails_on_is_not_tried_again():
    def words(*_):
        raise RuntimeError

    listener = Listener(fakes.Segmenter(), fakes.Voices(), SimpleNamespace(words=words))
    with pytest.raises(RuntimeError):
        list(listener.hear(0, talk(1, (QUESTION, 1.5), 1)))
    assert list(listener.hear(listener.heard_until, talk(3))) == []


@pytest.mark.parametrize("semitones", [-4, 0, 5])
def test_the_pitch_of_the_last_syllable_is_measured_against_the_rest(semitones):
    hertz = np.repeat([150, 150 * 2 ** (semitones / 12)], [RATE, RATE // 4])
    sound = (np.cumsum(hertz / RATE) % 1 - 0.5).astype(np.float32)
    assert final_rise(sound) == pytest.approx(semitones, abs=0.3)
    assert final_rise(np.random.default_rng(0).normal(size=RATE).astype(np.float32)) is None


def test_a_scrap_of_sound_straight_after_a_turn_is_not_read():
    assert len(clauses_of(talk(1, (REMARK, 1.5), (QUESTION, 0.22), 1))) == 1
    assert len(clauses_of(talk(1, (REMARK, 1.5), 0.6, (QUESTION, 0.22), 1))) == 2


@pytest.mark.parametrize("gain", [1, 0.1])
def test_an_echo_makes_a_voice_less_dry_at_any_level(demo, gain):
    near = demo(1, 4)
    echo = np.random.default_rng(0).normal(0, 0.03, RATE // 3) * np.geomspace(1, 1e-3, RATE // 3)
    far = near + np.convolve(near, echo)[: len(near)].astype(np.float32)
    assert dryness(gain * near) > dryness(far) + 2


def test_a_question_inside_long_speech_is_not_held_back():
    found = clauses_of(talk(0.5, (QUESTION, 20), 1))
    assert len(found) > 8
    assert max(reported - end for _, end, _, reported in found) < 2
    assert sum(end - start for start, end, _, _ in found) == pytest.approx(20, abs=0.5)


@settings(max_examples=10)
@given(st.lists(st.integers(0, 4 * RATE), max_size=12).map(sorted))
def test_clauses_do_not_depend_on_chunking(cuts):
    sound = talk(0.3, (REMARK, 1), 0.5, (QUESTION, 1.2), 1)
    assert clauses_of(sound, cuts) == clauses_of(sound) != []


@pytest.mark.parametrize(
    ("text", "seconds", "count"),
    [
        ("Is it on? I think.", 3, 3),
        ("We could go to the.", 3, 0),
        ("Sam, would you like to.", 5, 0),
        ("If it is too dear, we could.", 5, 5),
        ("On and on and on and on.", 7, 5),
    ],
)
def test_unfinished_speech_is_cut_at_the_best_place(text, seconds, count):
    assert finished_words([Word(word, 0, 0) for word in text.split()], seconds) == count


def test_the_tape_keeps_only_the_recent_past():
    audio = AudioBuffer(start=100)
    for second in range(70):
        audio.append(np.full(RATE, second, np.float32))
    assert np.unique(audio.between(0, 999)).tolist() == list(range(40, 70))
    assert np.unique(audio.between(160, 162)).tolist() == [60, 61]


@pytest.fixture(scope="module")
def demo():
    sound = np.frombuffer(b"".join(piece.pcm for piece in Recording(SCENE).sound()), "<i2") / 32768
    return lambda start, end: sound[int(start * RATE) : int(end * RATE)].astype(np.float32)


def test_the_real_segmenter_tells_speech_from_silence(stages, demo):
    speaking = stages.segmenter.activity(demo(0, 5)).max(axis=1)
    assert speaking[:50].max() < 0.5 < speaking[100:200].mean()


@pytest.mark.parametrize("is_named", [False, True])
def test_only_the_default_segmenter_has_our_adapter(demo, is_named):
    window = torch.from_numpy(demo(1, 6) + demo(23, 28))[None, None]
    adapted = Segmentation(segmentation.pretrained_weights()).eval()
    with torch.no_grad():
        plain = segmentation.load_pyannote(checkpoint := segmentation.pretrained_checkpoint())(
            window
        )
        torch.testing.assert_close(adapted(window), plain, atol=0.01, rtol=0)
        adapted.adapt(segmentation.ADAPTER, segmentation.STRENGTH)
        ours = adapted(window)
    segmenter = segmentation.Segmenter(ModelSettings(segmentation=checkpoint if is_named else None))
    found = segmenter.activity(window.numpy().ravel())
    near, far = (plain, ours) if is_named else (ours, plain)
    assert 3 * np.abs(found - near.numpy()).mean() < np.abs(found - far.numpy()).mean()


def test_an_adapter_holds_what_training_changed_and_none_of_the_pretrained_weights(tmp_path):
    pretrained, path = segmentation.pretrained_weights(), tmp_path / "adapter.safetensors"
    trained, restored = Segmentation(pretrained), Segmentation(pretrained)
    trained.classifier.bias.data += 1
    trained.save(path)
    restored.adapt(path, strength=0.5)
    assert [name for name, change in load_file(path).items() if change.any()] == ["classifier.bias"]
    torch.testing.assert_close(restored.classifier.bias, pretrained["classifier.bias"] + 0.5)


def test_the_real_encoder_tells_voices_apart(stages, demo):
    spans = (1.2, 3.8), (24.7, 27.2), (4.7, 7)
    woman, again, man = (stages.voices.voice(demo(*span)) for span in spans)
    space = stages.speakers.space
    woman, again, man = map(space.place, (woman, again, man))
    assert space.log_odds(woman, again) > 0 > space.log_odds(woman, man)
    assert stages.voices.voice(demo(2, 2.025)) is None


def test_the_segmenter_rests_until_the_sound_falls():
    segmenter, reads = fakes.Segmenter(), []
    listener = Listener(
        SimpleNamespace(activity=lambda window: reads.append(0) or segmenter.activity(window)),
        fakes.Voices(),
        fakes.Recogniser(),
    )
    list(listener.hear(0, talk(3, (QUESTION, 2.5), 3)))
    assert len(reads) < 0.4 * 8.5 * RATE / HOP_SAMPLES


@pytest.mark.parametrize("seconds", [1.0, 1.12, 1.24])
def test_a_resting_segmenter_does_not_delay_a_pause(seconds):
    [(_, end, _, reported)] = clauses_of(talk(1, (QUESTION, seconds), 2))
    assert reported - end < 0.25 + HOP_SAMPLES / RATE
