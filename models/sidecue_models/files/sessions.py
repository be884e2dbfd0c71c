"""Runs exported models on ONNX Runtime. Any number of threads may share a session."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray


def session(path: Path, is_urgent: bool = False) -> Any:
    """A model that a cue waits for gets a second thread, which sleeps when it has no work."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(2, os.cpu_count() or 1) if is_urgent else 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for every length of input
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def optimise(path: Path) -> None:
    """Do once, in the file, the rewriting that is most of the time that loading a graph takes."""
    options, rewritten = onnxruntime.SessionOptions(), path.with_suffix(".optimised")
    # The one level above this would tie the file to this kind of processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(rewritten)
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    rewritten.replace(path)


def run(session: Any, *inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
    """For a model from `files.exports.export`, which numbers its inputs."""
    given = {f"input{i}": np.ascontiguousarray(array) for i, array in enumerate(inputs)}
    return list(session.run(None, given))
