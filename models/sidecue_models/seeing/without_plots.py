"""MediaPipe imports Matplotlib for one debugging plot. That is an eighth of a server's start."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


class _Postponed(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


@contextmanager
def plots_postponed() -> Iterator[None]:
    """A module that imports pyplot in here gets one that is loaded when it is first used."""
    names = () if "matplotlib" in sys.modules else ("matplotlib", "matplotlib.pyplot")
    sys.modules.update({name: _Postponed(name) for name in names})
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]
