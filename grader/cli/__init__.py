"""The `grader` command. Each command imports what it needs when it runs, so start-up is quick."""

import gc
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from grader import __version__
from grader.cli.common import say
from grader.errors import GraderFault, UserError

app = typer.Typer(
    help="Gradient Kata: learn by making checks pass, and grade a class in a sandbox.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in ("student", "check", "instructor", "author"):
    if find_spec(f"{__name__}.{group}"):  # The students' kit has only the first two.
        app.add_typer(import_module(f"{__name__}.{group}").app)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"grader {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # Most objects come of imports, and never die.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The arrays are small, and we fork.
    # Hypothesis would keep a cache in the working folder, which may lie inside a submission.
    os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = os.devnull
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="grader")
    except (UserError, GraderFault, OSError) as error:
        say(f"error: {error}", err=True)
        sys.exit(2 if isinstance(error, UserError) else 1)
