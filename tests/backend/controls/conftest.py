import fakes
import pytest
from table import READER, SENTENCE, Table

from sidecue_bridge.protocol import (
    Wearer,
)


@pytest.fixture(autouse=True)
def say(monkeypatch):
    """Sets what a voice says from now on."""
    script = [*fakes.SCRIPT[:READER], SENTENCE]
    monkeypatch.setattr(fakes, "SCRIPT", script)
    return script.__setitem__


@pytest.fixture
def voice_print():
    table = Table(wearer=Wearer(keep_voice=True))
    table.enrol(0.5, (READER, 2.5), 1)
    assert table.session.settings.voice_print not in repr(table.session.settings)
    return table.session.settings.voice_print
