"""What a live session leaves in the log."""

import logging
from dataclasses import replace

import pytest
from fakes import ANSWER, REMARK
from household import eventually, listening

from sidecue_backend.accounts import setup
from sidecue_backend.log import recorder
from sidecue_backend.stream.observer import Opening
from sidecue_backend.stream.tokens import Tokens
from sidecue_bridge import protocol
from sidecue_models import events
from sidecue_models.conversation import Conversation


def test_by_default_it_keeps_what_happened_and_no_words(house, sam, stored, caplog, capfd):
    caplog.set_level(logging.DEBUG, "sidecue_backend")
    with house.listening() as device:
        first, second = device.get_cue(), device.get_cue()
        device.say("shown", cue=first["id"])
        device.say("verdict", cue=first["id"], right=False)
        device.say("name_player", player="Player2", name="Maya")
        device.say("bookmark", time=12)
        device.say("pause", time=20)
        device.say("continue", time=30)
        device.clock = 35
        device.play((REMARK, 1), 0.6)
        assert eventually(lambda: sam.items("/v1/sessions"))[0]["state"] == "live"
        device.finish()
    log = sam.once_over(device.path)

    assert (log["state"], log["players"]) == ("finished", {"Player2": "Maya"})
    assert log["seconds"] == pytest.approx(36.6)
    assert [(turn["speaker"], turn["start"]) for turn in log["turns"][:2]] == [
        ("Player1", pytest.approx(0.5, abs=0.1)),
        ("Player2", pytest.approx(3.5, abs=0.1)),
    ]
    kept = ("id", "turn", "kind", "speaker", "start", "end", "confidence", "reasons")
    assert log["cues"] == [
        {key: sent[key] for key in kept} | {"sensitivity": 3, "shown": shown, "verdict": verdict}
        for sent, shown, verdict in [(first, True, "wrong"), (second, False, None)]
    ]
    assert "asked a question" in first["reasons"]
    assert [(span["kind"], span["cause"], span["start"], span["end"]) for span in log["spans"]] == [
        ("bookmark", None, 12, 12),
        ("pause", None, 20, 30),
        ("gap", "lost", 30, 35),
    ]
    for words in ("What do you", "rain later"):
        assert words not in stored() + caplog.text + "".join(capfd.readouterr())


def test_words_are_kept_only_while_the_others_have_agreed(house, sam, stored, caplog, capfd):
    caplog.set_level(logging.DEBUG, "sidecue_backend")
    with house.listening() as device:
        device.say("keep_words", keep=True)
        device.wait_for(code="no_consent")
        device.play((ANSWER, 1.5), 1.4, (ANSWER, 0.6))
        device.say("keep_words", keep=True, consent=True)  # while somebody is talking
        device.play((ANSWER, 0.8), 1.2, (REMARK, 2), 1)
        device.say("keep_words", keep=False)
        device.play((ANSWER, 1.5), 1)
        device.finish()
    log = sam.once_over(device.path)
    assert [turn["words"] for turn in log["turns"]] == [
        None,
        None,
        "It may rain later today.",
        None,
    ]
    [consent] = log["spans"]
    assert (consent["kind"], consent["start"], consent["end"]) == ("words", 3.5, 8.5)
    assert "rain later" in stored()
    assert "you mean" not in stored()
    assert "rain later" not in caplog.text + "".join(capfd.readouterr())

    with house.listening() as later:  # consent ends with its session
        later.get_cue()
        later.finish()
    assert not sam.once_over(later.path)["has_words"]


def said(text, start, end, speaker=1, moment="ended"):
    facts = {"names_wearer": True, "faced_wearer": True, "may_be_wearer": False}
    weighed = events.Assessment(0.99, 0.9, moment)
    turn = events.Turn(start, end, end, speaker, text, {}, **facts, place=0, prompt="", frame=None)
    return replace(turn, assessment=weighed)


WHOLE = said("Sam, did you bring it?", 1, 4)


@pytest.mark.parametrize(
    ("keeps", "finished", "words"),
    [
        ((True, True), [WHOLE], ["Sam, did you", "bring it?"]),
        ((True, True), [said("Sam, did you brake?", 1, 2.1)], ["Sam, did you brake?"]),
        (
            (True, True),
            [said("Sam!", 1, 1.4), said("Did you bring it?", 1.4, 4)],
            ["Sam! Did you", "bring it?"],
        ),
        (
            (True, True),
            [said("Oh no.", 0.2, 1.8, speaker=2), WHOLE],
            ["Oh no.", "Sam, did you", "bring it?"],
        ),
        ((False, False), [WHOLE], [None, None]),
        ((False, True), [WHOLE], [None, "bring it?"]),
        ((True, False), [WHOLE], ["Sam, did you break?", None]),  # no word is written any more
    ],
)
def test_a_turn_that_was_cued_early_gets_its_finished_words(
    house, sam, monkeypatch, keeps, finished, words
):
    steps = iter(
        [[events.UnderWay(said("Sam, did you break?", 1, 2, moment="under way"))], finished]
    )
    monkeypatch.setattr(Conversation, "hear", lambda *_: iter(next(steps)))
    with house.listening() as device:
        device.clock = 1
        for keep in keeps:
            device.say("keep_words", keep=keep, consent=True)
            device.wait_for(type="settings")
            device.play(0.5)
        device.finish()
    log = sam.once_over(device.path)
    assert [turn["words"] for turn in log["turns"]] == words
    assert log["cues"][0]["turn"] == "t1"


