"""CPU per submission of `grader grade`, with every process, start-up and pages counted, against
the floor: the students' functions called directly on the same cases, with no copying or judging.
The grader stops at a wrong answer's first failed check, so the right class is the harder test."""

import pickle
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from copy import deepcopy
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.bench import Bench, Graded
from benchmarks.students import KATA, Student, enrol
from benchmarks.table import Row
from grader.checks.calls import Action
from grader.checks.suite import Suite
from grader.classroom.store import JOURNAL
from grader.runtime.steps import encode_calls

Calls = list[tuple[str, tuple[Any, ...]]]


def rows(bench: Bench) -> Iterator[Row]:
    calls = _calls(bench.usual)
    distinct = len({encode_calls(name, [args]) for name, args in calls})
    yield Row(
        f"distinct calls to a right submission, of {len(calls):,}", distinct, "calls", at_least=1000
    )
    yield from _against_floor(f"{bench.size} submissions, half with a mistake", bench.usual)
    right = bench.grade(enrol(bench.size, mistakes=False))
    yield from _against_floor(f"{bench.size} right submissions", right)


def _against_floor(what: str, graded: Graded) -> Iterator[Row]:
    calls = _calls(graded)
    floor = fmean(_own_cpu(student, calls) for student in graded.students)
    yield Row(f"{what}: floor, each on all the cases", 1000 * floor, "ms")
    ratio = graded.cpu_each / floor
    yield Row(f"{what}: `grader grade`", 1000 * graded.cpu_each, "ms", ratio)


def _calls(graded: Graded) -> Calls:
    """Those of this very run. A batch that several checks share is sent, and counted, once."""
    with closing(sqlite3.connect(graded.folder / "out" / JOURNAL)) as journal:
        query = "SELECT value FROM kept WHERE key = ?"
        (cases,) = journal.execute(query, [f"cases of {KATA.name}"]).fetchone()
    suite = Suite(KATA, graded.results().seed, pickle.loads(cases))
    checks = [check for checklist in suite.checklists.values() for check in checklist.checks]
    batches = {suite.batch(check).payload: suite.batch(check) for check in checks}
    return [
        (call.target.name, call.args)
        for batch in batches.values()
        for call in batch.calls
        if call.action is Action.CALL and call.target
    ]


def _own_cpu(student: Student, calls: Calls) -> float:
    functions: dict[str, Any] = {}
    exec(student.script, functions)
    functions["sigmoid"](np.zeros(1))  # Its import, if any, is no part of the floor.
    ready = [(functions[name], deepcopy(args)) for name, args in calls]
    with np.errstate(all="ignore"):
        start = time.process_time()
        for function, args in ready:
            try:
                function(*args)
            except ValueError:  # Some mistakes mismatch shapes.
                if student.right:
                    raise
        return time.process_time() - start
