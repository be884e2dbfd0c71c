"""Whisper with a memory on disk, so that a second run or a refit costs none of its passes."""

import hashlib
import pickle
import sqlite3
from collections import Counter
from dataclasses import replace
from pathlib import Path

from sidecue_models.hearing.whisper import Whisper
from sidecue_models.settings import ModelSettings


class RememberingWhisper(Whisper):
    """Empty the folder after any change to how `Whisper` reads."""

    def __init__(self, settings: ModelSettings, cache: Path) -> None:
        super().__init__(settings)
        self.passes = Counter()  # that were asked for, remembered or not
        self._encoded = None, None  # the newest, with its key
        self._model = f"{settings.whisper} {settings.whisper_seconds}".encode()
        self._store = sqlite3.connect(cache / "readings.sqlite", 600, isolation_level=None)
        self._store.execute("pragma synchronous = off")
        self._store.execute("create table if not exists results (key text primary key, value)")

    def read(self, samples, draft=""):
        key = hashlib.sha256(self._model + samples.tobytes()).hexdigest()

        def read():
            reading = Whisper.read(self, samples)
            self._remembered(key, lambda: samples)
            self._encoded = key, reading.encoded
            if reading.tokens:  # the times come of the writing, which a restored reading lacks
                self._remembered(f"timed {key}", lambda: Whisper.timed(self, reading))
            return replace(reading, encoded=key)

        self.passes["read"] += 1
        return self._remembered(f"read {key}", read)

    def timed(self, reading):
        return self._remembered(f"timed {reading.encoded}", None)

    def score(self, reading, hint, parts):
        self.passes["score"] += 1
        key = f"score {reading.encoded} {hint} {parts}"
        return self._remembered(
            key, lambda: Whisper.score(self, self._restored(reading), hint, parts)
        )

    def _restored(self, reading):
        if self._encoded[0] != reading.encoded:
            mel = self._log_mel(self._remembered(reading.encoded, None))
            self._encoded = reading.encoded, self._engine.encode(mel)
        return replace(reading, encoded=self._encoded[1])

    def _remembered(self, key, work):
        if row := self._store.execute("select value from results where key = ?", [key]).fetchone():
            return pickle.loads(row[0])
        result = work()
        self._store.execute(
            "insert or replace into results values (?, ?)", [key, pickle.dumps(result)]
        )
        return result
