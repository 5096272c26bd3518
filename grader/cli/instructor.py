"""The instructor's commands: from a download to the gradebook."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from grader.cli import common
from grader.cli.common import say
from grader.errors import GraderFault, UserError

if TYPE_CHECKING:
    from grader.grading.store import Store
    from grader.records import Results

app = typer.Typer()
Due = Annotated[
    str | None, Option(metavar="TIME", help='The deadline, as in "2027-03-01 23:59", or "none".')
]
LatePenalty = Annotated[
    float | None,
    Option(min=0, max=100, metavar="PERCENT", help="Taken off for each day late, or part of one."),
]
Adjustments = Annotated[
    Path | None,
    Option(metavar="CSV", help="Columns: id, reason, and any of points, due, excuse_late."),
]
Gradebook = Annotated[
    Path | None,
    Option(metavar="CSV", help="Your gradebook or roster. A filled-in copy is written to DIR."),
]
IdColumn = Annotated[str | None, Option(metavar="TITLE", help="The gradebook's column of ids.")]
GradeColumn = Annotated[str | None, Option(metavar="TITLE", help="The column to fill in.")]
MaxPoints = Annotated[
    float | None, Option(min=0, metavar="N", help="Full marks there, if the file does not say.")
]


@app.command()
def grade(
    download: Annotated[
        Path, Argument(metavar="CLASS", help="A folder or zip of submissions, as downloaded.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the results and reports go.")],
    kata: common.Katas = None,
    jobs: common.Jobs = None,
    seed: common.Seed = None,
    due: Due = None,
    late_penalty: LatePenalty = None,
    adjustments: Adjustments = None,
    gradebook: Gradebook = None,
    id_column: IdColumn = None,
    grade_column: GradeColumn = None,
    max_points: MaxPoints = None,
    course: common.CourseFolder = None,
    limit: common.LimitSettings = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Grade on this private Dask cluster.")
    ] = None,
    no_sandbox: common.NoSandbox = False,
    trusted: common.Trusted = False,
) -> None:
    """Grade a class, and write its grades, feedback pages and report.

    Without --kata, the katas that at least half of the class started are counted. Run it again
    to resume, or to regrade only what has changed.
    """
    from grader.grading import history
    from grader.grading.classroom import Run
    from grader.grading.store import open_store
    from grader.intake import open_class

    chosen = common.course_for(course, download, limit)
    chosen.select(kata or [])
    policy = _policy(due, late_penalty, adjustments)
    if out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, which is never written to.")
    if download.resolve().is_relative_to((out / "feedback").resolve()):
        raise UserError(f"{download} lies where the feedback pages go. Choose another --out.")
    arrived = open_class(download)
    confined = common.confines(no_sandbox=no_sandbox, trusted=trusted)
    with open_store(out) as store:
        outputs = store.new_outputs(submission.id for submission in arrived.submissions)
        store.refuse_foreign(outputs)
        say(f"Found {len(arrived.submissions)} submissions in the {arrived.layout} layout.")
        named = kata or history.katas_to_keep(store.previous, arrived)
        run = Run(chosen, store, named, common.cores(jobs), store.seed(seed), confined, scheduler)
        results = run.grade(arrived)
        before = history.scores(store.previous)
        if store.previous:
            say(f"Regraded {run.graded}; the others are unchanged.")
            history.carry_over(results, store.previous)
        store.claim(outputs)
        _publish(store, results, policy, before)
        _fill(store, results, gradebook, id_column, grade_column, max_points)
    say(f"The class report is {(out / 'index.html').resolve()}")
    if run.faults:
        raise GraderFault(f"{len(run.faults)} not graded. {next(iter(run.faults.values()))}")


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of an earlier `grade`.")],
    due: Due = None,
    late_penalty: LatePenalty = None,
    adjustments: Adjustments = None,
    gradebook: Gradebook = None,
    id_column: IdColumn = None,
    grade_column: GradeColumn = None,
    max_points: MaxPoints = None,
) -> None:
    """Adjust scores or fill in a gradebook, without regrading.

    Every report is written again from DIR's results.json. Settings that you leave out stay.
    """
    from grader.grading import history
    from grader.grading.store import open_store

    policy = _policy(due, late_penalty, adjustments)
    if not (folder / "results.json").is_file():
        raise UserError(f"{folder} holds no results.json. Run `grader grade` first.")
    with open_store(folder) as store:
        assert store.previous is not None
        _publish(store, store.previous, policy, history.scores(store.previous))
        _fill(store, store.previous, gradebook, id_column, grade_column, max_points)


def _policy(due: str | None, penalty: float | None, adjustments: Path | None) -> dict[str, Any]:
    """The parts of the stored policy that this call changes."""
    from grader.gradebook.policy import parse_time, read_adjustments

    changes: dict[str, Any] = {} if penalty is None else {"late_penalty": penalty}
    if due:
        changes["due"] = None if due.lower() == "none" else parse_time(due)
    if adjustments:
        changes["adjustments"] = read_adjustments(adjustments)
    return changes


def _publish(
    store: "Store", results: "Results", policy: dict[str, Any], before: dict[str, float | None]
) -> None:
    from msgspec.structs import replace
    from rich.console import Console

    from grader.gradebook.policy import apply_policy
    from grader.grading.history import moved
    from grader.reports.folder import write_reports
    from grader.reports.summary import show_class

    results.policy = replace(results.policy, **policy)
    warnings = apply_policy(results)
    store.save(results)
    write_reports(results, store.folder)
    show_class(results, Console())
    if changes := moved(before, results):
        say("\n  ".join(["Scores that moved:", *changes]))
    for line in [*results.notes, *warnings]:
        say(line)


def _fill(
    store: "Store",
    results: "Results",
    gradebook: Path | None,
    id_column: str | None,
    grade_column: str | None,
    max_points: float | None,
) -> None:
    from grader.gradebook.roster import fill

    if gradebook:
        target = store.folder / f"{gradebook.stem}-graded.csv"
        store.claim([target.name])
        columns = {"id_column": id_column, "grade_column": grade_column}
        say("\n".join(fill(results, gradebook, target, max_points=max_points, **columns)))
    else:
        for old in sorted(store.folder.glob("*-graded.csv")):
            say(f"{old} was not updated. To fill it in again, give --gradebook.")
