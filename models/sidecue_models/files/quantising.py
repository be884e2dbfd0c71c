"""Makes an ONNX language model multiply in eight bits."""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

LARGEST_BLOCK = 64
# Signed weights multiply twice as fast as unsigned ones, but with all eight bits they overflow on
# processors without VNNI.
STEPS = 63


def quantise_rotated(path: Path) -> None:
    """A language model has a few activations that are hundreds of times the rest, and one scale for
    them all would leave the others no precision.

    So each input is rotated by a Hadamard matrix, which spreads those over a block of channels, and
    each token gets a scale of its own. The weights are rotated alike, so the product is unchanged.
    """
    model = onnx.load(path)
    graph, nodes, rotated = model.graph, [], set()
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in constants:
            nodes.append(node)
            continue
        (given, name), [product] = node.input, node.output
        weights = numpy_helper.to_array(constants[name])
        block = math.gcd(len(weights), LARGEST_BLOCK)
        rotation = (hadamard(block) / math.sqrt(block)).astype(np.float32)
        if given not in rotated:
            rotated.add(given)
            nodes += _rotating(given, rotation, len(weights), graph.initializer)
        weights = (rotation @ weights.reshape(-1, block, weights.shape[1])).reshape(weights.shape)
        scales = np.maximum(np.abs(weights).max(axis=0) / STEPS, 1e-12)
        steps = np.rint(weights / scales).astype(np.int8)
        constants[name].CopyFrom(numpy_helper.from_array(steps, name))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        inputs, unscaled = [f"{given}.even", name, f"{name}.scales"], f"{product}.unscaled"
        nodes += [
            helper.make_node("DynamicQuantizeMatMul", inputs, [unscaled], domain="com.microsoft"),
            helper.make_node("Mul", [unscaled, f"{given}.scale"], [product]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, path)


def _rotating(
    given: str, rotation: np.ndarray, width: int, constants: list[TensorProto]
) -> list[NodeProto]:
    """The nodes that give an input's rotated rows, each from -1 to 1, and their scales."""
    for name, array in {
        "rotation": rotation,
        "by block": np.array([-1, len(rotation)], np.int64),
        "by row": np.array([1, -1, width], np.int64),
        "last axis": np.array([-1], np.int64),
        "least": np.array(1e-12, np.float32),
    }.items():
        constants.append(numpy_helper.from_array(array, f"{given}.{name}"))

    def step(operator: str, inputs: list[str], output: str) -> NodeProto:
        named = [f"{given}.{name}" if name else given for name in inputs]
        return helper.make_node(operator, named, [f"{given}.{output}"])

    return [
        step("Reshape", ["", "by block"], "blocks"),
        step("MatMul", ["blocks", "rotation"], "rotated"),
        step("Reshape", ["rotated", "by row"], "rows"),
        step("Abs", ["rows"], "sizes"),
        step("ReduceMax", ["sizes", "last axis"], "largest"),
        step("Max", ["largest", "least"], "scale"),
        step("Div", ["rows", "scale"], "even"),
    ]
