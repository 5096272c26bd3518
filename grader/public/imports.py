"""Which modules some Python files import, and which packages provide them."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.public import Files


def imported_by(files: Files, *, at_once: bool = False) -> set[str]:
    """The dotted names that the `.py` files import. `from a import b` gives `a` and `a.b`.

    With `at_once`, an import counts only if it stands outside every function, `if` and `try`.
    """
    names: set[str] = set()
    for name, source in files.items():
        if name.endswith(".py"):
            names.update(_imports(name, source, at_once))
    return names


def libraries(modules: Iterable[str], own: Files) -> set[str]:
    """The top-level modules that come from neither Python, the engine nor the `own` files."""
    local = {part for name in own for part in PurePosixPath(name).with_suffix("").parts}
    tops = {module.partition(".")[0] for module in modules}
    return tops - sys.stdlib_module_names - local - {"grader"}


@cache
def packages_of(library: str) -> list[str]:
    """The installed packages that provide a top-level module, as `PyYAML` provides `yaml`."""
    return [package.name for package, modules in _installed() if library in modules]


def package_name(requirement: str) -> str:
    """The name in a requirement, in the one spelling that pip compares."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


@cache
def _installed() -> list[tuple[metadata.Distribution, set[str]]]:
    """Each package with its top-level modules. `metadata.packages_distributions` takes a second."""
    found = []
    for package in metadata.distributions():
        listing = package.read_text("top_level.txt") or package.read_text("RECORD") or ""
        found.append((package, set(re.findall(r"^(\w+)(?:[/.]|$)", listing, re.M))))
    return found


@cache
def _imports(name: str, source: bytes, at_once: bool) -> list[str]:
    try:
        tree = ast.parse(source.replace(b"???", b"..."), name)
    except SyntaxError as error:
        raise UserError(f"{name} is not valid Python: line {error.lineno}, {error.msg}.") from error
    return [
        module for node in (tree.body if at_once else ast.walk(tree)) for module in _named(node)
    ]


def _named(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
