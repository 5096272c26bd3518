"""A program at work in this process. Both hosts wrap it, and add their own way of timing it."""

import io
import sys
import warnings
from collections import ChainMap
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from grader.runtime.accidents import explain
from grader.runtime.edits import Edit, Tried, try_edit
from grader.runtime.loader import MAIN, Guard, Loader
from grader.runtime.program import Program, Statement
from grader.runtime.replies import Accident, Reply
from grader.runtime.signatures import in_usual_order
from grader.runtime.steps import Stepper

NUMPYS_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}


class Interpreter:
    def __init__(
        self, program: Program, root: Path, output_limit: int | None, guard: Guard = nullcontext
    ) -> None:
        """With no `output_limit`, prints go wherever they would have gone."""
        self._program, self._output_limit = program, output_limit
        with surroundings(0):  # Stand-ins are loaded now.
            self._loader = Loader(program, root, guard)
            # What the top level makes of these two lasts. What a call makes of them does not.
            self._warning_filters = warnings.filters
        self._numpy_errors: Any = NUMPYS_DEFAULTS
        self.globals = vars(self._loader.main)
        self._stepper = Stepper(self.globals)
        self._adapted: dict[str, tuple[Any, Any]] = {}
        self.error: BaseException | None = None
        """What the last request raised, for a debugger."""

    def run(self, statements: Sequence[Statement]) -> list[Accident | None]:
        with self._as_main():
            errors = self._loader.run(statements)
            self._numpy_errors, self._warning_filters = np.geterr(), warnings.filters
            return [explain(error, self._loader) if error else None for error in errors]

    def ask(self, steps: bytes) -> Reply:
        reply = Reply()
        with self._as_main() as printed:
            try:
                self._stepper.scope = self.scope()
                self._stepper.take(steps, reply)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.error = error
                reply.accident = explain(error, self._loader)
        reply.output = printed.getvalue().decode(errors="replace")
        return reply

    def try_edit(self, edit: Edit) -> list[Tried]:
        return try_edit(self.globals, edit, self.ask)

    def scope(self) -> MutableMapping[str, Any]:
        """The globals, in which each function also has its exercise's name and order."""
        renamed = {}
        for exercise, signature in self._program.signatures.items():
            names = [self._program.chosen_names.get(exercise), *signature.names]
            name = next((name for name in names if name in self.globals), None)
            if name is None:
                continue
            function = self.globals[name]
            if exercise not in self._adapted or self._adapted[exercise][0] is not function:
                self._adapted[exercise] = function, in_usual_order(function, signature)
            if self._adapted[exercise][1] is not self.globals.get(exercise):
                renamed[exercise] = self._adapted[exercise][1]
        return _Overlay(renamed, self.globals) if renamed else self.globals

    @contextmanager
    def _as_main(self) -> Iterator[io.BytesIO]:
        real_main, sys.modules[MAIN] = sys.modules[MAIN], self._loader.main
        self._loader.builtins.follow_patches()
        try:
            with surroundings(self._output_limit) as printed:
                np.seterr(**self._numpy_errors)
                warnings.filters = list(self._warning_filters)
                yield printed
        finally:
            sys.modules[MAIN] = real_main


class _Overlay(ChainMap[str, Any]):
    """Looks in the first mapping before the second, but changes only the second."""

    def __setitem__(self, name: str, value: Any) -> None:
        self.maps[-1][name] = value

    def __delitem__(self, name: str) -> None:
        del self.maps[-1][name]


class _Sink(io.BytesIO):
    """Keeps the start of what is written and drops the rest."""

    limit = 0

    def write(self, data: Any) -> int:
        super().write(data[: max(self.limit - self.tell(), 0)])
        return len(data)

    def close(self) -> None:
        """An answer that closes its stdout harms nothing."""


@contextmanager
def surroundings(output_limit: int | None) -> Iterator[io.BytesIO]:
    """Warnings and prints cost nothing, and nothing set here outlasts the request."""
    before, sink = (sys.argv, sys.stdin, sys.stdout, sys.stderr), _Sink()
    sys.argv = ["submission"]  # for a script that parses its arguments
    text = io.TextIOWrapper(sink, "utf-8", "replace")
    if output_limit is not None:
        sink.limit = output_limit
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), text, text
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield sink
    finally:
        sys.argv, sys.stdin, sys.stdout, sys.stderr = before
        with suppress(ValueError):  # if the answer took its buffer for a stream of its own
            text.flush()
