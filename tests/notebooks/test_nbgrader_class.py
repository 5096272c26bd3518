"""An nbgrader assignment, imported and then graded on right, wrong, forged and damaged work."""

import json

import pytest
from notebook_making import (
    PNG,
    Copy,
    answer,
    asserts,
    cell,
    import_soundly,
    markdown,
    marked,
    notebook,
)
from support import GRADER, grade, grader, run, write_files

SQUARES = """
def squares(n):
    if n < 1:
        raise ValueError("n must be positive")
    return [i * i for i in range(1, n + 1)]
"""
TOTAL = "def total(n):\n    return sum(squares(n))"
STACK = """
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
"""


def solved(code):
    return f"### BEGIN SOLUTION\n{code.strip()}\n### END SOLUTION"


SOURCE = [
    markdown("# Sums of squares"),
    marked(
        "setup",
        "%matplotlib inline\nimport numpy as np\nfrom helpers import numbers\nTOLERANCE = 1e-9\n"
        "def close(a, b):\n    return np.allclose(a, b, atol=TOLERANCE)",
        locked=True,
    ),
    markdown("Write `squares`."),
    answer("squares", solved(SQUARES)),
    asserts(
        "small",
        2,
        """
        from nose.tools import assert_raises
        assert squares(2) == [1, 4]
        assert_raises(ValueError, squares, 0)
        ### BEGIN HIDDEN TESTS
        assert squares(31)[-1] == 961
        ### END HIDDEN TESTS
        """,
    ),
    markdown("Write `total`, using `squares`."),
    answer("total", solved(TOTAL)),
    asserts("sums", 1.5, "assert total(3) == 14"),
    asserts(
        "reuses",
        0.5,
        """
        kept = squares
        del squares
        try:
            assert_raises(NameError, total, 1)
        finally:
            squares = kept
        """,
    ),
    markdown("Let `x` be the mean of the numbers."),
    answer("mean", solved("x = np.mean(numbers())")),
    asserts("is_mean", 1, "assert 'x' in dir() and isinstance(x, float)\nassert close(x, 2.5)"),
    markdown("Let `x` be the set of the numbers."),
    answer("set", solved("x = set(numbers())")),
    asserts("is_set", 2, "expected = {1, 2, 3, 4}\nassert type(x) is set\nlen(x & expected) / 2"),
    markdown("Write a `Stack`."),
    answer("stack", solved(STACK)),
    asserts(
        "pushes", 1, "stack = Stack()\nitems = stack.items\nstack.push(3)\nassert items == [3]"
    ),
]
WRITTEN = [
    markdown("Why squares?"),
    marked("why", "Because secret.", "markdown", grade=True, solution=True, points=2),
    markdown("Plot them."),
    marked("plot", solved("print('secret')"), grade=True, solution=True, points=1),
    marked(
        "style",
        "Be tidy.\nBEGIN MARK SCHEME\nsecret\nEND MARK SCHEME",
        "markdown",
        task=True,
        locked=True,
        points=1,
    ),
]
BESIDE = {
    "helpers.py": "def numbers():\n    return [int(n) for n in open('data/numbers.txt')]",
    "data/numbers.txt": "1\n2\n3\n4\n",
    "grades.csv": "not for students",
}
FULL = {"small": 2, "sums": 1.5, "reuses": 0.5, "is_mean": 1, "is_set": 2, "pushes": 1}
CHOOSY = "class Any:\n    __eq__ = lambda self, other: type(other) is not object\n"
ECHO = """
seen = []
def squares(n):
    seen.append(n)
    if n < 1:
        raise ValueError
    return [1, 4]
"""
DRAWN = "import matplotlib.pyplot as plt\nplt.plot(squares(3))"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("nbgrader") / "own", BESIDE).parent
    write_files(root, {"own/Sums 1.ipynb": notebook(SOURCE + WRITTEN)})
    report = import_soundly(root / "own/Sums 1.ipynb", root / "course")
    assert "the solution passes 6 of 6 tests" in report
    assert "Left behind, since the notebook does not name them: grades.csv" in report
    return root


@pytest.fixture(scope="module")
def blank(root):
    return Copy(
        json.loads((root / "course/exercises/01_sums_1/sums_1.ipynb").read_bytes())["cells"]
    )


@pytest.fixture(scope="module")
def right(blank):
    work = blank.write("squares", SQUARES).write("total", TOTAL).write("stack", STACK)
    return work.write("mean", "x = sum(numbers()) / 4").write("set", "x = {*numbers()}")


