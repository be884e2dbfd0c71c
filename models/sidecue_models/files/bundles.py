"""MediaPipe Tasks bundles, built from the models in the makers' last wheel that holds them."""

import struct
import zipfile
from pathlib import Path
from typing import Any

import flatbuffers
from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata
from mediapipe.tasks.metadata import schema_py_generated as tflite

from sidecue_models.files.cache import build_once
from sidecue_models.files.wheels import Wheel

WHEEL = Wheel(
    "mediapipe==0.10.21",
    {
        "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite": (
            "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
        ),
        "mediapipe/modules/face_landmark/face_landmark.tflite": (
            "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
        ),
        "mediapipe/modules/iris_landmark/iris_landmark.tflite": (
            "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f"
        ),
        "mediapipe/modules/pose_detection/pose_detection.tflite": (
            "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c"
        ),
        "mediapipe/modules/pose_landmark/pose_landmark_full.tflite": (
            "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
        ),
    },
)
IRIS_VALUES = 10 * 3


def face_bundle(cache: Path) -> Path:
    def build(path: Path) -> None:
        mesh = _read(cache, "face_landmark")
        _pad_with_irises(mesh)
        _write(path, "face", _read(cache, "face_detection_full_range_sparse"), mesh)

    return build_once(cache / "face.task", build)


def pose_bundle(cache: Path) -> Path:
    def build(path: Path) -> None:
        _write(path, "pose", _read(cache, "pose_detection"), _read(cache, "pose_landmark_full"))

    return build_once(cache / "pose.task", build)


def iris_model(cache: Path) -> Path:
    return WHEEL.unpacked(cache) / "iris_landmark.tflite"


def _read(cache: Path, name: str) -> Any:
    content = (WHEEL.unpacked(cache) / f"{name}.tflite").read_bytes()
    return tflite.ModelT.InitFromObj(tflite.Model.GetRootAsModel(content, 0))


def _write(path: Path, kind: str, detector: Any, landmarker: Any) -> None:
    _declare_input_range(detector, mean=127.5, std=127.5)
    _declare_input_range(landmarker, mean=0.0, std=255.0)
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr(f"{kind}_detector.tflite", _pack(detector, b"TFL3"))
        bundle.writestr(f"{kind}_landmarks_detector.tflite", _pack(landmarker, b"TFL3"))


def _declare_input_range(model: Any, mean: float, std: float) -> None:
    """Tasks refuses a model whose metadata does not say how to scale its pixels."""
    scaling = _table(
        metadata.ProcessUnitT,
        optionsType=metadata.ProcessUnitOptions.NormalizationOptions,
        options=_table(metadata.NormalizationOptionsT, mean=[mean], std=[std]),
    )
    content = _table(
        metadata.ContentT,
        contentPropertiesType=metadata.ContentProperties.ImageProperties,
        contentProperties=_table(metadata.ImagePropertiesT, colorSpace=metadata.ColorSpaceType.RGB),
    )
    image = _table(metadata.TensorMetadataT, name="image", content=content, processUnits=[scaling])
    graph = _table(
        metadata.SubGraphMetadataT,
        inputTensorMetadata=[image],
        outputTensorMetadata=[metadata.TensorMetadataT() for _ in model.subgraphs[0].outputs],
    )
    whole = _table(metadata.ModelMetadataT, subgraphMetadata=[graph], minParserVersion="1.0.0")
    buffer = _add(model.buffers, _table(tflite.BufferT, data=list(_pack(whole, b"M001"))))
    others = [entry for entry in model.metadata or [] if entry.name != b"TFLITE_METADATA"]
    model.metadata = [*others, _table(tflite.MetadataT, name="TFLITE_METADATA", buffer=buffer)]


def _pad_with_irises(model: Any) -> None:
    """Tasks expects 478 points, and silently misreads this mesh's 468. Add ten of zeros."""
    graph = model.subgraphs[0]

    def tensor(name: str, shape: list[int], kind: int, data: list[int] | None) -> int:
        buffer = _add(model.buffers, _table(tflite.BufferT, data=data))
        table = _table(tflite.TensorT, name=name, shape=shape, type=kind, buffer=buffer)
        return _add(graph.tensors, table)

    widths = list(struct.pack("<8i", *[0] * 7, IRIS_VALUES))
    padding = tensor("padding", [4, 2], tflite.TensorType.INT32, widths)
    padded = tensor("padded_mesh", [1, 1, 1, 478 * 3], tflite.TensorType.FLOAT32, None)
    pad = tflite.BuiltinOperator.PAD
    code = _table(tflite.OperatorCodeT, builtinCode=pad, deprecatedBuiltinCode=pad)
    mesh, presence = map(int, graph.outputs)
    graph.operators.append(
        _table(
            tflite.OperatorT,
            opcodeIndex=_add(model.operatorCodes, code),
            inputs=[mesh, padding],
            outputs=[padded],
        )
    )
    graph.outputs = [padded, presence]


def _table(kind: Any, **fields: object) -> Any:
    table = kind()
    vars(table).update(fields)
    return table


def _add(items: list[Any], item: object) -> int:
    items.append(item)
    return len(items) - 1


def _pack(table: Any, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder(0)
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())
