"""Describes what programs may rely on. `python tests/surface.py` prints it for a release."""

import inspect
import json
import pkgutil
from argparse import ArgumentParser, _SubParsersAction
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

PACKAGES = ("sidecue_accessibility", "sidecue_backend", "sidecue_bridge", "sidecue_models")


def parameters(function):
    """Such as "a, b=, *c=": = marks a default, and * a parameter that is given only by name."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # it is not callable, or is built in
        return None
    return ", ".join(
        "*" * (p.kind is p.KEYWORD_ONLY) + p.name + "=" * (p.default is not p.empty)
        for p in found
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    )


def modules():
    names = [
        found.name
        for package in PACKAGES
        for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        if "._" not in found.name
    ]
    return {name: dict(_definitions(import_module(name))) for name in names}


def _definitions(module):
    for name, value in vars(module).items():
        is_own = getattr(value, "__module__", None) == module.__name__
        if name.startswith("_") or not (is_own or name in getattr(module, "__all__", ())):
            continue
        # Pydantic leaves a name such as Page[Turn] in whichever module first writes it.
        if not (name.isidentifier() and (inspect.isclass(value) or inspect.isroutine(value))):
            continue
        yield name, parameters(value)
        for member, held in vars(value).items() if is_own and inspect.isclass(value) else ():
            is_code = isinstance(held, property) or inspect.isroutine(held)
            is_ours = not (member.startswith("_") or member == "model_post_init")
            if is_code and is_ours:
                yield f"{name}.{member}", parameters(getattr(value, member))


def commands():
    """For each command, its flags with their choices. One that must be given ends in "!"."""
    from sidecue_backend.cli import main

    with (
        patch.object(ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse,
        suppress(SystemExit),
    ):
        main([])
    return dict(_commands(parse.call_args.args[0]))


def _commands(parser):
    flags = {}
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for inner in action.choices.values():
                yield from _commands(inner)
        else:
            for flag in action.option_strings or [action.dest]:
                flags[flag + "!" * action.required] = " ".join(map(str, action.choices or ()))
    yield parser.prog, flags


def variables():
    from sidecue_backend.settings import ServerSettings
    from sidecue_models.settings import ModelSettings

    return sorted(
        (settings.model_config["env_prefix"] + field).upper()
        for settings in (ServerSettings, ModelSettings)
        for field in settings.model_fields
    )


def routes():
    from fastapi.routing import iter_route_contexts

    from sidecue_backend.database import Database
    from sidecue_backend.server.app import create_app

    with TemporaryDirectory() as home, closing(Database(Path(home))) as database:
        app = create_app(None, database, 1)
    return sorted(
        f"{method} {route.path}"
        for route in iter_route_contexts(app.routes)
        for method in getattr(route, "methods", None) or ["ANY"]
    )


def messages():
    """For each type in the protocol, its fields. One that is always there ends in "!"."""
    from sidecue_bridge.protocol.schema import schema

    return {
        name: " ".join(
            field + "!" * (field in kind.get("required", ())) for field in kind["properties"]
        )
        for name, kind in schema()["$defs"].items()
        if "properties" in kind
    }


if __name__ == "__main__":
    parts = (modules, commands, variables, routes, messages)
    print(json.dumps({part.__name__: part() for part in parts}, indent=1))
