"""Makes a batch of calls to one answer and reports what came back. It judges nothing."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from grader.runtime.imports import NotAllowed
from grader.runtime.loader import MODULE_NAME, Loader, Unfinished
from grader.runtime.program import Program
from grader.runtime.replies import GARBLED, Accident, OutOfTime, Reply, out_of_time
from grader.runtime.steps import Stepper

__all__ = ["GARBLED", "Accident", "Caller", "OutOfTime", "Reply", "out_of_time", "surroundings"]


class _OneFunction(dict[str, Any]):
    """Globals in which every name is the answer."""

    def __missing__(self, name: str) -> Any:
        return self["answer"]


class Caller:
    def __init__(self, program: Program, root: Path, output_limit: int | None) -> None:
        """With no `output_limit`, prints go wherever they would have gone."""
        self._loader = Loader(program, root)
        self._output_limit = output_limit
        self._stepper = Stepper(_OneFunction())
        self.function: Callable[..., Any] | None = None
        self.error: BaseException | None = None

    def __call__(self, calls: bytes) -> Reply:
        reply = Reply()
        with surroundings(self._output_limit) as printed:
            try:
                self.function = self.function or self._loader.function()
                self._stepper.scope["answer"] = self.function
                self._stepper.take(calls, reply)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.error = error
                reply.accident = self._explain(error)
        reply.output = printed.getvalue().decode(errors="replace")
        return reply

    def _explain(self, error: BaseException) -> Accident:
        loader, context = self._loader, ""
        if isinstance(error, NameError | AttributeError | ImportError):
            # A missing name is often the echo of a top-level statement that failed.
            missing = next((name for name in loader.failed if f"'{name}'" in str(error)), None)
            if missing and loader.failed[missing] is not error:
                error, context = loader.failed[missing], f" (while setting up `{missing}`)"
            elif isinstance(error, NameError):
                error = loader.failed.get("*", error)
        location = loader.locate(error)
        match error:
            case OutOfTime():
                return Accident("timeout", str(error))
            case Unfinished():
                return Accident("unfinished", str(error), location)
            case NotAllowed():
                return Accident("not_allowed", f"{error}{context}", location)
            case SyntaxError():
                text = f"{type(error).__name__}: {error.msg}"
                if sys.version_info < (3, 12) and "f-string" in text:
                    text += " (this is Python 3.11, whose f-strings cannot reuse their own quotes)"
                return Accident("syntax", text, location)
        name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        text = f"{name:.60}: {error!s:.400}".removesuffix(": ") + context
        return Accident("raised", text.encode(errors="replace").decode(), location)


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
    """Warnings and prints cost nothing, and nothing set here outlasts the batch."""
    before, sink = (sys.argv, sys.stdin, sys.stdout, sys.stderr), _Sink()
    sys.argv = [MODULE_NAME]  # for a script that parses its arguments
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
