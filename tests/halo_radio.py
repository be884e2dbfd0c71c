"""The makers' emulator behind a stand-in for the Bluetooth library, so that their SDK runs too."""

import asyncio
import threading
import time
from functools import cache
from itertools import product
from types import SimpleNamespace

import lc3
import numpy as np
from halo_emulator import EmulatorBrilliantMsg, HaloEmulator
from halo_emulator.display import DisplayBuffer

ROOM = np.random.default_rng(0).normal(0, 3e-4, 160)  # a real microphone never gives zeros
# The emulator has no camera. This one takes still.jpg, and needs as long as a real one may.
CAMERA = """
local file, ready_at
frame.camera = {
  power_save = function(asleep) print(asleep and 'camera off' or 'camera on') end,
  capture = function()
    file, ready_at = io.open(FOLDER .. '/still.jpg', 'rb'), frame.time.utc() + 1
  end,
  image_ready = function() return frame.time.utc() > ready_at end,
  read = function(count) return file:read(count) end,
}
"""


@cache
def _glyphs():
    display, glyphs = DisplayBuffer(), {}
    display.set_font(0, 16)
    for code in range(32, 127):
        display.clear()
        display.text(chr(code), 1, 3)
        glyphs[np.asarray(display.get_image())[:19, :16, :3].any(axis=2).tobytes()] = chr(code)
    return glyphs


def _read_line(ink, top):
    for y, left in product(range(top - 8, top + 1), range(16)):
        cells = (ink[y : y + 19, x : x + 16].tobytes() for x in range(left, 272, 16))
        if all(letters := [_glyphs().get(cell) for cell in cells]):
            return "".join(letters).strip()
    return "(unreadable)"


class Halo:
    """Stands where bleak's scanner and client do."""

    mtu_size = 247
    is_muted = False  # so that a test can fill the microphone's buffer itself
    _backend = None

    def __init__(self, folder):
        self.name, self.in_range, self.is_connected = "Halo 08", True, False
        self.folder, self.printed, self._notify = folder, [], None
        self.emulator = HaloEmulator(folder, print_handler=self._print)
        listener = EmulatorBrilliantMsg(self.emulator)
        listener.register_data_response_handler(self, range(256), lambda d: self._send(b"\1" + d))
        self.services = SimpleNamespace(get_service=lambda _: self)
        self._sound, self._is_over = [], False
        self._encoder = lc3.Encoder(10_000, 16_000)
        self._microphone = threading.Thread(target=self._record)
        self._microphone.start()

    def close(self):
        self._is_over = True
        self._microphone.join()
        self.emulator.stop()

    def say(self, samples, then_quiet_seconds=0):
        """The microphone hears these in real time, and then a quiet room again."""
        frames = samples[: len(samples) // 160 * 160].reshape(-1, 160)
        self._sound = [*frames, *[ROOM] * (100 * then_quiet_seconds)]

    @property
    def is_playing(self):
        return bool(self._sound)

    @property
    def is_recording(self):
        return self.emulator._microphone.status() == "streaming"

    def go_away(self):
        self.in_range = self.is_connected = False
        self.loop.call_soon_threadsafe(self._on_lost, self)

    def pixels(self):
        return np.asarray(self.emulator.get_framebuffer().convert("RGB"))

    def reading(self):
        """The words on the display, read from its pixels."""
        ink = np.pad(self.pixels().any(axis=2), 16)
        rows = ink.any(axis=1)
        tops = [y for y in np.flatnonzero(rows) if not rows[y - 3 : y].any()]
        return " ".join(_read_line(ink, top) for top in tops)

    def _record(self):
        due = time.monotonic()
        while not self._is_over:
            frame = self._sound.pop(0) if self._sound else ROOM
            if self.is_recording and not self.is_muted:
                self.emulator.inject_microphone_data(self._encoder.encode(frame.tolist(), 40))
            time.sleep(max(0, (due := due + 0.01) - time.monotonic()))

    def _print(self, text):
        self.printed.append(text)
        self._send(text.encode()[: self.mtu_size - 3])

    def _send(self, packet):
        assert len(packet) <= self.mtu_size - 3
        if self.is_connected and self._notify:
            asyncio.run_coroutine_threadsafe(self._notify(None, bytearray(packet)), self.loop)

    # What the SDK calls.

    async def find_device_by_filter(self, matches, **_):
        return self if self.in_range and matches(self, None) else None

    def client(self, device, disconnected_callback, **_):
        self._on_lost, self.loop = disconnected_callback, asyncio.get_running_loop()
        return self

    async def connect(self):
        self.is_connected = True

    async def disconnect(self):
        self.is_connected = False

    def get_characteristic(self, uuid):
        return None if self.name.startswith("Frame") and uuid.startswith("7a230005") else uuid

    async def start_notify(self, _, handler):
        self._notify = handler

    async def write_gatt_char(self, _, data, response):
        if data[0] == 1:
            self.emulator.inject_bluetooth_data(data[1:])
        elif data[0] in (3, 4):  # break, and reset
            await asyncio.to_thread(self.emulator.stop)
            self.emulator._event_queue.drain()
            self.emulator.connect()
        elif data.startswith(b"require"):
            camera = CAMERA.replace("FOLDER", repr(self.folder.as_posix()))
            (self.folder / "main.lua").write_text(camera + data.decode())
            self.emulator.start()
        else:
            self.emulator.execute_lua(data.decode())
