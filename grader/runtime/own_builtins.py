"""The builtins of a student's code: Python's, what IPython adds, and what the grader needs."""

import builtins
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from grader.runtime.drawing import WATCHED, DrawOnce
from grader.runtime.program import BLANK, UNREADABLE, Unfinished

ABSENT = object()


class OwnBuiltins:
    """A copy, so that what one program changes in it troubles neither the grader nor the next."""

    def __init__(self, module: ModuleType, importer: Callable[..., Any]) -> None:
        """Fills `module`, which is what the student's `import builtins` gives."""
        self._outputs: dict[int, Any] = {}
        self._followed = dict(vars(builtins))
        self._added = {
            "__import__": importer,
            "display": lambda *shown, **_options: print(*shown),
            "exit": sys.exit,  # The usual two also close `sys.stdin`, which later tests need.
            "quit": sys.exit,
            "get_ipython": lambda: None,
            BLANK: reach_blank,
            UNREADABLE: reach_unreadable,
            WATCHED: DrawOnce(),
        }
        self.names = vars(module)
        self.names.update(self._followed | self._added)

    def follow_patches(self) -> None:
        """Take over what a test has patched in the real builtins, such as `input`."""
        for name, value in vars(builtins).items():
            if self._followed.get(name, ABSENT) is not value and name not in self._added:
                self.names[name] = self._followed[name] = value

    def keep_output(self, number: int, value: Any) -> None:
        """As IPython keeps a cell's value: in `Out[n]` and `_n`, and the last three in `_`..."""
        names, self._outputs[number] = self.names, value
        names["___"], names["__"] = names.get("__", ""), names.get("_", "")
        names.update({"_": value, f"_{number}": value, "Out": self._outputs})


def reach_blank() -> NoReturn:
    raise Unfinished("This reaches a ???, which is still to be filled in.")


def reach_unreadable(text: str, line: int) -> NoReturn:
    """Have Python read the text at its real place, since the message may quote a line number."""
    filename = sys._getframe(1).f_code.co_filename
    compile("\n" * (line - 1) + text, filename, "exec", dont_inherit=True)
    raise SyntaxError("this is too long or too deeply nested to be read")
