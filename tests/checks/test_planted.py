"""Kata 8 in the sandbox: a student's test can learn nothing of a version but its values."""

from support import GRADER, ROOT, copy_course, grade, lost, run

from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.course.variants import with_answer
from grader.grading.scoring import Scoring
from grader.source.work import read_work
from grader.student.host import OwnProcess
from grader.student.stopwatch import Stopwatch

SOLUTION = (ROOT / "solutions/08_testing/testing.py").read_text("utf-8")
# It fails every version that differs, in what the worker holds, from the first that it met.
PRYING = """
import gc, marshal, sys
def test_huber_examples(huber):
    seen = [marshal.dumps(huber.__code__, 2), [type(c.cell_contents) for c in huber.__closure__]]
    seen += [frame.f_locals.get("payload") for frame in callers()]
    seen += [o.__qualname__ for o in gc.get_objects() if type(o) is type(huber)
             and "test_testing" in o.__code__.co_filename]
    assert seen == first.setdefault("seen", seen)
first = {}
def callers():
    frame = sys._getframe()
    while frame := frame.f_back:
        yield frame
"""
UNSEEDED = """
def test_gradient(loss, gradient):
    for w in np.random.default_rng().normal(size=(20, 3)):
        stepped = [loss(w + nudge).imag / 1e-20 for nudge in 1e-20j * np.eye(3)]
        import scipy.linalg  # The worker starts again, in the middle of the test.
        assert scipy.linalg.norm(gradient(w) - stepped) < 1e-9
"""
MISUSED = """
def test_huber_examples(huber):
    huber(np.ones((2000, 1)), np.ones(2000))
def test_softplus_extremes(softplus):
    softplus("one")
"""


def test_only_a_real_test_earns_points(tmp_path):
    answers = {"prying": PRYING, "unseeded": UNSEEDED, "misused": MISUSED}
    files = {f"{name}/testing.py": with_answer(SOLUTION, code) for name, code in answers.items()}
    students = grade(tmp_path, files, "--kata", "testing", "--jobs", "1")
    assert lost(students["unseeded"]) == {}
    assert lost(students["prying"]) == {"test_huber_examples": "failed"}
    prying = students["prying"]["exercises"]["test_huber_examples"]
    assert "passes every wrong version" in prying["diagnosis"]
    misused = students["misused"]["exercises"]
    assert "at most 1,000,000 numbers" in misused["test_huber_examples"]["message"]
    assert "cannot be called like that" in misused["test_softplus_extremes"]["message"]


def test_in_a_kit_a_miss_and_a_false_alarm_each_fail(tmp_path):
    work = SOLUTION.replace("huber(-5, 3)", "huber(5, 3)")
    work = work.replace("math.isclose(softplus(1000), 1000)", "softplus(1000) == 1000")
    kit = copy_course(tmp_path, "08_testing", solutions=False)
    (kit / "exercises/08_testing/testing.py").write_text(work, "utf-8")
    shown = " ".join(run(GRADER[0], "-m", "pytest", "exercises", cwd=kit).stdout.split())
    assert "2 failed, 2 passed" in shown
    assert "squares a large negative gap" in shown


def test_each_repeat_of_the_versions_brings_its_own_time():
    """Otherwise a slow test that passes in the kit, which has one round, would fail here."""
    course = load_course(ROOT)
    suite, name = Suite(course.kata("testing"), seed=0), "test_huber_examples"
    work = read_work({"testing.py": SOLUTION.encode()}, course)
    tried = Scoring(
        work, course, suite, OwnProcess(course.limits, ROOT, Stopwatch, True)
    ).first_try(name)
    [check] = suite.checklists[name].checks
    assert tried.program.seconds_to_answer(5) == 5 * check.live.rounds > 5
