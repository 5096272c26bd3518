"""Which modules the zygote will import when a worker asks for them.

A worker sees only the packages that its zygote has loaded. So a library is loaded when the first
student needs it, and no grade depends on who came before. The zygote is not confined, so it imports
nothing by a name that a worker made up.
"""

import re
import sys
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pkgutil import iter_modules, walk_packages

from grader import runtime
from grader.runtime.imports import DRAWING, package_of

RUNTIME = f"{runtime.__name__}."
# A worker could import these itself, but each would then cost every student a tenth of a second.
SLOW_PARTS = [
    "matplotlib.backends.backend_agg",
    "matplotlib.pyplot",
    "numpy.random",
    "numpy.testing",
    "tqdm.auto",
    "tqdm.notebook",
]
FOR_TESTS = ["cloudpickle", "unittest.mock"]
"""With these, a plain test can pass in an object of its own."""


def may_preload(module: str, allowed: list[str]) -> bool:
    packages = tuple(sorted({*map(package_of, allowed), *DRAWING}))
    if module in (*allowed, *packages, *SLOW_PARTS, *FOR_TESTS):
        return True
    if module.startswith(RUNTIME):  # A worker cannot read the engine's files.
        return module in _runtime_modules()
    package, _, part = module.partition(".")
    if part and package in (*allowed, *DRAWING):  # `scipy.stats` takes a second to import.
        return part in _public_subpackages(package)
    if part or not module.isidentifier() or not (spec := find_spec(module)):
        return False
    if module in sys.stdlib_module_names:  # Its compiled parts link to the system's libraries.
        return str(spec.origin).endswith(tuple(EXTENSION_SUFFIXES))
    return module in _required_by(packages)


@cache
def _public_subpackages(package: str) -> set[str]:
    """Folders only, since a lone module may be a script."""
    spec = find_spec(package)
    inside = iter_modules(spec.submodule_search_locations or []) if spec else ()
    return {each.name for each in inside if each.ispkg and not each.name.startswith("_")}


@cache
def _runtime_modules() -> set[str]:
    return {module.name for module in walk_packages(runtime.__path__, RUNTIME)}


@cache
def _required_by(packages: tuple[str, ...]) -> set[str]:
    """The packages that these declare as their requirements, directly or not."""
    providers = {
        package: set(map(_normalised, distributions))
        for package, distributions in metadata.packages_distributions().items()
    }
    installed = {name for names in providers.values() for name in names}
    required = [name for package in packages for name in providers.get(package, ())]
    for name in required:
        lines = [line for line in metadata.requires(name) or [] if "extra ==" not in line]
        required += {_normalised(line) for line in lines} & installed - set(required)
    return {package for package, names in providers.items() if names & set(required)}


def _normalised(requirement: str) -> str:
    """`python_dateutil>=2.9` is the distribution `python-dateutil`."""
    name = re.split(r"[^\w.-]", requirement)[0]
    return re.sub(r"[-_.]+", "-", name).lower()
