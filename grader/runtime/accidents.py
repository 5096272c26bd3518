"""Turns an exception from a student's code into an accident that can be sent to the judge."""

import builtins
import errno
import re
import sys
from types import ModuleType

from grader.records import Location
from grader.runtime.imports import NotAllowed
from grader.runtime.loader import Loader
from grader.runtime.program import ANY_NAME, Unfinished
from grader.runtime.replies import Accident, OutOfTime

ELSEWHERE = re.compile(r"""(^|['" ])(/\w|~|\.\.[/\\]|[A-Za-z]:[/\\])""")
TYPE_PARAMETERS = re.compile(r"\s*(def|class) +\w+\[")
QUOTED_NAME = re.compile(r"(?:name|attribute) '(\w+)'")
TOP_LEVEL_TOO_SLOW = "It needs a value that takes longer to work out than the grader allows."
TOO_MUCH_MEMORY = "It needs more memory than the grader's quota allows."
OLD_PYTHON = "It may be valid in a newer Python than the one that graded it."
REMOVED = re.compile(r"was removed in|was a deprecated alias")
"""How NumPy speaks of a name that it once had."""
QUOTAS = (errno.EFBIG, errno.EMFILE, errno.ENOSPC)


def explain(error: BaseException, loader: Loader) -> Accident:
    """If a top-level statement failed first and so led to `error`, the accident is that one's."""
    missing = _missing_global(error)
    error, context = _first_cause(error, loader)
    location = loader.locate(error)
    match error:
        case OutOfTime():
            blocked = TOP_LEVEL_TOO_SLOW if context else ""
            return Accident("timeout", f"{error}{context}", blocked=blocked)
        case Unfinished():
            place = f" at {location}" if location else ""
            return Accident("unfinished", f"It reaches the ???{place}{context}", location)
        case NotAllowed():
            return Accident("not_allowed", f"{error}{context}", location)
        case SyntaxError():
            return _syntax_accident(error, location)
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    text = f"{name:.60}{_text_of(error)}{context}"
    builtin = next(c for c in type(error).__mro__ if getattr(builtins, c.__name__, None) is c)
    return Accident(
        "raised",
        _encodable(text),
        location,
        error=builtin.__name__,
        blocked=_why_blocked(error),
        unset_global=missing if context else "",
    )


def _syntax_accident(error: SyntaxError, location: Location | None) -> Accident:
    text = _encodable(f"{type(error).__name__:.60}: {error.msg!s:.400}")
    if sys.version_info < (3, 12):
        if "f-string" in text:
            text += " (this is Python 3.11, whose f-strings cannot reuse their own quotes)"
            return Accident("syntax", text, location, blocked=OLD_PYTHON)
        if TYPE_PARAMETERS.match(str(error.text)):
            return Accident("syntax", text, location, blocked=OLD_PYTHON)
    return Accident("syntax", text, location)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _text_of(error: BaseException) -> str:
    try:
        notes = " ".join(" ".join(getattr(error, "__notes__", [])).split())  # Hypothesis's example
        return f": {error!s:.400}".removesuffix(": ") + f" {notes:.300}".rstrip()
    except Exception:  # The student may have written its `__str__`.
        return ""


def _first_cause(error: BaseException, loader: Loader) -> tuple[BaseException, str]:
    """A name is often missing because the statement that sets it failed, perhaps in the same way.

    Gives the error at the start of that chain, and words that say what was being set up.
    """
    context, seen = "", set[str]()
    while (missing := _missing_global(error)) in loader.failed and missing not in seen:
        seen.add(missing)
        if loader.failed[missing] is not error:
            error, context = loader.failed[missing], f" (while setting up `{missing}`)"
    if isinstance(error, NameError):
        error = loader.importer.refused_star or loader.failed.get(ANY_NAME, error)
    return error, context


def _missing_global(error: BaseException) -> str:
    """The name, if the error is that a module lacks one."""
    is_of_a_module = isinstance(error, AttributeError) and isinstance(error.obj, ModuleType)
    if is_of_a_module or isinstance(error, NameError | ImportError):
        found = QUOTED_NAME.search(_text_of(error))
        return found[1] if found else ""
    return ""


def _why_blocked(error: BaseException) -> str:
    """What the grader denied, if the same code may well work on the student's own machine."""
    if isinstance(error, ModuleNotFoundError):
        return "It needs a package that is not installed where it was graded."
    if isinstance(error, ImportError) and error.name in sys.stdlib_module_names:
        return OLD_PYTHON
    if isinstance(error, AttributeError) and REMOVED.search(_text_of(error)):
        return "It may be valid with an older NumPy than the one that graded it."
    if isinstance(error, MemoryError):
        return TOO_MUCH_MEMORY
    if not isinstance(error, OSError):
        return ""
    if error.errno in QUOTAS:
        return "It writes larger files, or opens more of them, than the grader's quota allows."
    if ELSEWHERE.search(str(error.filename or _text_of(error))):
        return (
            "It uses a path outside the submission, which the grader does not allow. "
            "Use a path relative to your file."
        )
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "It uses a file or folder that was not handed in."
    if error.filename:  # A file of its own, which exists already, say.
        is_denied = isinstance(error, PermissionError)
        return "It does more to a file than the grader's sandbox allows." if is_denied else ""
    return (
        "It needs something that the grader's sandbox does not allow, such as another process, "
        "a pool of them, or the network."
    )
