"""The JSON Schema of the text messages. `python -m sidecue_bridge.protocol.schema` prints it."""

import json
from typing import Any

from pydantic import TypeAdapter

from sidecue_bridge.protocol.envelope import Envelope
from sidecue_bridge.protocol.from_client import FROM_CLIENT
from sidecue_bridge.protocol.from_server import FROM_SERVER


def schema() -> dict[str, Any]:
    sides: dict[str, TypeAdapter[Any]] = {
        "ClientMessage": FROM_CLIENT,
        "ServerMessage": FROM_SERVER,
    }
    unions, shared = TypeAdapter.json_schemas(
        [(name, "validation", adapter) for name, adapter in sides.items()]
    )
    types = shared["$defs"] | {
        name: {"oneOf": unions[name, "validation"]["oneOf"]} for name in sides
    }
    for definition in types.values():
        if "type" in definition.get("properties", {}):  # it has a default in Python alone
            definition["required"] = ["type", *definition.get("required", [])]
    envelope = Envelope.model_json_schema()
    types["Envelope"] = envelope | {"description": "Any of the server's messages may have these."}
    types["ServerMessage"]["$ref"] = "#/$defs/Envelope"
    for field in types["Wearer"]["properties"].values():  # what is left out is left as it was
        field.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Sidecue protocol, version 1",
        "oneOf": [{"$ref": f"#/$defs/{name}"} for name in sides],
        "$defs": types,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
