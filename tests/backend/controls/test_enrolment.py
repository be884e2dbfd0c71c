"""The wearer enrols their voice, and may save it."""

import base64
import hashlib
from dataclasses import replace

import numpy as np
import pytest
from fakes import QUESTION, REMARK, fake_stages
from table import READER, Table, code, of

from sidecue_bridge.protocol import (
    Enrol,
    ForgetVoice,
    Pause,
    ProtocolError,
    parse_client_message,
)
from sidecue_models.errors import DataError
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.people.voice_space import VoicePrint
from sidecue_models.wearer.reading import parts_read
from sidecue_models.wearer.saved_voice import SavedVoices


@pytest.mark.parametrize(
    ("texts", "parts"),
    [
        (["This is my own voice.", "I am reading these words out loud now."], [0, 1]),
        (["this is my own boys I'm reading these words out loud"], [0]),
        (["This is my own voice.", "I am.", "What?", "I am reeding those words out loud."], [0, 3]),
        (["This is my own voice."], []),
        (["This is my own voice."] * 3, []),
        (["I am going to the shop now, is this my bag or your own?"], []),
        (["now loud out words these reading am I voice own my is this"], []),
        (["", "..."], []),
    ],
)
def test_a_reading_may_be_misheard_but_not_partial_or_other_talk(texts, parts):
    assert (
        parts_read("This is my own voice. I am reading these words out loud now.", texts) == parts
    )


def test_only_whoever_reads_the_sentence_is_enrolled():
    table = Table()
    told = table.enrol(0.5, (REMARK, 2), 1, (READER, 2.5), 1, seconds=8)
    assert code(told) == "done"
    assert [(s.voice, s.voice_print) for s in of("settings", told)] == [("enrolled", None)]
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


@pytest.mark.parametrize(
    ("parts", "failure"), [((0.5, (QUESTION, 2), 5), "other_words"), ((8,), "no_speech")]
)
def test_a_companion_or_silence_fails_and_the_companion_still_gives_cues(parts, failure):
    table = Table()
    assert code(table.enrol(*parts)) == failure
    assert table.session.settings.voice == "unknown"
    assert of("cue", table.hear((QUESTION, 1.5), 1))


def test_a_long_reading_is_answered_only_once_the_reader_has_stopped():
    table = Table()
    told = table.enrol(0.5, (READER, 8), 1, seconds=10)
    kinds = [message.type for message in told]
    assert (code(told), kinds[-1]) == ("done", "outcome")
    assert kinds.count("turn") > 1
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


def test_a_pause_answers_an_enrolment_that_waits():
    table = Table()
    assert not of("outcome", table.enrol(1))
    assert code(table.give(Pause())) == "no_speech"


def test_a_reading_replaces_an_earlier_enrolment_and_a_failure_does_not():
    table = Table()
    table.give(Enrol(start=0, end=3))
    assert (table.speaker_of(REMARK), table.session.settings.voice) == ("Player0", "enrolled")
    assert code(table.enrol(8)) == "no_speech"
    assert table.speaker_of(REMARK) == "Player0"
    assert code(table.enrol(0.5, (READER, 2.5), 1)) == "done"
    assert (table.speaker_of(READER), table.speaker_of(REMARK)) == ("Player0", "Player1")


def test_a_sentence_that_anybody_might_say_is_refused():
    with pytest.raises(ProtocolError, match="6 words"):
        parse_client_message(
            '{"type": "enrol", "start": 0, "end": 5, "sentence": "It is . . . me"}'
        )


def test_a_saved_voice_is_known_at_once_until_it_is_forgotten(voice_print):
    table = Table(voice_print=voice_print)
    settings = table.session.settings
    assert (settings.voice, settings.voice_print) == ("saved", voice_print)
    assert table.speaker_of(READER) == "Player0"
    [settings] = table.give(ForgetVoice())
    assert (settings.voice, settings.voice_print) == ("unknown", None)
    assert table.speaker_of(READER) == "Player1"


def test_a_print_that_is_damaged_or_another_models_is_refused_and_the_session_goes_on(voice_print):
    fingerprint, point, checksum = voice_print.split(".")

    def holding(*values):
        data = np.array(values, "<f4").tobytes()
        checksum = hashlib.sha256(data).hexdigest()[:16]
        return f"{fingerprint}.{base64.b64encode(data).decode()}.{checksum}"

    assert Table(voice_print=holding(0, 0, 1)).session.refusal is None
    damaged = [
        holding(1, 0),
        holding(0, 0, 0),
        holding(np.nan, 0, 1),
        holding(1e30, 0, 0),
        holding(),
    ]
    damaged += ["", "é.é.é", voice_print[:-1], f"{fingerprint}.B{point[1:]}.{checksum}"]
    tables = [(Table(voice_print=each), "damaged") for each in damaged]
    tables.append((Table(fake_stages(voice_model="other"), voice_print=voice_print), "another"))
    for table, cause in tables:
        refusal = table.session.refusal
        assert (refusal.code, refusal.fatal, cause in refusal.message) == (
            "bad_voice_print",
            False,
            True,
        )
        assert table.session.settings.voice == "unknown"
    assert table.speaker_of(READER) == "Player1"


def test_a_refitted_space_refuses_the_prints_of_the_last():
    space = SpeakerModel.load().space
    written = SavedVoices("", None, space).write(VoicePrint(np.ones_like(space.spread), 3))
    assert len(written) < 8192
    with pytest.raises(DataError, match="another voice model"):
        SavedVoices("", None, replace(space, projection=space.projection * 1.01)).read(written)
