"""The first moments of somebody's speech, before the listener has anything to report of it."""

from sidecue_models.hearing.audio_buffer import RATE, AudioBuffer, Samples
from sidecue_models.hearing.interfaces import SpeakerEmbedding
from sidecue_models.hearing.listener import GAP_SECONDS
from sidecue_models.hearing.speaker_activity import Stretch
from sidecue_models.hearing.speech import Activity, Speech

SOUNDING_SECONDS = 0.2  # speech that was heard this lately has not stopped
SHORTEST_SECONDS = 0.3  # a voice model needs about this much, and lips need three frames
LONGEST_SECONDS = 1.3  # by then the listener has reported it
NO_LANE = -1


class Onsets:
    """Each look costs one pass of the voice model. Nothing is learnt from it, or traced."""

    def __init__(self, voices: SpeakerEmbedding, time: float) -> None:
        self._voices, self._tape = voices, AudioBuffer(time)
        self._began = time  # the speech under way began no earlier

    def hear(self, time: float, samples: Samples) -> None:
        if abs(time - self._tape.end) > GAP_SECONDS:
            self._tape, self._began = AudioBuffer(time), time
        self._tape.append(samples)

    def note(self, speech: Speech) -> None:
        if speech.clauses and speech.stretch.closed:
            self._began = max(self._began, speech.stretch.end)

    def look(self, activity: Activity) -> Speech | None:
        start, end = self._began, activity.spoken_until
        if activity.heard_at - end > SOUNDING_SECONDS:
            self._began = activity.heard_at
        elif SHORTEST_SECONDS <= end - start <= LONGEST_SECONDS:
            samples = self._from_its_rise(self._tape.between(start, end))
            if (seconds := len(samples) / RATE) >= SHORTEST_SECONDS:
                stretch = Stretch(end - seconds, end, NO_LANE, closed=False, overlapped=0.0)
                return Speech(stretch, self._voices.voice(samples), samples, (), activity.heard_at)
        return None

    @staticmethod
    def _from_its_rise(samples: Samples) -> Samples:
        """The segmenter rests in a lull, so the span may begin with some of that lull."""
        levels = abs(samples)
        return samples[(levels > levels.max(initial=0) / 4).argmax() :] if len(levels) else samples
