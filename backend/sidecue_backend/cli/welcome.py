"""What a server prints once it is ready: the next step, as a link and as a QR code."""

import os
import sys
import webbrowser
from dataclasses import dataclass
from io import StringIO
from threading import Thread

import segno

from sidecue_backend.accounts import codes, setup
from sidecue_backend.database import Database
from sidecue_backend.server.network import pairing_link
from sidecue_bridge.link import stream_url

WHITE_ON_BLACK = "\x1b[97;40m{}\x1b[0m"  # on a light terminal, the code would be inverted


@dataclass(frozen=True)
class Lan:
    """The server as the home network sees it."""

    origin: str
    sha256: str


def say_ready(database: Database, local: str) -> str | None:
    """Gives the path of the first start, if there is no account yet."""
    _say(f"Sidecue is ready. Ctrl+C stops it. Programs connect to {stream_url(local)}\n")
    if path := setup.first_start_path(database):
        _say(f"To begin, make your account:\n  {local}{path}\n")
    else:
        _say(f"Listen:    {local}/\nYour log:  {local}/review\n")
    return path


def greet(database: Database, local: str, lan: Lan | None) -> str:
    """Gives the page that a browser on this computer should open."""
    path = say_ready(database, local)
    if lan is None:
        _say(f"To use a phone, start again with: {as_typed('serve --lan')}")
        return local + (path or "/")
    if path:
        _say("Or do it on a phone on this network. Scan this:")
        link = lan.origin + path
    else:
        with database.begin() as tx:
            owner = setup.owner(tx)
            assert owner is not None
            link = pairing_link(lan.origin, codes.issue(tx, "pairing", owner.id), lan.sha256)
        minutes = codes.LIFETIMES["pairing"].seconds // 60
        _say(f"A phone that is paired opens {lan.origin}/")
        _say(f"To pair one for {owner.name}, scan this. It works once, for {minutes} minutes:")
    _say(f"{qr_code(link)}\n  {link}\n")
    _say("The phone will warn that the connection is not private, because this computer made the")
    _say("certificate itself. Choose Advanced or Show Details, and go on. The SHA-256 to compare:")
    _say(f"  {lan.sha256}")
    return local + (path or "/")


def as_typed(command: str) -> str:
    """Whoever started this with `uv run` has no `sidecue` on their path."""
    return f"{'uv run ' * ('UV_RUN_RECURSION_DEPTH' in os.environ)}sidecue {command}"


def qr_code(link: str) -> str:
    segno.make_qr(link).terminal(drawn := StringIO(), border=2, compact=True)
    style = WHITE_ON_BLACK if sys.stderr.isatty() else "{}"
    return "\n".join(f"  {style.format(line)}" for line in drawn.getvalue().splitlines())


def open_browser(link: str) -> None:
    """In a thread, since some browsers do not return until they are closed."""
    Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
