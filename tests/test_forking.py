"""Nothing forks, in the product or in its tests.

Before a fork, OpenBLAS stops its worker threads. Another thread that is in a matrix product just
then waits for them for good. On Linux, a plain `subprocess` call uses vfork, which stops nothing;
but it forks when it is asked to change user or to run a function first.
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("accessibility", "backend", "bridge", "models", "tests")
FORKING_CALLS = {"fork", "forkpty", "ProcessPoolExecutor", "get_context", "DataLoader"}
FORKING_OPTIONS = {"preexec_fn", "user", "group", "extra_groups"}
BESIDE_BLAS = """
import subprocess, threading, numpy as np
done = threading.Event()
def multiply():
    while not done.is_set():
        np.ones((293, 270), complex) @ np.ones((270, 3), complex)
(thread := threading.Thread(target=multiply)).start()
for _ in range(30):
    subprocess.run(["true"], start_new_session=True)
done.set()
thread.join()
"""


def forks(source):
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name, options = ast.unparse(call.func), {keyword.arg for keyword in call.keywords}
        starts_program = "subprocess" in name or name.endswith("Popen")
        if name.rpartition(".")[2] in FORKING_CALLS or (
            starts_program and options & FORKING_OPTIONS
        ):
            return True
    return False


def test_no_code_forks():
    assert forks("subprocess.run(command, user='postgres')")
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")]
    assert [path for path in paths if forks(path.read_text(encoding="utf-8"))] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has been checked")
def test_a_program_can_be_started_beside_a_matrix_product():
    threads = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert (
        subprocess.run([sys.executable, "-c", BESIDE_BLAS], env=threads, timeout=120).returncode
        == 0
    )
