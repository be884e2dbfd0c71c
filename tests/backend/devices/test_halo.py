"""`sidecue bridge halo`, the makers' SDK and our Lua app on their emulator, and a real server."""

import asyncio
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import fakes
import numpy as np
import pytest
from fakes import ANSWER, QUESTION, fake_stages, jpeg, talk
from halo_radio import Halo
from PIL import Image

from sidecue_backend.cli import main
from sidecue_backend.stream.observer import Ended
from sidecue_bridge.client import connect
from sidecue_bridge.halo.aid import SENTENCE
from sidecue_bridge.halo.glasses import AUDIO, DISPLAY, SCREEN, Glasses
from sidecue_bridge.halo.presenter import Presenter
from sidecue_bridge.kept import Kept
from sidecue_bridge.protocol import Cue, Dismiss, Hello, Pause, Shown, Wearer, WearerSettings
from sidecue_models.stages import Stages


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def is_listening(halo):
    return halo.is_recording and halo.reading() in ("Listening", "")


def ask(halo, noted):
    """Ask until a cue shows, since a stalled machine rightly drops one that has become late."""

    def shown():
        if not noted.of(Shown) and not halo.is_playing:
            halo.say(talk((QUESTION, 1.6)), then_quiet_seconds=5)
        return noted.of(Shown)

    first, *_ = until(shown)
    (cue,) = (cue for cue in noted.of(Cue) if cue.id == first.cue)
    return cue


@pytest.fixture
def halo(tmp_path, monkeypatch):
    with closing(Halo(tmp_path)) as halo:
        (tmp_path / "still.jpg").write_bytes(jpeg((640, 480)))
        monkeypatch.setattr("brilliant_ble.brilliant_ble.BleakScanner", halo)
        monkeypatch.setattr("brilliant_ble.brilliant_ble.BleakClient", halo.client)
        yield halo


@contextmanager
def worn(halo, url=None, token=None, *options):
    server = ["--url", url, "--token", token] if url else []
    with ThreadPoolExecutor() as pool:
        command = pool.submit(main, ["bridge", "halo", *server, *options])
        try:
            until(lambda: is_listening(halo) or command.done())
            yield
        finally:
            if not command.done():  # as Ctrl+C does
                tasks = asyncio.all_tasks(halo.loop)
                (task,) = (task for task in tasks if task.get_coro().__name__ == "wear")
                halo.loop.call_soon_threadsafe(task.cancel)
        assert isinstance(command.exception(), asyncio.CancelledError)
    assert halo.emulator.get_error() is None


def test_speech_becomes_a_cue_that_the_button_dismisses_and_recalls(halo, start_server, noted):
    with worn(halo, *start_server(), "--cue-seconds", "30", "--no-video"):
        until(lambda: halo.reading() == "")
        cue = ask(halo, noted)
        until(lambda: halo.reading() == cue.text)
        assert cue.text.endswith("asked you a question")

        halo.emulator.inject_button_single()
        until(lambda: halo.reading() == "")
        assert until(lambda: noted.of(Dismiss)) == [Dismiss(cue=cue.id)]
        halo.emulator.inject_button_single()
        until(lambda: halo.reading().endswith('ago: "What do you think?"'))

    assert "camera on" not in halo.printed
    assert (halo.reading(), halo.is_recording, halo.is_connected) == ("", False, False)
    assert until(lambda: noted.of(Ended)) == [Ended("finished")]


