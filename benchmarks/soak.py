"""One wearer in real time, over a link that is cut and with a database that is locked.

    python benchmarks/soak.py [--minutes 120] [--cuts 100] [--fake-models]

The demo scene plays in a loop. It prints the figures as JSON, and fails if a turn, a cue or a merge
was lost or doubled, if the log lacks one, or if memory or delay has grown.
"""

import argparse
import asyncio
import json
import random
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from sqlalchemy import func, select

from sidecue_backend.cli.commands.demo import SCENE, WEARER
from sidecue_backend.cli.commands.serve import local_server
from sidecue_backend.database import Database, tables
from sidecue_backend.stream.tokens import Tokens
from sidecue_backend.telemetry.instrumentation import Counted
from sidecue_bridge.client import connect
from sidecue_bridge.protocol import Cue, Hello, Merge, Ready, Turn, Wearer
from sidecue_bridge.recording import AUDIO, Recording, Sound
from sidecue_models.settings import ModelSettings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import fakes
from relay import relayed

STALL_SECONDS = (0.1, 0.5)  # a link delivers nothing for so long, and is then cut
LOCK_SECONDS, LOCK_EVERY_SECONDS = 20, 600
# A cue that is made with less time left than the longest stall and retry may rightly expire.
SAFE_SECONDS = 1.5
MOST_GROWTH_MB, MOST_GROWTH_SECONDS = 100, 0.25  # from the second quarter to the last


def scene(is_fake):
    """One round's length, and its (time when complete, capture time, is sound, payload)."""
    if is_fake:
        parts = (fakes.REMARK, 2), 1, (fakes.QUESTION, 1.5), 1, (fakes.ANSWER, 1.5), 1
        data = fakes.pcm(fakes.talk(*parts))
        items = [Sound(at / 32000, data[at : at + 3200]) for at in range(0, len(data), 3200)]
    else:
        items = Recording(SCENE).media(fps=10)
    media = [
        (item.complete_at, item.time, is_sound, item.pcm if is_sound else item.jpeg())
        for item in items
        for is_sound in [isinstance(item, Sound)]
    ]
    return media[-1][0], media


class Soak:
    def __init__(self, options, path):
        self.options, self.path, self.seconds = options, path, 60 * options.minutes
        self.told, self.received, self.memory = [], [], []  # each of (time, what)

    async def run(self, url, token):
        hello = Hello(token=token, audio=AUDIO, wearer=Wearer(names=[WEARER]), subscribe=["turn"])
        media = scene(self.options.fake_models)
        async with (
            relayed(url) as (relay, near),
            connect(near, hello) as client,
            asyncio.TaskGroup() as group,
        ):
            for job in self.play(client, *media), self.cut(client, relay), self.lock(client):
                group.create_task(job)
            async for message in client:
                if isinstance(message, Turn | Cue | Merge | Ready):
                    self.received.append((client.now(), message))

    async def play(self, client, length, media):
        clock = asyncio.get_running_loop().time
        began = clock()
        for start in (length * number for number in range(round(self.seconds / length))):
            self.memory.append((start, psutil.Process().memory_info().rss / 2**20))
            if self.options.fake_models and start == 3 * length:
                await client.enrol(start - 2.6, start - 0.9)  # which merges a player into Player0
            for due, time, is_sound, payload in media:
                await asyncio.sleep(began + start + due - clock())
                await (client.send_audio if is_sound else client.send_frame)(start + time, payload)
        await client.end()

    async def cut(self, client, relay):
        rng, slot = random.Random(0), self.seconds / (self.options.cuts + 1)
        for number in range(self.options.cuts):
            await asyncio.sleep(slot * (number + rng.uniform(0.3, 1)) - client.now())
            rng.choice([relay.stall, relay.stall_answers])()
            await asyncio.sleep(rng.uniform(*STALL_SECONDS))
            relay.cut()
            relay.lost.clear()

    async def lock(self, client):
        for start in count(min(self.seconds, LOCK_EVERY_SECONDS) / 2, LOCK_EVERY_SECONDS):
            if start + LOCK_SECONDS > self.seconds:
                return
            await asyncio.sleep(start - client.now())
            with closing(sqlite3.connect(self.path, 60, check_same_thread=False)) as other:
                await asyncio.to_thread(other.execute, "BEGIN EXCLUSIVE")
                await asyncio.sleep(LOCK_SECONDS)

    def figures(self, database):
        readies = [message for _, message in self.received if isinstance(message, Ready)]
        found = {
            "minutes": self.options.minutes,
            "cuts": self.options.cuts,
            "resumes": len(readies),
        }
        found["sessions_lost"] = max(0, len({ready.session for ready in readies}) - 1)
        for name, kind in ("turns", Turn), ("cues", Cue), ("merges", Merge):
            told = [(time, message) for time, message in self.told if isinstance(message, kind)]
            got = Counter(key(m) for _, m in self.received if isinstance(m, kind))
            due = Counter(key(m) for time, m in told if is_in_time(time, m))
            found[name] = len(told)
            found[f"{name}_lost"] = (due - got).total()
            found[f"{name}_doubled"] = (got - Counter(key(m) for _, m in told)).total()
        arrived = sum(isinstance(message, Cue) for _, message in self.received)
        found["cues_expired"] = found["cues"] - found["cues_lost"] - arrived
        with database.begin() as tx:
            for name, table in ("turns", tables.Turn), ("cues", tables.Cue):
                logged = tx.scalar(select(func.count()).select_from(table))
                found[f"{name}_unlogged"] = found[name] - logged
        delays = [(time, time - m.end) for time, m in self.received if isinstance(m, Turn)]
        found["memory_mb"], found["delay_p50"] = map(self.by_quarter, (self.memory, delays))
        return found

    def by_quarter(self, timed):
        quarters = [[v for time, v in timed if int(4 * time / self.seconds) == n] for n in range(4)]
        return [round(median(values), 2) if values else None for values in quarters]


def key(message):
    return getattr(message, "id", message)


def is_in_time(time, message):
    return not isinstance(message, Cue) or message.expires_at - time >= SAFE_SECONDS


def faults(figures):
    found = [n for n, v in figures.items() if n.endswith(("_lost", "_doubled", "_unlogged")) and v]
    found += [name for name in ("turns", "cues") if not figures[name]]
    for name, most in ("memory_mb", MOST_GROWTH_MB), ("delay_p50", MOST_GROWTH_SECONDS):
        _, early, _, late = figures[name]
        if early is None or late is None or late - early > most:
            found.append(name)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--cuts", type=int, default=100)
    parser.add_argument("--fake-models", action="store_true", help="tones, to try the stream alone")
    options = parser.parse_args()
    if options.minutes < 1 or not 0 <= options.cuts <= 30 * options.minutes:
        parser.error("give a minute or more, and at most 30 cuts for each")
    models, note = fakes.fake_stages() if options.fake_models else ModelSettings(), Counted.note

    def note_and_keep(counted, time, event):
        if isinstance(event, Turn | Cue | Merge):
            soak.told.append((time, event))
        note(counted, time, event)

    with TemporaryDirectory() as home, closing(Database(Path(home))) as database:
        soak = Soak(options, Path(home, "sidecue.db"))
        with patch.object(Counted, "note", note_and_keep), local_server(database, models) as url:
            asyncio.run(soak.run(url, Tokens(database).create(WEARER)))
        figures = soak.figures(database)
    print(json.dumps(figures | {"failed": (failed := faults(figures))}, indent=1))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
