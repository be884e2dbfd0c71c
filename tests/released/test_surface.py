"""A program that was written against the release keeps working. Additions pass."""

import json
import subprocess
import sys
import tomllib
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name

import pytest
import surface

import sidecue_accessibility._aliases
import sidecue_backend
import sidecue_models._aliases

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text())
ALIASES = tomllib.loads(Path(sidecue_backend.__file__).with_name("aliases.toml").read_text())


def takes_every_call(new, old):
    new, old = ([p for p in (text or "").split(", ") if p] for text in (new, old))
    in_order = [p.strip("=") for p in old if not p.startswith("*")]
    return (
        [p.strip("=") for p in new[: len(in_order)]] == in_order
        and {p.strip("*=") for p in old} <= {p.strip("*=") for p in new}
        and {p.strip("*") for p in new if "=" not in p} <= {p.strip("*") for p in old}
    )


@pytest.mark.parametrize(
    ("new", "is_kept"),
    [
        ("a, b=, *c=", True),
        ("a=, b=, d=, c=", True),
        ("a, b, *c=", False),
        ("b=, a=, *c=", False),
        ("a, *b=, *c=", False),
        ("a, b=", False),
        ("a, b=, *c=, *d", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(new, is_kept):
    assert takes_every_call(new, "a, b=, *c=") == is_kept


@pytest.mark.parametrize("name", RELEASED["modules"])
def test_a_module_keeps_its_functions_and_classes(name):
    module = import_module(name)
    for path, old in RELEASED["modules"][name].items():
        new = surface.parameters(attrgetter(path)(module))
        assert old is None or takes_every_call(new, old), f"{path}({old}) is now ({new})"


def test_every_command_keeps_its_flags_and_needs_no_new_one():
    commands = surface.commands()
    for command, old in RELEASED["commands"].items():
        new = {flag.strip("!"): choices for flag, choices in commands[command].items()}
        for flag, choices in old.items():
            allowed = new[flag.strip("!")].split()
            assert not allowed or set(choices.split() or [None]) <= set(allowed), (command, flag)
        assert {flag for flag in commands[command] if flag.endswith("!")} <= set(old), command


def test_every_variable_is_still_read():
    assert set(RELEASED["variables"]) <= set(surface.variables())


def test_every_route_is_still_served():
    assert set(RELEASED["routes"]) <= set(surface.routes())


def test_every_message_keeps_its_fields_and_gains_only_optional_ones():
    messages = surface.messages()
    for name, fields in RELEASED["messages"].items():
        old, new = set(fields.split()), set(messages[name].split())
        assert old <= new, name
        assert not [field for field in new - old if field.endswith("!")], name


def test_an_old_name_is_the_very_thing_that_has_the_new_name():
    for old, new in (ALIASES["modules"] | ALIASES["names"]).items():
        assert resolve_name(old if ":" in old else f"{old}:") is resolve_name(new)
    for old in ALIASES["members"]:
        assert resolve_name(old)


def test_an_old_name_works_as_a_programs_first_import():
    program = "from sidecue_backend.commands.account import opened; print(opened.__module__)"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == "sidecue_backend.cli.commands.account"


def test_the_two_copies_of_the_import_hook_are_the_same():
    first, second = sidecue_accessibility._aliases, sidecue_models._aliases
    assert Path(first.__file__).read_text() == Path(second.__file__).read_text()
