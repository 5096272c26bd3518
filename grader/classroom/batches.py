"""How a download joins a class that has been graded before."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.classroom import attempts
from grader.classroom.run import Arrival, Run
from grader.course.model import Course, Kata, total
from grader.errors import UserError
from grader.gradebook.absentees import ON_ROSTER
from grader.gradebook.ids import finder
from grader.gradebook.lateness import has_times
from grader.gradebook.policy import reset
from grader.gradebook.worksheet import take_missing_times
from grader.intake import Download, open_class
from grader.intake.layouts import is_platform
from grader.intake.names import briefly
from grader.records import TIERS, Policy, Results, StudentResult
from grader.reports.text import number, say

OUTDATED = "The katas, checks or limits have changed since it was graded."


def open_download(path: Path, course: Course) -> Download:
    names = {name for kata in course.katas for name in (kata.name, kata.stub.stem, *kata.exercises)}
    return open_class(path, familiar=names)


class Batch:
    """Takes over the `previous` results, which must not be used afterwards."""

    def __init__(self, previous: Results, run: Run, katas: list[Kata]) -> None:
        self._previous, self._run, self._katas = previous, run, katas
        self._known = {student.id: student for student in previous.students}
        self._have_conditions_changed = previous.conditions != run.conditions(katas).hex()
        self.bystanders: set[str] = set()
        """The students whose work that counts is not this download's."""

    def add(self, arrivals: list[Arrival], layout: str, insisted: Collection[str]) -> Results:
        """The whole class's results, not yet scored. `insisted` are the ids given with --use."""
        sent = {arrival.id for arrival in arrivals}
        self._refuse_respelled_ids(sent, insisted)
        for student in self._known.values():
            reset(student)
        counted = [each for each in arrivals if each.id in insisted or self._counts(each)]
        self.bystanders = set(self._known) - {arrival.id for arrival in counted}
        to_grade = counted + self._outdated_bystanders()
        for arrival in to_grade:
            if arrival.id in self._known:  # A large class is not held twice.
                self._known[arrival.id].exercises = {}

        results = self._run.grade(to_grade, self._katas)
        say(f"Regraded {self._run.graded}; the others are unchanged.")
        results.layout = self._class_layout(layout, len(results.students))
        for student in results.students:
            student.chosen = student.id in insisted
        self._carry_over(results)
        self._keep_the_rest(results, sent)
        if has_times(results) and not has_times(self._previous):
            results.policy.untimed |= {id: self._known[id].work for id in self.bystanders}
        take_missing_times(results)
        return results

    def _refuse_respelled_ids(self, sent: set[str], insisted: Collection[str]) -> None:
        """Taking `S001` or `71` for a newcomer would leave `s001` or `0071` their old score."""
        find = finder(each for each in self._known.values() if each.layout != ON_ROSTER)
        for id in sorted(sent.difference(self._known, insisted)):
            if (twin := find(id)) and twin.id not in sent:
                raise UserError(
                    f"{id} is not in the class, but {twin.id} is. If they are one student, rename "
                    f"the work to {twin.id}. If they are two, add --use {id}."
                )

    def _counts(self, arrival: Arrival) -> bool:
        """Whether this is the student's work that is to be graded, of all that has come."""
        old = self._known.get(arrival.id)
        if old is None or old.layout == ON_ROSTER:
            return True
        new = arrival.record(self._katas, arrival.reading.obstacle(self._katas) or {})
        reason = attempts.reason_to_keep(old, new)
        if not reason:
            attempts.refuse_half_of_the_uploads(old, new, arrival.reading, self._katas)
            return True
        source = f" from {old.download}" if old.download else ""
        say(f"{old.id} keeps the work{source}: {reason}. To change that, add --use {old.id}.")
        if new.work not in (old.work, *old.superseded):
            old.superseded.append(new.work)
        return False

    def _outdated_bystanders(self) -> list[Arrival]:
        """Everyone is held to the same checks. When those change, other downloads are read too."""
        is_everyone = self._have_conditions_changed or self._previous.seed != self._run.seed
        by_download = defaultdict(set)
        for student in self._known.values():
            is_outdated = is_everyone or student.outdated
            if student.id in self.bystanders and student.download and is_outdated:
                by_download[student.download].add(student.id)
        found = []
        for path, ids in by_download.items():
            with suppress(UserError):  # It has been moved or deleted.
                download = open_download(Path(path), self._run.course)
                theirs = [each for each in download.submissions if each.id in ids]
                for arrival in self._run.read(replace(download, submissions=theirs), path):
                    if arrival.reading.digest == self._known[arrival.id].work:
                        found.append(arrival)
        return found

    def _class_layout(self, layout: str, size: int) -> str:
        """The first platform's, or else that of the larger of the class and this download."""
        was = self._previous.layout
        is_smaller = not is_platform(layout) and size < len(self._known)
        return was if is_platform(was) or is_smaller else layout

    def _carry_over(self, results: Results) -> None:
        """Gives the new results the settings, and what only the students' old entries know."""
        previous = self._previous
        results.policy, results.assignment = previous.policy, previous.assignment
        results.absent = previous.absent
        for student in results.students:
            if old := self._known.get(student.id):
                attempts.inherit(student, old)
                _update_times(results.policy, old, student)

    def _keep_the_rest(self, results: Results, sent: set[str]) -> None:
        """Adds the students who were not graded again. `sent` are those in this download."""
        regraded = {student.id for student in results.students}
        kept = [student for id, student in self._known.items() if id not in regraded]
        results.students = sorted(results.students + kept, key=lambda student: student.id)
        if kept:
            results.sandbox = max(results.sandbox, self._previous.sandbox, key=TIERS.index)
        with_work = [student for student in kept if student.layout != ON_ROSTER]
        if self._have_conditions_changed:
            for student in with_work:
                self._mark_outdated(student)
        if absent := [student.id for student in with_work if student.id not in sent]:
            say(f"Not in this download, so kept from an earlier run: {briefly(absent, 20)}.")

    def _mark_outdated(self, student: StudentResult) -> None:
        """For a student who cannot be graded on the changed assignment: their work is gone."""
        if not student.outdated:
            student.outdated = True
            student.notes.append(OUTDATED)
        old_katas, most = self._previous.katas, total(kata.points for kata in self._katas)
        has_other_katas = old_katas != [kata.name for kata in self._katas]
        if student.gradable and (has_other_katas or student.max_score != most):
            # A score for other exercises must not reach the gradebook. Its verdicts are kept.
            raw = sum(result.score for result in student.exercises.values())
            earned = f"{number(raw)} of {number(student.max_score)} for {', '.join(old_katas)}"
            note = f"It earned {earned}. To grade the katas now counted, put it back."
            student.notes.insert(0, note)
            student.gradable = False
        student.max_score = most


def _update_times(policy: Policy, old: StudentResult, new: StudentResult) -> None:
    if not old.work:  # Version 1.0 kept no digest, so this is taken for the same work.
        if new.id in policy.untimed:
            policy.untimed[new.id] = new.work
    elif old.work != new.work and new.id in policy.times:
        policy.times[new.id] = None  # It was that of the earlier work.
