"""Gives up on a Ray that has died or never starts. Left alone, its calls would wait for good."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import Popen
from threading import Event, Thread, main_thread
from time import monotonic

from sidecue_backend.errors import UsageError

POLL_SECONDS = 0.2
GRACE_SECONDS = 20.0  # for Ray's own shutdown, which may hang as well


class Watchdog:
    def __init__(self, start_seconds: float) -> None:
        self.is_started = False  # there is no deadline once this is set
        self.processes: dict[str, Popen[bytes]] = {}  # those of Ray's that must not end, by name
        self._seconds, self._deadline = start_seconds, monotonic() + start_seconds
        self._cause: str | None = None

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """For the main thread, which it interrupts. The block then raises UsageError."""
        left = Event()
        # Ray's compiled waits heed a KeyboardInterrupt, and SIGINT may be ignored under `nohup`.
        before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
        (thread := Thread(target=self._watch, args=(left,), daemon=True)).start()
        try:
            yield
        except BaseException:
            if self._cause:
                raise UsageError(self._cause) from None
            raise
        finally:
            left.set()
            thread.join()
            signal.signal(signal.SIGUSR1, before)

    def _watch(self, left: Event) -> None:
        while not (cause := self._fault()):
            if left.wait(POLL_SECONDS):
                return
        self._cause = cause
        signal.pthread_kill(main_thread().ident or 0, signal.SIGUSR1)
        if not left.wait(GRACE_SECONDS):
            print(f"sidecue: {cause}", file=sys.stderr, flush=True)
            os._exit(1)  # Ray's processes end with their parent

    def _fault(self) -> str | None:
        for name, process in [*self.processes.items()]:
            if process.poll() is not None:
                what = "has stopped" if self.is_started else "did not start"
                return f"Ray {what}: its {name} ended with code {process.returncode}."
        if not self.is_started and monotonic() > self._deadline:
            return (
                f"Ray and its replicas did not start within {self._seconds:g} seconds. Check that "
                "Ray can be reached and has a CPU for each replica, or raise --start-seconds."
            )
        return None
