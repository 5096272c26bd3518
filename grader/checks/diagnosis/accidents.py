"""The likely cause when a call does not return, or changes its argument."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from grader.checks.diagnosis.inputs import with_empty_argument
from grader.checks.diagnosis.meanings import MEANINGS, UNDEFINED
from grader.checks.diagnosis.sentences import Quoting
from grader.runtime.replies import Accident

TYPESET = {
    "−": "-",
    "–": "-",
    "×": "*",
    "·": "*",
    "⋅": "*",
    "÷": "/",
    "²": "**2",
    "≤": "<=",
    "≥": ">=",
}
WANTS_AN_ITEM = re.compile(r"^(IndexError|UnboundLocalError|ZeroDivisionError)|empty")
ARGUMENT_COUNT = re.compile(
    r"(\w+)\(\) (?:takes|missing|got an unexpected keyword|got multiple values) .*argument"
)


def diagnose_accident(
    accident: Accident, unused: Sequence[str], arguments: dict[str, Any] | None = None
) -> str | None:
    """`unused` are the parameters that the answer never reads, and `arguments` the call's."""
    text = accident.text[:600]
    if accident.kind == "not_allowed":
        return "It uses a library that this course does not allow, or a file not handed in."
    if accident.kind == "syntax":
        return Quoting(_unreadable(text))
    if accident.kind != "raised":
        return None
    if unused and accident.unset_global:
        return never_used(unused)
    if found := _misspelt_argument(text, unused) or _wrong_arguments(accident):
        return found
    for pattern, meaning in MEANINGS.items():
        if match := re.search(pattern, text):
            if pattern == UNDEFINED and accident.unset_global:
                return _reads_unset_global(accident) if arguments else None
            sentence = match.expand(meaning)
            is_fixed = sentence == meaning
            if arguments and WANTS_AN_ITEM.search(text):
                sentence = with_empty_argument(sentence, arguments)
            return sentence if is_fixed else Quoting(sentence)
    is_import = accident.error in ("ImportError", "ModuleNotFoundError")
    if accident.unset_global and arguments and not is_import:
        return _reads_unset_global(accident)
    return None


def _reads_unset_global(accident: Accident) -> str:
    return Quoting(
        f"It reads the global `{accident.unset_global:.80}`, and the line that sets that fails. "
        "Can it be worked out from the arguments instead?"
    )


def _unreadable(text: str) -> str:
    sentence = f"Python cannot read the marked line: {text.partition(': ')[2]}"
    for typeset, typed in TYPESET.items():
        if f"invalid character '{typeset}'" in text:
            return f"{sentence}. That sign is from a printed formula: type `{typed}` in its place."
    return sentence


def _misspelt_argument(text: str, unused: Sequence[str]) -> str | None:
    if not (match := re.match(r"NameError: name '(\w+)'", text)):
        return None
    spellings = {name.lower(): name for name in unused}
    if close := difflib.get_close_matches(match[1].lower(), spellings, n=1):
        return Quoting(
            f"`{match[1]}` is not defined. Is the argument `{spellings[close[0]]}` meant?"
        )
    return None


def _wrong_arguments(accident: Accident) -> str | None:
    """An error that passed through none of the student's lines came from the check's own call."""
    if "() takes no arguments" in accident.text:
        return "The class has no `__init__`. Is that misspelt? It has two underscores on each side."
    if not (match := ARGUMENT_COUNT.search(accident.text[:600])):
        return None
    if accident.location is None:
        return (
            "The function does not take the arguments that it is called with. Compare its "
            "signature with the stub's."
        )
    return Quoting(
        f"The marked line calls `{match[1]}` with other arguments than it takes. Compare the call "
        "with that function's parameters."
    )


def diagnose_change(parameter: str) -> str:
    return (
        f"The function changes the caller's `{parameter}`. Operations such as `-=` and storing "
        "into an entry work in place, also through a second name: work on a copy."
    )


def never_used(unused: Sequence[str]) -> str:
    names = " or ".join(f"`{name}`" for name in unused)
    return (
        f"The function never reads its argument {names}. Is a term left out, or has a fixed "
        "number or a global variable taken its place?"
    )
