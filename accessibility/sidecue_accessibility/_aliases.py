"""Keeps released names importable after they move, by the table in sidecue_backend/aliases.toml.

The models and the accessibility package import none of our others. So each holds this same file,
and the table is read as data. The first to be imported serves all four packages.
"""

import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any


class AliasFinder:
    """An import hook. It imports nothing until an old name is asked for."""

    def __init__(self, table: dict[str, dict[str, str]]) -> None:
        self._modules = table["modules"]
        self._renamed: dict[str, dict[str, str]] = {}  # by the module that answers for them
        for old, new in (table["names"] | table["members"]).items():
            module, name = old.split(":")
            self._renamed.setdefault(self._current(module), {})[name] = new

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (current := self._current(name)) != name:
            return ModuleSpec(name, _Moved(current))
        if name in self._renamed and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin, self._renamed[name])
            return spec
        return None

    def _current(self, module: str) -> str:
        if module in self._modules:
            return self._current(self._modules[module])
        package, _, leaf = module.rpartition(".")
        if package and (moved := self._current(package)) != package:
            return self._current(f"{moved}.{leaf}")
        return module


class _Moved(Loader):
    def __init__(self, current: str) -> None:
        self._current = current

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._current)


class _WithOldNames(SourceFileLoader):
    def __init__(self, name: str, path: str, renamed: dict[str, str]) -> None:
        super().__init__(name, path)
        self._renamed = renamed

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._find
        for old, new in self._renamed.items():
            if "." in old:
                owner, member = old.split(".")
                kind = getattr(module, owner)
                setattr(kind, member, vars(kind).get(new) or property(attrgetter(new)))

    def _find(self, name: str) -> Any:
        if name not in self._renamed:
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return resolve_name(self._renamed[name])


def install() -> None:
    if any(type(finder).__name__ == AliasFinder.__name__ for finder in sys.meta_path):
        return
    if (backend := find_spec("sidecue_backend")) and backend.origin:
        table = Path(backend.origin).with_name("aliases.toml").read_text("utf-8")
        sys.meta_path.insert(0, AliasFinder(tomllib.loads(table)))
