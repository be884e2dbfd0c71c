"""The memory and processor time of a process together with all that it has started."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

import psutil

SAMPLE_SECONDS = 0.2


class Footprint:
    def __init__(self, pid: int | None = None) -> None:
        """By default it is this process's."""
        self._process = psutil.Process(pid)
        self.peak_bytes = 0

    def cpu_seconds(self) -> float:
        """Of those that are running."""
        seconds = 0.0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:2])
        return seconds

    def sample(self) -> None:
        resident = 0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                resident += process.memory_info().rss
        self.peak_bytes = max(self.peak_bytes, resident)

    @contextmanager
    def watched(self) -> Iterator[None]:
        def watch() -> None:
            while not done.wait(SAMPLE_SECONDS):
                self.sample()

        done = Event()
        (thread := Thread(target=watch, name="footprint")).start()
        try:
            yield
            self.sample()
        finally:
            done.set()
            thread.join()

    def _family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]
