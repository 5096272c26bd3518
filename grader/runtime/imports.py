"""What an `import` of a library gives an answer.

A library that is not allowed is never imported. The answer gets a placeholder that objects only
when it is used, so an unused import costs neither marks nor time.
"""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

DRAWING = ["IPython", "ipywidgets", "matplotlib", "mpl_toolkits", "pylab", "seaborn"]
"""Allowed in every course, since showing a result does none of the work."""
ANYTHING = "*"
"""Among the allowed imports, this allows them all."""


class NotAllowed(ImportError):
    """An answer used a module that the course does not allow."""


class Placeholder:
    """Stands for something that is not there, and says why when it is used."""

    __all__: tuple[str, ...] = ()

    def __init__(self, error: Callable[[], BaseException]) -> None:
        self._error = error

    def __getattr__(self: Any, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __instancecheck__(self, _value: object) -> bool:
        """`isinstance(X, pd.DataFrame)` hands no work to pandas."""
        return False

    def __subclasscheck__(self, _kind: type) -> bool:
        return False

    def __or__(self, other: object) -> tuple[object, ...]:
        """To `isinstance`, a tuple means what `pd.Series | list` does."""
        return self, other

    __ror__ = __or__

    def _refuse(self, *_args: object, **_kwargs: object) -> NoReturn:
        raise self._error()

    __call__ = __array__ = __bool__ = __float__ = __index__ = __getitem__ = __iter__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __neg__ = __lt__ = __gt__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __mro_entries__ = _refuse
    __enter__ = __exit__ = __setitem__ = __matmul__ = __rmatmul__ = _refuse


class Submodules:
    """As a package's `__getattr__`, this imports a submodule when it is first used.

    Otherwise `matplotlib.pyplot` would be there only if a classmate had imported it before.
    """

    def __init__(self, package: ModuleType) -> None:
        self._package = package.__name__
        self._its_own = vars(package).get("__getattr__", self._refuse)

    def __call__(self, name: str) -> Any:
        try:
            return self._its_own(name)
        except AttributeError:
            with suppress(ImportError):
                if not name.startswith("_"):
                    return import_module(f"{self._package}.{name}")
            raise

    def _refuse(self, name: str) -> NoReturn:
        raise AttributeError(f"module {self._package!r} has no attribute {name!r}")


def package_of(module: str) -> str:
    return module.partition(".")[0]


def is_library(name: str, allowed: Iterable[str]) -> bool:
    """Whether `name` is part of the standard library, or of a package that may be used."""
    package = package_of(name)
    return package in sys.stdlib_module_names or package in map(package_of, [*allowed, *DRAWING])


def is_refused(name: str, allowed: Iterable[str]) -> bool:
    """Whether neither `name` nor any part of it may be used."""
    if package_of(name) in sys.stdlib_module_names or ANYTHING in allowed:
        return False
    return not any(_within(name, each) or _within(each, name) for each in [*allowed, *DRAWING])


def _within(module: str, package: str) -> bool:
    return module == package or module.startswith(f"{package}.")


def refusal(name: str, allowed: list[str]) -> NotAllowed:
    return NotAllowed(
        f"The answer hands work to `{name}`, which is not allowed. You may use the standard "
        f"library, {', '.join([*allowed, 'and'])} your own modules if you hand them in."
    )


def library(name: str, allowed: list[str]) -> Any:
    """The module `name` as far as it is allowed: all of it, some submodules, or nothing."""
    # Compiled code imports its private parts through the caller.
    is_private = name.partition(".")[2].startswith("_") and is_library(name, allowed)
    if is_refused(name, allowed) and not is_private:
        return Placeholder(lambda: refusal(name, allowed))
    is_whole = any(_within(name, each) for each in [*allowed, *DRAWING])
    if not is_whole and any(_within(each, name) for each in allowed):
        return view(name, lambda attribute: library(f"{name}.{attribute}", allowed))
    try:
        module = import_module(name)
    except ModuleNotFoundError as error:  # It may be there on the student's machine.
        if error.name not in DRAWING and error.name not in sys.stdlib_module_names:
            raise
        missing = error
        return Placeholder(lambda: missing)
    members = vars(module)
    if "__path__" in members and not isinstance(members.get("__getattr__"), Submodules):
        members["__getattr__"] = Submodules(module)
    return module


def view(name: str, member: Callable[[str], Any]) -> ModuleType:
    """A module whose members are looked up by a function, each when it is first wanted."""

    def lookup(attribute: str) -> Any:
        if attribute.startswith("__"):
            return getattr(import_module(name), attribute)
        vars(module)[attribute] = found = member(attribute)
        return found

    module = ModuleType(name)
    vars(module).update(__getattr__=lookup, __all__=[])
    return module
