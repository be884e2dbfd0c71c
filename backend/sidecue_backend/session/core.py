"""A session's core. Timed input goes in and messages come out; it has no socket and no clock."""

from collections.abc import Iterable, Iterator

from sidecue_backend.session.pcm import Audio
from sidecue_backend.session.presenter import Presenter
from sidecue_backend.session.requests import request_for
from sidecue_backend.session.turns import Reworded
from sidecue_bridge.protocol import (
    Action,
    Control,
    Cue,
    End,
    Enrol,
    Error,
    Hello,
    Pause,
    ServerMessage,
    Settings,
    TeachName,
)
from sidecue_models.conversation import Conversation
from sidecue_models.errors import DataError
from sidecue_models.events import Event, Outcome
from sidecue_models.hearing.name_forms import is_pronounceable
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.viewer import Viewer, decode
from sidecue_models.stages import Stages
from sidecue_models.trace import Record
from sidecue_models.wearer.requests import Teaching

Input = Audio | Sighting | Control | Pause | End


class Session:
    """`look` and `follow` are slow. They share no state, so each may have a thread of its own.

    `tell` and `act` are quick, and share a third.
    """

    def __init__(self, stages: Stages, hello: Hello) -> None:
        self._presenter = Presenter(hello)
        self._names = self.settings.wearer.names, self.settings.wearer.taught
        self._unheeded: str | None = None  # an unpronounceable name, while it is being taught
        self._viewer = Viewer(stages.detectors)
        self._conversation = Conversation(stages, *self._names)
        self.refusal: Error | None = None  # of a part of the hello, for the client to be told
        if hello.voice_print is not None:
            try:
                self._presenter.choices.know(self._conversation.restore_voice(hello.voice_print))
            except DataError as error:
                self.refusal = Error(code="bad_voice_print", message=str(error))

    @property
    def settings(self) -> Settings:
        return self._presenter.settings

    @property
    def samples_wanted(self) -> int:
        """Less sound than this leads to no event, so it may as well wait for more."""
        return self._conversation.samples_wanted

    def look(self, time: float, jpeg: bytes) -> Sighting:
        return self._viewer.see(time, decode(jpeg, self._presenter.camera.mirrored))

    def hurry(self, is_hurried: bool) -> None:
        """While it is hurried, a turn whose frame is not ready is decided without one."""
        self._conversation.is_hurried = is_hurried

    def feed(self, given: Input) -> list[Event]:
        return list(self.follow(given))

    def follow(self, given: Input) -> Iterator[Event]:
        """The work is done as the events are read, so that a cue need not wait for later ones."""
        if isinstance(given, TeachName):  # or a guess at its sound could hide what was heard
            self._unheeded = None if is_pronounceable(given.name) else given.name
        self._heed_choices()
        for event in self._events(given):
            if isinstance(event, Outcome) and isinstance(event.request, Teaching):
                self._unheeded = None
            yield event

    def _events(self, given: Input) -> Iterator[Event]:
        match given:
            case Audio():
                yield from self._conversation.hear(given.time, given.samples)
            case Sighting():
                yield self._conversation.see(given)
            case Enrol(sentence=None):
                yield from self._conversation.enrol(given.start, given.end)
            case Pause():
                yield from self._conversation.pause()
            case End():
                yield from self._conversation.finish()
            case _:
                request = request_for(given, self._presenter.spans, self._presenter.ids)
                yield from self._conversation.ask(request)

    def replay(self, record: Record) -> Iterator[Event]:
        """Take a trace's record, in place of the sound or the frame that it came from."""
        self._heed_choices()
        return self._conversation.follow([record])

    def tell(self, events: Iterable[Event], now: float | None) -> Iterator[ServerMessage]:
        """The messages that follow from these events, given that the capture clock reads `now`.

        With None, each turn is as old as it was when the sound allowed it to be reported. Turns
        are always among them, for the log; `is_due` says which messages the client gets.
        """
        for event in events:
            yield from self._presenter.tell(event, now)

    def take_reworded(self) -> Reworded | None:
        """What the last event told has changed in an earlier turn. It is for the log alone."""
        reworded, self._presenter.reworded = self._presenter.reworded, None
        return reworded

    def act(self, action: Action, now: float) -> list[ServerMessage]:
        """Do what the wearer asks, and give the answer. A refusal raises ProtocolError."""
        return self._presenter.act(action, now)

    def withdraw(self, cue: Cue) -> None:
        """It was never delivered, so it starts no cooldown."""
        self._presenter.withdraw(cue)

    def is_due(self, message: ServerMessage) -> bool:
        return self._presenter.is_due(message)

    def _heed_choices(self) -> None:
        choices, conversation = self._presenter.choices, self._conversation
        heeded = [name for name in choices.wearer.names if name != self._unheeded]
        if (names := (heeded, choices.wearer.taught)) != self._names:
            conversation.set_names(*names)
            self._names = names
        conversation.forecasts = self._presenter.wants_forecasts
        conversation.watches_onsets = "speaking" in choices.subscribed
        conversation.reports_speaking = not {"speaking", "caption"}.isdisjoint(choices.subscribed)
