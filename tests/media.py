"""Writes small recordings."""

import av
import numpy as np


def write_recording(path, sound=None, rate=16000, codec="pcm_s16le", pictures=(), rotation=0):
    """`sound` is (sample,) or (channel, sample). `pictures` run at 25 a second."""
    with av.open(str(path), "w") as out:
        if pictures:
            video = out.add_stream("libx264", 25)
            video.width, video.height = pictures[0].size
            if rotation:
                video.set_display_rotation(rotation)
        if sound is not None:
            sound = np.ascontiguousarray(np.atleast_2d(sound), np.float32)
            layout = ["mono", "stereo"][len(sound) - 1]
            audio = out.add_stream(codec, rate, layout=layout)
            frame = av.AudioFrame.from_ndarray(sound, "fltp", layout)
            frame.sample_rate, frame.pts = rate, 0
            out.mux(audio.encode(frame) + audio.encode())
        for picture in pictures:
            out.mux(video.encode(av.VideoFrame.from_image(picture)))
        if pictures:
            out.mux(video.encode())
    return path
