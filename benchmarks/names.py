"""How often the wearer's name is heard, and how often it is heard when nobody said it.

    uv run --with piper-tts benchmarks/names.py FIGURE DATA [--snr 10] [--session]

alone   real people saying "Alexa"
calls   50 names called inside sentences, by ten synthetic voices
talk    talk about the wearer, with the same names
others  other real speech and noise, heard by a wearer of each of 25 of the names
fit     refits the model that decides whether a name was said
letters refits the letter-to-sound rules

docs/names.md describes the method. Synthetic speech, Whisper's readings and the sessions' traces
are kept in --cache. Empty it after any change to hearing.
"""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from naming import letters, measuring, speech
from naming.readings import RememberingWhisper

from sidecue_models.hearing.words import Recogniser
from sidecue_models.settings import ModelSettings

FIGURES = ["alone", "calls", "talk", "others"]


def main() -> None:
    settings = ModelSettings()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figure", choices=[*FIGURES, "fit", "letters"])
    parser.add_argument("data", type=Path, help="the folder with names/, voices/ and noise/")
    parser.add_argument("--snr", type=float, help="add a restaurant, so many dB under the speech")
    parser.add_argument("--session", action="store_true", help="count a whole session's cues")
    parser.add_argument("--taught", action="store_true", help="another voice teaches each name")
    parser.add_argument("--rounds", type=int, default=4, help="of the 50 names, in sentences")
    parser.add_argument("--every", type=int, default=1, help="take only every nth clip")
    parser.add_argument("--first", type=int, default=0, help="from this one, to share out a run")
    parser.add_argument("--voices", type=Path, help="Kokoro's, which `npm pack kokoro-js` holds")
    parser.add_argument("--cache", type=Path, default=settings.cache / "names-benchmark")
    args = parser.parse_args()
    if args.figure == "letters":
        return letters.fit()
    if args.session and args.taught:
        parser.error("--taught measures the recogniser alone")

    voices = speech.Voices(args.cache, args.voices)
    whisper = RememberingWhisper(settings, args.cache)
    recogniser = Recogniser(settings, whisper)
    if args.figure == "fit":
        from naming import fitting

        spoken = list(fitting.utterances(args.data, voices))
        return fitting.fit(list(fitting.cases(spoken, whisper)), whisper)
    chosen = slice(args.first, None, args.every)
    if args.figure == "others":
        clips = measuring.others(args.data)[chosen]
    elif args.figure == "alone":
        clips = measuring.alone(args.data)[chosen]
    else:
        clips = measuring.sentences(args.figure, voices, chosen, args.rounds)
    room = measuring.Room(args.data, args.snr)

    if args.figure == "others":
        clips, hours = measuring.false_names(recogniser, clips, room)
        share = whisper.passes["score"] / whisper.passes["read"]
        print(f"Extra passes of Whisper for each reading: {share:.3f}")
    if args.session:
        from naming import sessions

        from sidecue_models.stages import Stages

        with closing(Stages.load(settings)) as stages:
            played = sessions.Sessions(replace(stages, recogniser=recogniser), room, args.cache)
            if args.figure == "others":
                sessions.count_false_cues(played, clips, hours)
            else:
                sessions.count_cues(played, recogniser, clips)
    elif args.figure != "others":
        taught = measuring.taught(recogniser, clips, voices) if args.taught else {}
        measuring.count_names(recogniser, clips, room, taught)


if __name__ == "__main__":
    main()
