"""Once a session is over, the models that sessions share hold none of its words."""

import gc

import fakes
from fakes import REMARK, fake_stages, talk

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import End, Hello
from sidecue_bridge.recording import AUDIO


def copies():
    """Of the script's rare word. Any cache or container of Python's is searched."""
    gc.collect()
    held, seen, count = gc.get_objects(), set(), 0
    while held:
        parts = [p for p in gc.get_referents(*held) if not gc.is_tracked(p) and id(p) not in seen]
        seen.update(map(id, parts))
        count += sum(type(part) is str and "uokka" in part and part[0] != "u" for part in parts)
        held = [part for part in parts if type(part) in (tuple, dict)]
    return count


def test_a_sessions_words_go_with_it(stages, monkeypatch):
    monkeypatch.setattr(fakes, "SCRIPT", ["Did she feed your quokka?"] * 3)
    before = copies()
    session = Session(fake_stages(referent=stages.referent), Hello(token="", audio=AUDIO))
    session.feed(Audio(0, talk(0.5, (REMARK, 2), 1)))
    session.feed(End())
    assert copies() > before
    del session
    assert copies() <= before
