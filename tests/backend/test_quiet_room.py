"""A live session in a quiet room wakes seldom, and still hears whoever then speaks."""

import asyncio
from unittest.mock import Mock, call

import numpy as np
from fakes import QUESTION, pcm, talk
from household import listening

from sidecue_backend.stream.load_shedding import DOZE_SECONDS
from sidecue_bridge.protocol import Kind, Media


def test_messages_gather_only_once_it_is_quiet_and_a_question_is_still_heard(
    start_server, monkeypatch
):
    monkeypatch.setattr(asyncio, "sleep", sleep := Mock(wraps=asyncio.sleep))
    rng = np.random.default_rng(0)

    def dozes_after(*parts):
        sound = talk(*parts)
        sound += rng.normal(0, 0.001, len(sound)).astype(np.float32)
        sleep.reset_mock()
        device.socket.send(Media(Kind.AUDIO, device.clock, pcm(sound)).pack())
        device.clock += len(sound) / 16000
        device.wait_for(type="status", heard_until=device.clock)
        return call(DOZE_SECONDS) in sleep.call_args_list

    with listening(*start_server(), pace="live", subscribe=["turn"]) as device:
        dozes = [dozes_after(part) for part in (1, 3, 1, (QUESTION, 1.5), (QUESTION, 0.5))]
        assert dozes == [False, False, True, True, False]
        device.say("end")
        assert device.wait_for(type="turn")["text"].startswith("What do you think?")
