"""What the wearer has chosen, and what the session knows of them: all that `settings` says."""

from sidecue_accessibility.layout import Screen
from sidecue_accessibility.players import PlayerNames
from sidecue_accessibility.policy import CuePolicy
from sidecue_accessibility.settings import MOST_SAYINGS
from sidecue_accessibility.theme import Theme
from sidecue_bridge import protocol
from sidecue_bridge.protocol import Direction, Wearer, WearerSettings
from sidecue_models.events import Known
from sidecue_models.hearing.name_forms import is_pronounceable
from sidecue_models.people.players import label

AHEAD_DEGREES = 12


class Choices:
    def __init__(self, hello: protocol.Hello) -> None:
        self.camera, self._display, self.subscribed = hello.camera, hello.display, hello.subscribe
        # A device that brings a print is keeping it, unless it says otherwise.
        defaults = WearerSettings(keep_voice=bool(hello.voice_print))
        self.policy = CuePolicy(defaults.changed(hello.wearer))
        self.players, self._known = PlayerNames(), Known()
        self.screen: Screen | None = None
        self.settings = protocol.Settings()
        self.settle()

    @property
    def wearer(self) -> WearerSettings:
        return self.policy.settings

    def configure(self, given: protocol.Configure) -> protocol.Settings:
        self.camera = given.camera or self.camera
        self._display = given.display or self._display
        if given.subscribe is not None:
            self.subscribed = given.subscribe
        return self.change(given.wearer)

    def change(self, wearer: Wearer) -> protocol.Settings:
        self.policy.settings = self.wearer.changed(wearer)
        return self.settle()

    def teach(self, name: str, saying: str) -> protocol.Settings:
        sayings = [*(old for old in self.wearer.taught.get(name, ()) if old != saying), saying]
        return self.change(Wearer(taught=self.wearer.taught | {name: sayings[-MOST_SAYINGS:]}))

    def know(self, known: Known) -> protocol.Settings:
        self._known = known
        return self.settle()

    def settle(self, **changes: bool) -> protocol.Settings:
        wearer, known = self.wearer, self._known
        derived = {
            "wearer": wearer,
            "theme": Theme.of(wearer),
            "players": {**self.players.given},
            "voice": known.voice,
            "voice_print": known.voice_print if wearer.keep_voice else None,
            "ignored": [label(player) for player in known.ignored],
            "unpronounceable": [
                name
                for name in wearer.names
                if not is_pronounceable(name, wearer.taught.get(name, ()))
            ],
        }
        self.settings = self.settings.model_copy(update=derived | changes)
        self.screen = Screen(self._display, wearer) if self._display else None
        return self.settings

    def direction(self, place: float | None) -> Direction | None:
        if place is None:
            return None
        degrees = (place - 0.5) * self.camera.fov_degrees
        return "ahead" if abs(degrees) <= AHEAD_DEGREES else "left" if degrees < 0 else "right"
