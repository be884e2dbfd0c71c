"""Stores an ONNX model's weights in eight bits, in blocks."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

BLOCK = 64
INT8_ARITHMETIC = 4  # ONNX Runtime's accuracy level


def quantise_in_blocks(path: Path) -> None:
    """Each block of weights and of activations gets its own scale.

    A language model has a few activations that are hundreds of times the rest. With one scale for
    a whole tensor, those leave no precision for the others.
    """
    model = onnx.load(path)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        weights = constants.get(node.input[1]) if node.op_type == "MatMul" else None
        if weights is None or weights.dims[0] % BLOCK:
            continue
        inputs, outputs = weights.dims
        blocks = numpy_helper.to_array(weights).T.reshape(outputs, -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=-1, keepdims=True) / 127, 1e-12)
        steps = (np.rint(blocks / scales) + 128).astype(np.uint8)
        weights.CopyFrom(numpy_helper.from_array(steps, weights.name))
        model.graph.initializer.append(numpy_helper.from_array(scales.ravel(), f"{weights.name}.s"))
        node.op_type, node.domain = "MatMulNBits", "com.microsoft"
        node.input.append(f"{weights.name}.s")
        settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK}
        settings["accuracy_level"] = INT8_ARITHMETIC
        node.attribute.extend(helper.make_attribute(*each) for each in settings.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, path)
