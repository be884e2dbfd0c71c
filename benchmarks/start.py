"""Start `sidecue serve`, play a recording to it, and give what it and its children took.

    python benchmarks/start.py [RECORDING]

It measures whichever Sidecue this Python imports, so it can be run on two versions in turn.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil

SIDECUE = [sys.executable, "-m", "sidecue_backend"]


def taken(pid):
    family = [server := psutil.Process(pid), *server.children(recursive=True)]
    return {
        "cpu_seconds": round(sum(sum(each.cpu_times()[:4]) for each in family), 1),
        "resident_mb": sum(each.memory_info().rss for each in family) // 2**20,
        "processes": len(family),
    }


def is_listening(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/healthz"):
        return True
    return False


def main():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with TemporaryDirectory() as home:
        os.environ["SIDECUE_HOME"], began = home, time.monotonic()
        with subprocess.Popen([*SIDECUE, "serve", "--port", str(port)], stdout=2) as server:
            try:
                while not is_listening(port):
                    if server.poll() is not None:
                        sys.exit("The server stopped.")
                    time.sleep(0.5)
                seconds = round(time.monotonic() - began, 1)
                print(json.dumps({"listening": taken(server.pid) | {"seconds": seconds}}))
                for recording in sys.argv[1:]:
                    token = subprocess.check_output([*SIDECUE, "token", "create", "Sam"], text=True)
                    flags = ["--url", f"ws://127.0.0.1:{port}", "--token", token.strip()]
                    replay = [*SIDECUE, "replay", recording, "--fast", "--name", "Sam", *flags]
                    subprocess.run(replay, stdout=2, check=True)
                    print(json.dumps({"played": taken(server.pid)}))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
