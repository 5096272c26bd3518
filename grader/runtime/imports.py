"""What an `import` in an answer gives.

A module that is not allowed is never imported. The answer gets a placeholder that objects only
when it is used, so an unused import costs neither marks nor time.
"""

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

DRAWING = {"IPython", "matplotlib", "seaborn"}
NOTEBOOK_BARS = {"tqdm_notebook": "tqdm", "tnrange": "trange"}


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

    def _refuse(self, *_args: object, **_kwargs: object) -> NoReturn:
        raise self._error()

    __call__ = __array__ = __bool__ = __float__ = __index__ = __getitem__ = __iter__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __neg__ = __lt__ = __gt__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __mro_entries__ = _refuse
    __enter__ = __exit__ = __setitem__ = __matmul__ = __rmatmul__ = _refuse


class Canvas:
    """Stands for a plotting library. Drawing does none of the work, so it is ignored."""

    __all__: tuple[str, ...] = ()

    def _same(self, *_args: object, **_kwargs: object) -> "Canvas":
        return self

    def __iter__(self) -> Iterator["Canvas"]:
        """As many as the caller unpacks: `line, = plt.plot(x)`, `top, middle, bottom = axes`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 2))

    def __exit__(self, *_error: object) -> None:
        """An error under `with plt.style.context(...)` is still an error."""

    __call__ = __enter__ = __getitem__ = __setitem__ = _same
    __getattr__ = Placeholder.__getattr__


def is_library(name: str, allowed: Iterable[str]) -> bool:
    """Whether `name` belongs to a library, which a student's file of that name never shadows."""
    top = name.partition(".")[0]
    return top in sys.stdlib_module_names or any(top == a.partition(".")[0] for a in allowed)


def is_refused(name: str, allowed: list[str]) -> bool:
    """Whether neither `name` nor any part of it may be used."""
    related = (f"{name}.".startswith(f"{a}.") or a.startswith(f"{name}.") for a in allowed)
    return name.partition(".")[0] not in sys.stdlib_module_names and not any(related)


def refusal(name: str, allowed: list[str]) -> NotAllowed:
    return NotAllowed(
        f"The answer hands work to `{name}`, which is not allowed. You may use the standard "
        f"library, {', '.join([*allowed, 'and'])} your own modules if you hand them in."
    )


def library(name: str, allowed: list[str]) -> Any:
    """The module `name` as far as it is allowed: all of it, some submodules, or nothing."""
    if name == "importlib":
        return _view(name, lambda attribute: _importlib_member(attribute, allowed))
    if name.partition(".")[0] in DRAWING and is_refused(name, allowed):
        return Canvas()
    # Compiled code imports its private parts through the caller.
    is_private = name.partition(".")[2].startswith("_") and is_library(name, allowed)
    if is_refused(name, allowed) and not is_private:
        return Placeholder(lambda: refusal(name, allowed))
    if name not in allowed and any(a.startswith(f"{name}.") for a in allowed):
        return _view(name, lambda attribute: library(f"{name}.{attribute}", allowed))
    if name in ("tqdm", "tqdm.notebook"):
        return _view("tqdm", _plain_bar, exports=["tqdm", "trange", *NOTEBOOK_BARS])
    return import_module(name)


def _plain_bar(attribute: str) -> Any:
    """A notebook's progress bars need a browser, so tqdm's plain ones stand in."""
    if attribute in ("auto", "autonotebook", "notebook"):
        return library("tqdm", ["tqdm"])
    return getattr(import_module("tqdm"), NOTEBOOK_BARS.get(attribute, attribute))


def _importlib_member(attribute: str, allowed: list[str]) -> Any:
    if attribute == "import_module":
        return lambda name, package=None: library(name, allowed)
    return getattr(sys.modules["importlib"], attribute)


def _view(name: str, member: Callable[[str], Any], exports: Iterable[str] = ()) -> ModuleType:
    def lookup(attribute: str) -> Any:
        if attribute.startswith("__"):
            return getattr(import_module(name), attribute)
        vars(view)[attribute] = found = member(attribute)
        return found

    view = ModuleType(name)
    vars(view).update(__getattr__=lookup, __all__=list(exports))
    return view
