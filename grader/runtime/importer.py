"""The `import` statement of a student's code: their own modules, and libraries as allowed."""

import builtins
import importlib
import sys
from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType
from typing import Any

from grader.runtime import imports
from grader.runtime.program import Program


class Importer:
    """What `__import__` is."""

    def __init__(
        self,
        program: Program,
        load: Callable[[str, str], ModuleType],
        provided: dict[str, ModuleType],
    ) -> None:
        """`load(file, name)` gives one of the student's modules. `provided` are given as is."""
        self._program, self._load, self._provided = program, load, provided
        self._imported = cache(self._find)  # An import inside a function runs at each call.
        self.refused_star: imports.NotAllowed | None = None
        """Why a `from ... import *` gave nothing, which may be why any name is missing."""

    def __call__(
        self,
        name: str,
        globals: object = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        return self._imported(name, tuple(fromlist) if fromlist else (), level)

    def _find(self, name: str, fromlist: tuple[str, ...], level: int) -> Any:
        """As in Python, `import a.b` gives `a`, and `from a.b import c` gives `a.b`."""
        package = imports.package_of(name)
        if name in self._program.links or (level and not name):
            return self._own_module(name if fromlist else package)
        if name in self._provided:
            return self._provided[name]
        if name == "importlib":
            return imports.view(name, self._member_of_importlib)
        module = self._library(name, fromlist)
        return module if fromlist or name == package else self._imported(package, (), 0)

    def _library(self, name: str, fromlist: tuple[str, ...]) -> Any:
        allowed, package = self._program.allowed_imports, imports.package_of(name)
        module = imports.library(name, allowed)
        is_absent = isinstance(module, imports.Placeholder)
        for wanted in [f"{name}.{member}" for member in fromlist] or [name]:
            if wanted in self._program.optional_imports:
                if imports.is_refused(wanted, allowed):
                    raise imports.refusal(name, allowed)
                if is_absent:
                    raise ModuleNotFoundError(f"No module named {package!r}", name=package)
        if is_absent and "*" in fromlist:
            self.refused_star = imports.refusal(name, allowed)
        if module is sys.modules.get(name):
            builtins.__import__(name, fromlist=fromlist)  # A member may be a submodule.
        return module

    def _member_of_importlib(self, attribute: str) -> Any:
        if attribute == "import_module":
            return lambda name, package=None: self._imported(name, ("__name__",), 0)
        if attribute == "reload":
            return lambda module: module
        return getattr(importlib, attribute)

    def _own_module(self, name: str) -> ModuleType:
        """A module or a folder of the student's, with those that lie within it."""
        links = self._program.links
        module = self._load(links[name], name) if links.get(name) else ModuleType(name)
        for dotted in links:
            parent, _, child = dotted.rpartition(".")
            if parent == name and child not in vars(module):
                vars(module)[child] = self._own_module(dotted)
        return module
