"""The instructor's commands: from a download to the gradebook."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rich.console import Console

from grader.classroom import history
from grader.classroom.run import Run
from grader.classroom.store import Store, open_store
from grader.errors import GraderFault, UserError
from grader.gradebook.policy import apply_policy, parse_time, read_adjustments
from grader.gradebook.roster import fill
from grader.grading.settings import Settings
from grader.intake import open_class
from grader.records import Results
from grader.reports.folder import write_reports
from grader.reports.summary import show_class
from grader.reports.text import say


def grade(download: Path, out: Path, jobs: int, scheduler: str | None, **options: Any) -> None:
    publisher = Publisher(**{field.name: options.pop(field.name) for field in fields(Publisher)})
    settings = Settings(download, **options)
    if out.resolve().is_relative_to(download.resolve()):
        raise UserError(f"--out must lie outside {download}, which is never written to.")
    if download.resolve().is_relative_to((out / "feedback").resolve()):
        raise UserError(f"{download} lies where the feedback pages go. Choose another --out.")
    arrived = open_class(download)
    with open_store(out) as store:
        outputs = store.new_outputs(submission.id for submission in arrived.submissions)
        store.refuse_foreign(outputs)
        say(f"Found {len(arrived.submissions)} submissions in the {arrived.layout} layout.")
        run = Run(settings, store, jobs, scheduler)
        results, before = run.grade(arrived), history.scores(store.previous)
        if store.previous:
            say(f"Regraded {run.graded}; the others are unchanged.")
            history.carry_over(results, store.previous)
        store.claim(outputs)
        publisher.publish(store, results, before)
    say(f"The class report is {(out / 'index.html').resolve()}")
    if run.faults:
        raise GraderFault(f"{len(run.faults)} not graded. {next(iter(run.faults.values()))}")


def export(folder: Path, **options: Any) -> None:
    publisher = Publisher(**options)
    if not (folder / "results.json").is_file():
        raise UserError(f"{folder} holds no results.json. Run `grader grade` first.")
    with open_store(folder) as store:
        assert store.previous is not None
        publisher.publish(store, store.previous, history.scores(store.previous))


@dataclass
class Publisher:
    """Turns raw scores into final ones, and writes every view of them."""

    due: str | None
    late_penalty: float | None
    adjustments: Path | None
    gradebook: Path | None
    id_column: str | None
    grade_column: str | None
    max_points: float | None

    def __post_init__(self) -> None:
        """Reads the changes to the stored policy now, so that a slip costs no grading."""
        self._policy: dict[str, Any] = {}
        if self.late_penalty is not None:
            self._policy["late_penalty"] = self.late_penalty
        if self.due:
            self._policy["due"] = None if self.due.lower() == "none" else parse_time(self.due)
        if self.adjustments:
            self._policy["adjustments"] = read_adjustments(self.adjustments)

    def publish(self, store: Store, results: Results, before: dict[str, float | None]) -> None:
        results.policy = replace(results.policy, **self._policy)
        warnings = apply_policy(results)
        store.save(results)
        write_reports(results, store.folder)
        show_class(results, Console())
        if changes := history.moved(before, results):
            say("\n  ".join(["Scores that moved:", *changes]))
        for line in [*results.notes, *warnings]:
            say(line)
        if self.gradebook:
            target = store.folder / f"{self.gradebook.stem}-graded.csv"
            store.claim([target.name])
            columns = self.id_column, self.grade_column, self.max_points
            say("\n".join(fill(results, self.gradebook, target, *columns)))
        else:
            for old in sorted(store.folder.glob("*-graded.csv")):
                say(f"{old} was not updated. To fill it in again, give --gradebook.")