def test_the_wearer_enrols_from_the_display_and_the_computer_keeps_it_until_told(
    halo, start_server, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr(fakes, "SCRIPT", [*fakes.SCRIPT[:ANSWER], SENTENCE])
    server, file = start_server(), tmp_path / "kept.json"
    options = "--no-video", "--keep", str(file)
    with worn(halo, *server, *options, "--enrol", "--cue-seconds", "30"):
        until(lambda: halo.reading() == SENTENCE)
        halo.say(talk((ANSWER, 2.5)))
        until(lambda: halo.reading() == "Sidecue knows your voice now.")
    assert "cannot follow who faces you" in capsys.readouterr().err
    assert Kept.read(file).voice_print
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    for more, state in (((), "that this device saved"), (["--forget-voice"], "does not know")):
        with worn(halo, *server, *options, *more):
            assert state in capsys.readouterr().err
    assert Kept.read(file).voice_print is None


def test_stills_arrive_upright_and_a_pause_stops_all_capture(halo, start_server, noted, camera):
    picture = np.zeros((480, 640, 3), np.uint8)
    picture[:240, :320] = 255
    Image.fromarray(picture).save(halo.folder / "still.jpg")
    with worn(halo, *start_server(fake_stages(detectors=camera)), "--still-seconds", "1"):
        assert np.abs(until(lambda: camera.seen)[0].astype(int) - picture).mean() < 1

        halo.emulator.inject_button_double()
        until(lambda: halo.reading() == "Paused" and not halo.is_recording and noted.of(Pause))
        until(lambda: halo.printed[-1] == "camera off")
        halo.emulator.inject_button_double()
        until(lambda: is_listening(halo) and halo.printed[-1] == "camera on")


@pytest.mark.parametrize(("waited", "kept"), [(1.5, 1.5), (7.25, 3)])
def test_sound_that_a_still_held_up_is_sent_with_its_age(halo, waited, kept):
    halo.is_muted, sounds = True, []

    async def hear():
        glasses = Glasses(None, sounds.append)

        async def tell(is_done):
            while not is_done():
                await glasses.tell(None, True, 0)
                await asyncio.sleep(0.1)

        await glasses.connect(Presenter(WearerSettings()).notice("disconnected"))
        await tell(lambda: halo.is_recording)
        halo.emulator.inject_microphone_data(bytes(round(waited * 4000)))
        await tell(lambda: seconds() >= kept)
        await glasses.close()

    def seconds():
        return sum(len(sound.pcm) for sound in sounds) / 2 / AUDIO.rate

    asyncio.run(asyncio.wait_for(hear(), 60))
    assert seconds() == kept
    assert sounds[0].age >= kept - 0.061


def test_glasses_left_alone_say_so_and_come_back_to_the_same_session(halo, start_server, noted):
    with worn(halo, *start_server()):
        halo.go_away()
        until(lambda: halo.reading() == "Not connected" and not halo.is_recording)
        halo.emulator.inject_button_single()
        until(lambda: halo.reading() == "")

        halo.in_range = True
        until(lambda: is_listening(halo))
        assert ask(halo, noted).kind == "question"
        assert not noted.of(Ended)

        halo.say(talk(60.0))
        until(lambda: halo.reading() == "No sound")


def test_with_a_server_of_its_own_an_app_that_dies_says_so_and_is_started_again(halo, monkeypatch):
    monkeypatch.setattr(Stages, "load", lambda settings: fake_stages())
    with worn(halo):
        halo.emulator.inject_bluetooth_data(bytes([SCREEN, 0, 1, 0]))  # a line that is cut short
        until(lambda: halo.reading() == "Not connected" and not halo.is_recording)
        until(lambda: is_listening(halo))


def test_the_real_models_put_a_spoken_question_on_the_display(halo, start_server, stages, question):
    """The sound is kept and then sent at batch pace, so that the machine's speed plays no part."""
    url, token = start_server(stages)
    wearer = Wearer(names=["Sam"])
    hello = Hello(token=token, audio=AUDIO, wearer=wearer, display=DISPLAY, pace="batch")

    async def hear_and_show():
        sounds = []
        glasses = Glasses(None, sounds.append)

        async def tell(screen, is_done):
            while not is_done():
                await glasses.tell(screen, True, 0)
                await asyncio.sleep(0.1)

        await glasses.connect(Presenter(WearerSettings()).notice("disconnected"))
        await tell(None, lambda: halo.is_recording)
        halo.say(np.frombuffer(question, "<i2") / 32768)
        await tell(None, lambda: not halo.is_playing)
        async with connect(url, hello) as client:
            await client.send_audio(0, b"".join(sound.pcm for sound in sounds))
            await client.end()
            (cue,) = [message async for message in client if isinstance(message, Cue)]
        await tell(cue.layout, lambda: halo.reading() == cue.text)
        Image.fromarray(halo.pixels()).save(halo.folder / "halo.png")  # docs/halo.png
        await glasses.close()
        return cue

    assert asyncio.run(asyncio.wait_for(hear_and_show(), 240)).kind in ("question", "name")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Halo 08", ["--device", "Halo 09"], "Cannot connect to Halo 09: No matching device"),
        ("Frame 4F", [], "Frame 4F is not a Halo"),
        ("Halo 08", ["--name", ""], "A setting is wrong. names.0"),
        ("Halo 08", ["--teach", "Al"], "give it with --name too"),
        ("Halo 08", ["--forget-voice"], "needs the file"),
        ("Halo 08", ["--keep", __file__], "not a file that --keep wrote"),
        ("Halo 08", ["--token", "sc_wrong"], "does not know this token"),
    ],
)
def test_a_refusal_names_its_cause(halo, start_server, capsys, name, options, message):
    halo.name, (url, token) = name, start_server()
    assert main(["bridge", "halo", "--url", url, "--token", token, *options]) == 1
    assert message in capsys.readouterr().err
    assert not halo.is_connected


def test_without_the_extra_it_says_how_to_install_it(halo, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "lc3", None)
    monkeypatch.delitem(sys.modules, "sidecue_bridge.halo.glasses", raising=False)
    assert main(["bridge", "halo"]) == 1
    assert '".[halo]"' in capsys.readouterr().err
