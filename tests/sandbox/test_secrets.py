"""What a worker's memory holds, read from outside while it waits for its next call."""

import re
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import ROOT, solution_with

from grader.course.model import load_course
from grader.grading.judge import Judge, Scheme
from grader.sandbox.session import Sandbox
from grader.source.answers import Sources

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
    scheme = Scheme(course, [kata], SEED)

    def answers(source):
        return Sources({"classifier.py": source.encode()}, course).answers([kata])

    earlier = solution_with("def sigmoid(x):\n    open('EARLIER-WORK', 'w')\n    return x")
    with closing(Sandbox(course.limits)) as sandbox:
        assert Judge(scheme, sandbox).grade(answers(earlier))["train"].carried == ["sigmoid"]
        sheet = scheme.suites[0].sheets["loss_grad"]
        batch = sheet.suite.batch(sheet.witness)
        program = answers("def loss_grad(X, w, y): return w")["loss_grad"].program
        assert sandbox.answerer(program)(batch.payload).accident is None
        secrets = {
            "seed": str(SEED).encode(),
            "expected value": batch.claims[-1].expected.tobytes(),
            "solution": b"np.tanh(x / 2)",
            "check": sheet.witness.title.encode(),
            "earlier student": b"EARLIER-WORK",
        }
        assert found_in(sandbox._worker.pid, secrets | {"own": b"return w"}) == {"own"}
        assert found_in("self", secrets) == set(secrets)
