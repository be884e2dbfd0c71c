"""When the segmenter, the one model that runs all the time, may rest."""

from sidecue_models.hearing.acoustics import loudness
from sidecue_models.hearing.audio_buffer import RATE, AudioBuffer
from sidecue_models.hearing.speaker_activity import HOP_SAMPLES, PAUSE_SAMPLES, SpeakerActivity

# Only a pause is urgent, so until the sound falls to this share of the speaker's level, it reads at
# every third hop.
LAZY_HOPS, HUSH = 3, 0.4
# Once nobody has spoken for a while, it reads only every four seconds until the level rises.
# Speech whose loudest moments do not raise the level so far is lost in the noise anyway.
IDLE_SECONDS, IDLE_HOPS, STIR = 3.0, 34, 1.5


def may_rest(audio: AudioBuffer, speakers: SpeakerActivity, unread_hops: int) -> bool:
    newest = audio.last(min(unread_hops, LAZY_HOPS) * HOP_SAMPLES)
    is_idle = audio.end - max(audio.start, speakers.spoken_until) > IDLE_SECONDS
    is_idle = is_idle and loudness(newest).max() <= STIR * audio.last(3 * RATE).std()
    is_due = unread_hops >= (IDLE_HOPS if is_idle else LAZY_HOPS)
    return not is_due and not may_have_paused(audio, speakers)


def may_have_paused(
    audio: AudioBuffer, speakers: SpeakerActivity, seconds: float = PAUSE_SAMPLES / RATE
) -> bool:
    if (stretch := speakers.current()) is None:
        return False
    spoken, newest = audio.between(stretch.start, stretch.end), audio.last(round(seconds * RATE))
    return not len(spoken) or bool(newest.std() < HUSH * spoken.std())
