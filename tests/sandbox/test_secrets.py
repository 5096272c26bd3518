"""What a worker's memory holds, read from outside while it waits for its next call."""

import re
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from support import ROOT, solution_with

from grader.course.limits import Limits
from grader.course.model import load_course
from grader.grading.judge import Judge, grade_in_sandbox
from grader.records import Location
from grader.runtime.program import Program, StandIn, Statement
from grader.runtime.steps import encode_calls
from grader.runtime.values import read_values
from grader.sandbox.sandboxes import Sandboxes
from grader.source.work import read_work

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SEED = 918_273_645_546_372


def memory(pid):
    maps = Path(f"/proc/{pid}/maps").read_text()
    with Path(f"/proc/{pid}/mem").open("rb", 0) as file:
        for start, end in re.findall(r"^(\w+)-(\w+) rw", maps, re.M):
            with suppress(OSError):
                file.seek(int(start, 16))
                yield file.read(int(end, 16) - int(start, 16))


def found_in(pid, secrets):
    return {name for block in memory(pid) for name, secret in secrets.items() if secret in block}


def test_a_worker_holds_no_secret_though_the_judge_holds_them_all():
    course = load_course(ROOT)
    kata = course.kata("classifier")
    judge = Judge(course, [kata], SEED)

    def work(source):
        return read_work({"classifier.py": source.encode()}, course)

    earlier = solution_with("def sigmoid(x):\n    open('EARLIER-WORK', 'w')\n    return x")
    with closing(Sandboxes(course.limits, confined=True)) as sandboxes, ExitStack() as stack:
        assert grade_in_sandbox(judge, sandboxes, work(earlier)).exercises["train"].carried == [
            "sigmoid"
        ]
        sandbox = stack.enter_context(sandboxes.lend())  # the same one
        checklist = judge.suites[0].checklists["loss_grad"]
        batch = checklist.suite.batch(checklist.main_check)
        scoring = judge.scoring(kata, work("def loss_grad(X, w, y): return w"), sandbox)
        assert scoring.first_try("loss_grad").namespace.ask(batch.payload).accident is None
        secrets = {
            "seed": str(SEED).encode(),
            "expected value": batch.claims[-1].expected.tobytes(),
            "solution": b"np.tanh(x / 2)",
            "check": checklist.main_check.title.encode(),
            "earlier student": b"EARLIER-WORK",
        }
        assert found_in(sandbox.connection.watch.worker.pid, secrets | {"own": b"return w"}) == {
            "own"
        }
        assert found_in("self", secrets) == set(secrets)


def holding(*solutions):
    """A program that tells how many programs its worker has run, this one included."""

    def program(text, stand_ins=()):
        statements = [Statement(Location("a.py", 1), text)]
        return Program(
            file="a.py", statements=statements, stand_ins=list(stand_ins), self_contained=True
        )

    counts = "import sys\nsys.count = getattr(sys, 'count', 0) + 1\ndef f(): return sys.count"
    return program(counts, [StandIn(name, program(f"def {name}(): pass")) for name in solutions])


def test_a_worker_with_solutions_runs_nothing_that_is_not_given_them_too():
    tries = [holding(), holding("a"), holding("a", "b"), holding("b"), holding(), holding("a")]
    with closing(Sandboxes(Limits(), confined=True)) as sandboxes, sandboxes.lend() as sandbox:
        replies = [sandbox.open(program).ask(encode_calls("f", [()])) for program in tries]
    assert [read_values(reply.layouts, reply.numbers)[0] for reply in replies] == [1, 2, 3, 1, 1, 2]