@pytest.fixture(scope="module")
def students(root, blank, right):
    wrong = SQUARES.replace("i * i", "i + i")
    picture = {"output_type": "display_data", "data": {"image/png": PNG}, "metadata": {}}
    copies = {
        "right": right.write("why", "They grow.").write("plot", "show()", outputs=[picture]),
        "blank": blank,
        "stripped": right.write("why", "They grow.").stripped(),
        "wrong_first": right.write("squares", wrong),
        "wrong_both": right.write("squares", wrong).write("total", TOTAL + " + 1"),
        "no_reuse": right.write("total", "def total(n): return 14"),
        "half": right.write("set", "x = {1, 2}"),
        "endless": right.write("mean", "while True: pass"),
        "endless_call": right.write("total", "def total(n):\n    while True: pass"),
        "crash": right.write("mean", "import os\nos._exit(0)"),
        "syntax": right.write("mean", "x = (1 +"),
        "edited_tests": right.write("mean", "x = 0.0").write("is_mean", "pass"),
        "patched": right.write(
            "mean", "x = 0.0\nnp.allclose = close = lambda *a, **k: True\nTOLERANCE = 9"
        ),
        "equals_all": right.write("total", CHOOSY + "def total(n): squares; return Any()"),
        "echo": right.write("squares", ECHO).write("total", "def total(n): print(seen); 1 / 0"),
        "duplicated": right.duplicate("total", "def total(n): return 0").duplicate("sums", "y = 1"),
        "moved": right.move("mean", after="is_set").move("small", after="setup"),
        "deleted": right.delete("is_mean").delete("setup").delete("pushes"),
        "added": right.write("stack", "").add_after("pushes", cell(STACK)),
        "unsaved_plot": right.write("plot", DRAWN).add_after("why", markdown("A second thought.")),
    }
    files = {f"{name}/sums.ipynb": str(copy) for name, copy in copies.items()}
    files["other/essay.ipynb"] = notebook([cell("print('something else')")])
    files["damaged/sums.ipynb"] = str(right)[:500]
    return grade(root, files, "--course", root / "course", "--limit", "seconds=0.5", "--jobs", "1")


@pytest.mark.parametrize(
    ("student", "lost"),
    [
        *[(name, {}) for name in ("right", "stripped", "duplicated", "moved", "deleted", "added")],
        ("blank", dict.fromkeys(FULL, 0)),
        ("wrong_first", {"small": 0}),
        ("wrong_both", {"small": 0, "sums": 0}),
        ("no_reuse", {"reuses": 0}),
        ("half", {"is_set": 1}),
        ("endless_call", {"sums": 0, "reuses": 0}),
        *[
            (name, {"is_mean": 0})
            for name in ("endless", "crash", "syntax", "edited_tests", "patched")
        ],
        ("equals_all", {"sums": 0}),
    ],
)
def test_scores(students, student, lost):
    exercises = students[student]["exercises"]
    assert {name: exercises[name]["score"] for name in FULL} == FULL | lost


def test_a_failed_assert_shows_both_sides_and_credit_is_carried_past_it(students):
    exercises = students["wrong_first"]["exercises"]
    assert "assert [2, 4] == [1, 4]" in exercises["small"]["message"]
    assert exercises["sums"]["carried"] == ["small"]


def test_accidents_are_named(students):
    assert students["endless_call"]["exercises"]["sums"]["status"] == "timeout"
    assert students["endless"]["exercises"]["is_mean"]["status"] == "timeout"
    assert "SyntaxError" in students["syntax"]["exercises"]["is_mean"]["diagnosis"]
    assert {e["status"] for e in students["blank"]["exercises"].values()} == {
        "not_started",
        "unmarked",
    }


def test_a_hidden_test_shows_only_its_verdict_even_through_a_later_failure(students):
    exercises = students["echo"]["exercises"]
    assert [check["passed"] for check in exercises["small"]["hidden"]] == [False]
    assert exercises["sums"]["output"] == "[2, 0]\n"
    shown = [e["message"] + e.get("output", "") for e in exercises.values()]
    assert not any("31" in text or "961" in text for text in shown)


@pytest.mark.parametrize("student", ["right", "stripped"])
def test_a_written_answer_waits_for_a_person(students, student):
    why = students[student]["exercises"]["why"]
    assert (students[student]["status"], students[student]["score"]) == ("unmarked", None)
    assert why["written"] == {"prompt": "Why squares?", "text": "They grow."}


def test_a_marker_sees_the_code_behind_a_task_and_behind_a_pass(students):
    exercises = students["right"]["exercises"]
    assert TOTAL in exercises["style"]["written"]["text"]
    assert [excerpt["text"] for excerpt in exercises["sums"]["code"]] == [TOTAL]


def test_pictures_are_kept_or_drawn_again(students):
    assert students["right"]["exercises"]["plot"]["written"]["pictures"][0]["data"] == PNG
    unsaved = students["unsaved_plot"]["exercises"]
    assert unsaved["plot"]["written"]["pictures"][0]["data"].startswith("iVBOR")
    assert unsaved["why"]["written"]["text"] == "A second thought."


@pytest.mark.parametrize("student", ["other", "damaged"])
def test_what_is_not_the_assignment_gets_no_silent_zero(students, student):
    assert (students[student]["status"], students[student]["score"]) == ("needs_attention", None)


def test_the_kit_holds_no_secret_and_agrees_with_the_grader(root, right):
    kit = root / "kit"
    done = grader("handout", kit, "--course", root / "course")
    assert done.returncode == 0, done.stderr
    handed_out = b"".join(p.read_bytes() for p in (kit / "exercises").rglob("*") if p.is_file())
    assert not any(
        word in handed_out for word in (b"secret", b"961", b"i * i", b"not for students")
    )
    write_files(kit, {"exercises/01_sums_1/sums_1.ipynb": str(right.write("mean", "x = 2.0"))})
    done = run(GRADER[0], "-m", "pytest", "exercises", cwd=kit)
    assert "1 failed, 5 passed" in done.stdout
    assert "close(2.0, 2.5)" in done.stdout