def test_a_resumed_session_is_one_log_and_an_abandoned_one_is_interrupted(house, sam):
    token = Tokens(house.database).create("Sam")
    with listening(house.socket_url, token) as before:
        before.get_cue()
    with listening(house.socket_url, token, resume=before.ready["resume"]) as after:
        after.clock = before.clock
        after.get_cue()

    def is_given_up():  # a new session ends the one that its device left, once the server knows
        with listening(house.socket_url, token) as new:
            new.finish()
        return sam.get(before.path).json().get("state") == "interrupted"

    eventually(is_given_up)
    assert sam.read(before.path)["cue_count"] == 2


def test_a_session_deleted_while_live_stays_deleted_and_still_cues(house, sam, rows):
    with house.listening() as device:
        eventually(lambda: sam.delete(device.path).status_code == 204)
        assert "deleted" in device.wait_for(type="logging", working=False)["message"]
        device.get_cue()
        device.finish()
    house.close()
    assert not rows().keys() & {"sessions", "turns", "cues"}


def test_the_demo_goes_to_whoever_makes_the_first_account(house, rows):
    with setup.demo_token(house.database) as token, listening(house.socket_url, token) as device:
        device.get_cue()
        device.finish()
        eventually(lambda: "cues" in rows())
    owner = house.stranger()
    with setup.demo_pairing(house.database) as code:
        owner.post("/v1/pair", json={"code": code, "device": setup.DEMO_DEVICE})
        link = setup.first_start_path(house.database).rpartition("/")[2]
        owner.post("/v1/setup", json={"code": link, "name": "Sam", "password": "long enough"})
        assert [each["name"] for each in owner.read("/v1/devices")] == [setup.DEMO_DEVICE]
    [session] = owner.items("/v1/sessions")
    assert (session["title"], session["cue_count"]) == ("Synthetic demo", 1)
    assert [account.name for account in rows()["accounts"]] == ["Sam"]
    assert "devices" not in rows()


def turn(number, speaker="Player1"):
    times = {"start": number, "end": number + 0.5}
    return protocol.Turn(id=f"t{number}", speaker=speaker, text="private", to={}, **times)


@pytest.fixture
def noting(house, sam):
    """A recorder on a session, and a function that writes what it holds and reads it back."""
    key = house.past_session(sam, marks=())
    following = recorder.Recorder(Opening(key, 1, None, None, None, None))

    def written():
        with house.database.begin() as tx:
            while following.waiting:
                tx.execute(following.waiting.popleft())
        return sam.read(f"/v1/sessions/{key}/export")

    return following, written


def test_a_merge_relabels_the_past_and_frees_the_label(noting):
    following, written = noting
    following.note(1, turn(1, "Player3"))
    following.note(1, protocol.Settings(players={"Player3": "Maya"}))
    following.note(2, protocol.Merge(source="Player3", into="Player1"))
    following.note(2, protocol.Settings(players={"Player1": "Maya"}))
    following.note(3, turn(3, "Player3"))
    log = written()
    assert [each["speaker"] for each in log["turns"]] == ["Player1", "Player3"]
    assert log["players"] == {"Player1": "Maya"}


def test_a_full_queue_leaves_a_gap_and_still_heeds_the_end_of_consent(noting, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_WAITING", 3)
    following, written = noting
    following.note(0, protocol.KeepWords(keep=True, consent=True))
    for number in range(1, 50):
        following.note(number, turn(number))
    following.note(50, protocol.KeepWords(keep=False))
    assert len(following.waiting) == 4
    written()
    following.note(60, turn(60))
    log = written()
    assert [each["words"] for each in log["turns"]] == ["private", "private", None]
    assert [(span["cause"], span["start"], span["end"]) for span in log["spans"]] == [
        (None, 0, 50),
        ("unlogged", 3, 60),
    ]


def test_consent_that_is_given_while_the_queue_is_full_counts(noting, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_WAITING", 1)
    following, written = noting
    following.note(1, turn(1))
    following.note(2, protocol.KeepWords(keep=True, consent=True))
    written()
    following.note(3, turn(3))
    assert [each["words"] for each in written()["turns"]] == [None, "private"]


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_too_many_of_one_kind_are_told_and_crowd_out_no_other(house, sam, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_SPANS", 1)
    with house.listening() as device:
        for moment in 1, 2:
            device.say("bookmark", time=moment)
        assert "bookmarks" in device.wait_for(code="log_full")["message"]
        device.say("pause")
        device.say("continue")
        device.say("keep_words", keep=True, consent=True)
        device.get_cue()
        device.say("keep_words", keep=False)
        device.say("keep_words", keep=True, consent=True)
        assert "words" in device.wait_for(code="log_full")["message"]
        device.wait_for(type="settings", keep_words=False)
        device.finish()
    log = sam.once_over(device.path)
    assert sorted(span["kind"] for span in log["spans"]) == ["bookmark", "pause", "words"]
    assert log["has_words"]
