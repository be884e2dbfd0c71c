"""What Halo's display shows, and what its one button does. It has no clock and no link."""

from anyascii import anyascii

from sidecue_accessibility.heard import WEARER
from sidecue_accessibility.layout import Screen
from sidecue_accessibility.wording import OWN_VOICE, STATES, State
from sidecue_bridge.halo.glasses import DISPLAY, Press
from sidecue_bridge.protocol import (
    Action,
    AskRecap,
    Bookmark,
    Continue,
    Cue,
    Dismiss,
    Layout,
    Merge,
    Pause,
    Recap,
    Verdict,
    WearerSettings,
)

NOTICE_SECONDS = 2.0
PAGE_FACTOR = 2  # a page of a recap stays this many times as long as a cue
WORKING: tuple[State, ...] = ("listening", "behind")


class Presenter:
    def __init__(self, settings: WearerSettings) -> None:
        self._screen = Screen(DISPLAY, settings)
        self._page_seconds = PAGE_FACTOR * settings.cue_seconds
        self._state: State = "disconnected"
        self._pages: list[Layout] = []
        self.cue: Cue | None = None  # while it shows
        self._until = 0.0

    def notice(self, state: State) -> Layout:
        return self._screen.pages(STATES[state])[0]

    def screen(self, state: State, now: float) -> Layout | None:
        """Blank only while Sidecue is listening. No cue covers the news that it has stopped."""
        if state not in WORKING:
            self.clear()
        elif self._state not in WORKING and state == "listening" and not self._pages:
            self._say(STATES[state], now)
        elif self._pages and now >= self._until:
            self._turn_page(now)
        self._state = state
        if self._pages:
            return self._pages[0]
        return None if state == "listening" else self.notice(state)

    def take(self, message: Cue | Recap | Merge, now: float) -> None:
        if isinstance(message, Merge):
            if self.cue and (self.cue.speaker, WEARER) == (message.source, message.into):
                self._say(OWN_VOICE, now)
        elif isinstance(message, Recap):  # laid out here, since the font has only ASCII
            self._show(self._screen.pages(anyascii(message.text)), now + self._page_seconds)
        elif message.layout and "text" in message.channels:
            self._show([message.layout], now + message.seconds, message)

    def clear(self) -> None:
        self._show([], 0)

    def press(self, press: Press, state: State, now: float) -> Action | None:
        cue = self.cue
        if press == Press.DOUBLE:
            return Continue() if state == "paused" else Pause()
        if state not in WORKING:
            return None
        if press == Press.LONG:
            self._say("Marked wrong" if cue else "Bookmarked", now)
            return Verdict(cue=cue.id, right=False) if cue else Bookmark()
        if not self._pages:
            return AskRecap()
        self._turn_page(now)
        return Dismiss(cue=cue.id) if cue else None

    def _say(self, text: str, now: float) -> None:
        self._show(self._screen.pages(text), now + NOTICE_SECONDS)

    def _turn_page(self, now: float) -> None:
        self._show(self._pages[1:], now + self._page_seconds)

    def _show(self, pages: list[Layout], until: float, cue: Cue | None = None) -> None:
        self._pages, self._until, self.cue = pages, until, cue
