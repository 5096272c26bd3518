"""The part of the engine that students need, found by following imports from where they enter.

So a new module, and a library that it uses, reach students only if their own code path needs it.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

import grader
from grader.files import files_in
from grader.public import Files
from grader.public.imports import imported_by, libraries, package_name, packages_of

# Each of these is a module, or a package that is taken whole, with its templates and data.
NOTEBOOK = ["grader.student.notebook"]
COMMAND_LINE = [
    "grader.__main__",
    "grader.cli.check",
    "grader.cli.student",
    "grader.sandbox",  # Its processes are started by name, and never imported.
    "grader.student",
]
SITE_BUILDER = ["grader.cli.site", "grader.site"]

IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|[\w, ]*))", re.M)


def engine_files(entries: Iterable[str], course: Files) -> Files:
    """The `entries`, and whatever they and the course's files import of the engine."""
    everything = _whole_engine()
    folders = tuple(f"{entry.replace('.', '/')}/" for entry in entries)
    found = {name: data for name, data in everything.items() if name.startswith(folders)}
    modules = {*entries, *imported_by(course), *engine_imports(found)}
    while unseen := (_paths(modules) & everything.keys()) - found.keys():
        added = {name: everything[name] for name in unseen}
        found |= added
        modules = engine_imports(added)
    return found


def engine_imports(engine: Files) -> set[str]:
    """What `imported_by` gives, ten times as fast. It relies on the formatter's layout."""
    modules = set()
    for source in (content for name, content in engine.items() if name.endswith(".py")):
        for whole, package, members in IMPORT.findall(source.decode()):
            modules.add(whole or package)
            names = re.findall(r"(\w+)(?: as \w+)?", members)
            modules.update(f"{package}.{name}" for name in names)
    return modules


def engine_requirements(engine: Files) -> dict[str, str]:
    """The project's own requirements that these files import, each by its package's name."""
    used = {
        package_name(package)
        for library in libraries(engine_imports(engine), own={})
        for package in packages_of(library) or [library]  # It may be for another system.
    }
    return {name: line for name, line in declared_requirements().items() if name in used}


@cache
def declared_requirements() -> dict[str, str]:
    """What installing the whole project installs, each by its package's name."""
    lines = [line for line in metadata.requires("gradient-kata") or [] if "extra ==" not in line]
    return {package_name(line): line.replace('"', "'") for line in lines}


@cache
def _whole_engine() -> Files:
    found = files_in(Path(grader.__file__).parent)
    return {f"grader/{name}": content for name, content in found.items()}


def _paths(modules: Iterable[str]) -> set[str]:
    """Where the modules, and the packages that hold them, might be."""
    paths = set()
    for module in modules:
        parts = module.split(".")
        paths.add("/".join(parts) + ".py")
        paths.update("/".join([*parts[:n], "__init__.py"]) for n in range(1, len(parts) + 1))
    return paths
