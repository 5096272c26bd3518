"""The `grader` command. A command's module is imported only to run it, so start-up is quick."""

import os
import sys
from importlib import import_module

from grader.cli.parser import make_parser
from grader.errors import GraderFault, UserError
from grader.sandbox import HASH_SEED

JUDGING = {"check", "grade", "import_notebook", "verify"}
"""The commands that run tests here and answers in a sandbox."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The arrays are small, and we fork.
    # Hypothesis would keep a cache in the working folder, which may lie inside a submission.
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = os.devnull
    for stream in (sys.stdout, sys.stderr):  # On Windows, a pipe's own encoding has no σ.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    options = vars(make_parser().parse_args(sys.argv[1:] or ["--help"]))
    if options["command"] in JUDGING:
        _restart_with_the_sandboxes_hash_seed()
    from grader.reports.text import say

    try:
        module = import_module(f"grader.cli.{options.pop('module')}")
        sys.exit(getattr(module, options.pop("command"))(**options))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `grader progress | head`
        os._exit(1)
    except (UserError, GraderFault, OSError) as error:
        say(f"error: {error}", sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)


def _restart_with_the_sandboxes_hash_seed() -> None:
    """Text must hash alike in a test and in an answer, or `("a", 1)` would miss a named tuple key.

    Only a new interpreter can take a seed. A program that calls `main` itself is left running.
    """
    is_the_command = sys.orig_argv[1 - len(sys.argv) :] == sys.argv[1:]
    if is_the_command and os.name == "posix" and os.environ.get("PYTHONHASHSEED") != HASH_SEED:
        os.environ["PYTHONHASHSEED"] = HASH_SEED
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
