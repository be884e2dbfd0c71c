"""Show that Sidecue, once its models are cached, needs no network and tries to reach none.

    python tools/check_offline.py [RECORDING]

It runs `sidecue replay` in real time, in a network namespace that has only loopback, and has strace
record every address that any process or thread connects or sends to. The default recording is the
demo's first quarter-minute at each end of a long quiet. It needs Linux, unshare, ip and strace.
"""

import json
import re
import subprocess
import sys
import time
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import AUDIO, Recording

LEAST_SECONDS = 120  # some libraries report on a timer
TALK_SECONDS, QUIET_SECONDS = 15, 110
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "sh"]
TRACED = ["strace", "-f", "-qq", "--seccomp-bpf", "-s0", "--signal=none"]
CALLS = "--trace=connect,sendto,sendmsg,sendmmsg,getsockname"
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"')


def main(arguments: list[str]) -> int:
    with TemporaryDirectory() as scratch:
        trace = Path(scratch, "trace")
        recording = arguments[0] if arguments else write_quiet(Path(scratch, "quiet.wav"))
        replay = [sys.executable, "-m", "sidecue_backend", "replay", recording, "--json"]
        command = [*ISOLATED, *TRACED, CALLS, "-o", trace, *replay, "--name=Sam"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            told = [(time.monotonic(), json.loads(line)["type"]) for line in process.stdout]
        own, outside = destinations(trace.read_text() if trace.exists() else "")

    seconds = told[-1][0] - told[0][0] if told else 0
    turns, cues = (sum(kind == wanted for _, kind in told) for wanted in ("turn", "cue"))
    print(f"A session of {seconds:.0f} s gave {turns} turns and {cues} cues.")
    print(f"Its own addresses: {own}. Attempts to reach any other: {outside}.")
    faults = {
        "The replay failed. Are the models cached? Run `sidecue demo` first.": process.returncode,
        f"The session was shorter than {LEAST_SECONDS} s.": seconds < LEAST_SECONDS,
        "Nothing was heard.": not turns,
        "strace missed the replay's own connection, so it could have missed others.": not own,
        "Sidecue tried to reach the network.": outside,
    }
    print("\n".join(fault for fault, holds in faults.items() if holds) or "Sidecue works offline.")
    return int(any(faults.values()))


def destinations(trace: str) -> tuple[list[str], list[str]]:
    """Those that the traced processes hold themselves, and the rest.

    A name server or a proxy on loopback is among the rest.
    """
    held: set[str] = set()
    reached: set[str] = set()
    for line in trace.splitlines():
        found = held if "getsockname" in line else reached
        found.update(f"{host}:{port}" for port, host in ADDRESS.findall(line))
    return sorted(reached & held), sorted(reached - held)


def write_quiet(path: Path) -> Path:
    talk = b"".join(piece.pcm for piece in Recording(SCENE).sound() if piece.time < TALK_SECONDS)
    hiss = np.random.default_rng(0).integers(-8, 9, QUIET_SECONDS * AUDIO.rate, dtype="<i2")
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, AUDIO.rate, 0, "NONE", ""))
        out.writeframes(talk + hiss.tobytes() + talk)
    return path


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
