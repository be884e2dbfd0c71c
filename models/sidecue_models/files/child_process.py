"""Runs a conversion in a process of its own, so that a server never holds PyTorch afterwards."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

Result = TypeVar("Result")


def in_child_process(function: Callable[..., Result], *arguments: object) -> Result:
    """Return or raise what the function does. It must be one that pickle can name."""
    call = pickle.dumps((function, arguments))
    command = [sys.executable, "-P", "-m", __name__]
    done = subprocess.run(command, input=call, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise OSError("the process that prepares it stopped, perhaps for want of memory")
    result, error = pickle.loads(done.stdout)
    if error:
        raise error
    return cast(Result, result)


def _answer() -> None:
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # whatever a library prints stays out of the answer
        function, arguments = pickle.load(sys.stdin.buffer)
        outcome: tuple[object, Exception | None]
        try:
            outcome = function(*arguments), None
        except Exception as error:
            outcome = None, _portable(error)
        pickle.dump(outcome, answer)


def _portable(error: Exception) -> Exception:
    """Some libraries' errors cannot be made again from their arguments."""
    try:
        return cast(Exception, pickle.loads(pickle.dumps(error)))
    except Exception:
        return RuntimeError(str(error))


if __name__ == "__main__":
    _answer()
