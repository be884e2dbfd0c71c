"""What Halo's display shows, and what its one button does. It has no clock and no link."""

from anyascii import anyascii

from sidecue_accessibility.heard import WEARER
from sidecue_accessibility.layout import Screen
from sidecue_accessibility.wording import NO_LINES, OWN_VOICE, STATES, State
from sidecue_bridge.halo.glasses import DISPLAY, Press
from sidecue_bridge.protocol import (
    Action,
    AskRecap,
    Bookmark,
    Caption,
    Continue,
    Control,
    CorrectSpeaker,
    Cue,
    Dismiss,
    IgnorePlayer,
    Layout,
    Merge,
    Outcome,
    Pause,
    Ready,
    Recap,
    ServerMessage,
    Speaking,
    Verdict,
    WearerSettings,
)

NOTICE_SECONDS = 2.0
PAGE_FACTOR = 2  # a page of a recap stays this many times as long as a cue
WORKING: tuple[State, ...] = ("listening", "behind")

Offer = tuple[str, Control]


class Presenter:
    def __init__(self, settings: WearerSettings) -> None:
        self._screen = Screen(DISPLAY, settings)
        self._small_screen = Screen(DISPLAY, settings.model_copy(update={"text_size": "normal"}))
        self._page_seconds = PAGE_FACTOR * settings.cue_seconds
        self._state: State = "disconnected"
        self._pages: list[Layout] = []
        self.cue: Cue | None = None  # while it shows
        self._until = 0.0
        self._on_hold: Action | Control | None = None  # what a long press on these pages sends
        self._offers: list[Offer] = []  # what single presses go through, after these pages
        self._speaking: Layout | None = None
        self._caption: tuple[Layout, float] | None = None  # and until when

    @property
    def is_free(self) -> bool:
        """The display has said that it listens, and has nothing for the wearer to read."""
        return self._state == "listening" and not self._pages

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
        if state != "listening":
            return self.notice(state)
        return self._caption[0] if self._caption and now < self._caption[1] else self._speaking

    def take(self, message: ServerMessage, now: float) -> None:
        """Words are laid out here, since the font has only ASCII."""
        match message:
            case Merge(into=into) if self.cue and self.cue.speaker == message.source:
                if into == WEARER:
                    self._say(OWN_VOICE, now)
            case Recap():
                nothing = message.text if message.words else NO_LINES
                self.tell([line.text for line in message.lines] or [nothing], now)
                self._on_hold = Bookmark(missed=True)
            case Outcome():
                self.tell([message.text], now)
            case Cue(layout=Layout() as layout) if "text" in message.channels:
                self._show([layout], now + message.seconds, message)
            case Speaking(text=None) | Ready():
                self._speaking = None
            case Speaking(speaker=speaker, text=str(name), direction=direction):
                self._speaking = self._screen.caption(speaker, anyascii(name), direction)
            case Caption(speaker=speaker, direction=direction):
                name, words = anyascii(message.name), anyascii(message.text)
                layout = self._screen.caption(speaker, name, direction, words)
                self._caption = layout, now + message.seconds

    def tell(self, texts: list[str], now: float) -> None:
        pages = [page for text in texts for page in self._screen.pages(anyascii(text))]
        self._show(pages, now + self._page_seconds)

    def prompt(self, text: str, until: float) -> None:
        """Something to say aloud. It is in the small font, so that it is all on one page."""
        self._show(self._small_screen.pages(anyascii(text)), until)

    def clear(self) -> None:
        self._show([], 0)
        self._speaking = self._caption = None

    def press(self, press: Press, state: State, now: float) -> Action | Control | None:
        cue = self.cue
        if press == Press.DOUBLE:
            return Continue() if state == "paused" else Pause()
        if state not in WORKING:
            return None
        if press == Press.LONG:
            return self._hold(now)
        if not self._pages:
            return AskRecap()
        if self._offers:
            (text, action), *rest = self._offers
            self.tell([text], now)
            self._on_hold, self._offers = action, rest
            return None
        self._turn_page(now)
        return Dismiss(cue=cue.id) if cue else None

    def _hold(self, now: float) -> Action | Control:
        if cue := self.cue:
            self._say("Marked wrong", now)
            self._offers = [("Hold: that was me", CorrectSpeaker(turn=cue.turn, is_wearer=True))]
            if whom := cue.person or cue.speaker:
                self._offers.append(("Hold: ignore that voice", IgnorePlayer(player=whom)))
            return Verdict(cue=cue.id, right=False)
        action = self._on_hold or Bookmark()
        if isinstance(action, Bookmark):
            self._say("Marked as missed" if action.missed else "Bookmarked", now)
        else:
            self._show([], 0)  # its outcome follows
        return action

    def _say(self, text: str, now: float) -> None:
        self._show(self._screen.pages(text), now + NOTICE_SECONDS)

    def _turn_page(self, now: float) -> None:
        on_hold = self._on_hold
        self._show(self._pages[1:], now + self._page_seconds)
        self._on_hold = on_hold if self._pages else None

    def _show(self, pages: list[Layout], until: float, cue: Cue | None = None) -> None:
        self._pages, self._until, self.cue = pages, until, cue
        self._on_hold, self._offers = None, []
