"""Times the review with a two-hour session among 1,000 others. All the talk is generated.

python benchmarks/review.py [--database URL] [--others N]

It fails if the session takes a second or more to open.
"""

import argparse
import random
import shutil
import sys
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx
import psutil
from playwright.sync_api import sync_playwright
from sqlalchemy import insert

from sidecue_backend.accounts import codes, people
from sidecue_backend.database import Database, tables
from sidecue_backend.database.columns import now
from sidecue_backend.server.api.asking import COOKIE
from sidecue_backend.server.app import create_app, serving

TURN_SECONDS, TURNS_PER_CUE = 3, 10
RUNS = 5
WORDS = "we you it could think maybe lake train lunch later really about then the a to".split()
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def add_session(tx, wearer, number, minutes):
    key, chance, seconds = f"{number:016x}", random.Random(number), minutes * 60
    facts = {"device": "Phone", "seconds": seconds, "is_complete": True}
    started_at = now() - timedelta(hours=2 + number * 0.7)  # 1,000 of them fill 30 days
    tx.execute(
        insert(tables.Session).values(id=key, wearer_id=wearer, started_at=started_at, **facts)
    )
    turns, cues = [], []
    for n, start in enumerate(range(0, seconds, TURN_SECONDS)):
        who = f"Player{chance.randrange(5)}"
        span = {"session_id": key, "start": start, "end": start + 2.5, "speaker": who}
        turns.append(span | {"id": f"t{n}", "words": " ".join(chance.choices(WORDS, k=8))})
        if n % TURNS_PER_CUE == 0:
            why = {"confidence": 0.8, "reasons": ["faced you"], "sensitivity": 3, "shown": True}
            cues.append(span | why | {"id": f"c{n}", "turn": f"t{n}", "kind": "question"})
    tx.execute(insert(tables.Turn.__table__), turns)
    tx.execute(insert(tables.Cue.__table__), cues)
    return key


def processor_seconds():
    """Of the server and the browser together. Other work on the machine changes it little."""
    spent = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            spent += sum(process.cpu_times()[:4])  # with its children that have ended
    return spent


def report(what, work, runs=RUNS):
    """Gives the median time, in seconds."""
    times, spent = [], []
    for _ in range(runs):
        before, began = processor_seconds(), perf_counter()
        work()
        times.append(perf_counter() - began)
        spent.append(processor_seconds() - before)
    figures = (times[0], median(times), max(times), median(spent))
    print(f"{what:<34}", *(f"{1000 * each:>6.0f}" for each in figures), flush=True)
    return median(times)


def in_chromium(site, secret, path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page()
        page.set_default_timeout(600_000)
        page.goto(f"{site}/review/sign-in")
        page.context.add_cookies([{"name": COOKIE, "value": secret, "url": site}])

        def open_session():
            assert page.goto(site + path).ok
            page.evaluate(PAINTED)

        seconds = report("Session, painted in Chromium", open_session)
        assert page.locator("#moments > li").count() == 7200 / TURN_SECONDS / TURNS_PER_CUE
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", metavar="URL", help="an empty one (default: SQLite)")
    parser.add_argument("--others", type=int, default=1000, help="sessions of 20 minutes")
    options = parser.parse_args()
    with TemporaryDirectory() as home, closing(Database(Path(home), options.database)) as database:
        with database.begin() as tx:
            wearer = people.create(tx, "Benchmark", is_wearer=True).id
            secret = codes.issue(tx, "sign-in", wearer)
            key = add_session(tx, wearer, 0, minutes=120)
            for number in range(1, options.others + 1):
                add_session(tx, wearer, number, minutes=20)
        with (
            serving(create_app(None, database, 1)) as url,  # nobody listens, so it needs no models
            httpx.Client(cookies={COOKIE: secret}, timeout=600, trust_env=False) as client,
        ):
            site = url.replace("ws", "http")

            def ask(method, path):
                client.request(method, site + path).raise_for_status()

            print(f"{'Milliseconds':<34}  first median  worst    CPU")
            opened_in = in_chromium(site, secret, f"/review/sessions/{key}")
            for what, path in {
                "Session, the server's part": f"/review/sessions/{key}",
                "Session as JSON": f"/v1/sessions/{key}/export",
                "Week": "/review",
                "List": "/review/sessions",
                "Search for a word in none": "/review/sessions?q=zebra",
                "The same, with an accent": "/review/sessions?q=zèbre",
            }.items():
                report(what, partial(ask, "GET", path))
            report("Deleting the session", partial(ask, "DELETE", f"/v1/sessions/{key}"), runs=1)
    if opened_in >= 1:
        sys.exit(f"The session took {opened_in:.1f} s to open.")


if __name__ == "__main__":
    main()
