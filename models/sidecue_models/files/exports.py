"""PyTorch modules, exported once and run on ONNX Runtime.

On a CPU that is faster, above all for short inputs, and it leaves Python free for the other stages.
"""

import warnings
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnxruntime
import torch

from sidecue_models.files.cache import announce, build_once

VERSION = 1  # raise it when an exported module's code changes


def export(
    module: torch.nn.Module,
    example: Sequence[torch.Tensor],
    cache: Path,
    varying: Sequence[Sequence[int]] = (),
    int8: Sequence[str] = (),
    quietly: bool = False,
    opset: int | None = None,
) -> Path:
    """`varying` gives each input's axes of any length, and `int8` the operators to quantise."""
    kind = type(module).__name__.strip("_").lower()

    def build(path: Path) -> None:
        import onnx
        from onnxruntime.quantization import quant_utils, quantize_dynamic

        if not quietly:
            announce(f"Preparing the {kind} model for this processor")
        names = [f"input{i}" for i in range(len(example))]
        axes: Mapping[str, Sequence[int]] = dict(zip(names, map(list, varying), strict=False))
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                module,
                tuple(example),
                path,
                input_names=names,
                dynamic_axes=axes,
                opset_version=opset,
            )
        if int8:  # seven bits, since eight overflow on processors without VNNI
            model = onnx.load(path)
            quant_utils.add_pre_process_metadata(model)  # or it advises a step that is not needed
            quantize_dynamic(model, path, list(int8), per_channel=True, reduce_range=True)

    checksum = 0
    for weights in module.state_dict().values():
        checksum = zlib.crc32(weights.contiguous().numpy().data, checksum)
    name = f"{kind}-{VERSION}-{checksum:08x}.onnx"
    return build_once(cache / "onnx" / name, build)


class Exported:
    """Any number of threads may call it at once."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, *inputs: torch.Tensor) -> list[torch.Tensor]:
        given = {f"input{i}": tensor.contiguous().numpy() for i, tensor in enumerate(inputs)}
        return list(map(torch.from_numpy, self._session.run(None, given)))
