"""One small model-written assignment, as nbgrader, Otter and pytest would each have it.

Every second student has one mistake, so each ten students hold each of the five mistakes once.
"""

from textwrap import indent
from typing import Any, NamedTuple

from nbformat import v4

POINTS = 2


class Question(NamedTuple):
    name: str
    right: str
    wrong: str
    public: str
    hidden: str


QUESTIONS = [
    Question(
        "centre",
        "def centre(X):\n    return X - X.mean(axis=0)",
        "def centre(X):\n    return X - X.mean()",
        "X = np.array([[1.0, 10], [3, 30]])\nassert centre(X).shape == (2, 2)\n"
        "np.testing.assert_allclose(centre(X), [[-1, -10], [1, 10]])",
        "assert np.allclose(centre(np.arange(12.0).reshape(4, 3)).sum(axis=0), 0)",
    ),
    Question(
        "softmax",
        "def softmax(z):\n    e = np.exp(z - z.max())\n    return e / e.sum()",
        "def softmax(z):\n    return np.exp(z) / np.exp(z).sum()",
        "assert np.allclose(softmax(np.zeros(4)), 0.25)\n"
        "assert abs(softmax(np.array([1.0, 2, 3])).sum() - 1) < 1e-12",
        "assert np.allclose(softmax(np.array([1000.0, 0])), [1, 0])",
    ),
    Question(
        "counts",
        "def counts(words):\n    return {w: words.count(w) for w in words}",
        "def counts(words):\n    return {w: 1 for w in words}",
        "assert counts([]) == {}\nassert counts(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
        "assert counts(list('abracadabra'))['a'] == 5",
    ),
    Question(
        "Mean",
        "class Mean:\n    def fit(self, y):\n        self.value = np.mean(y)\n        return self",
        "class Mean:\n    def fit(self, y):\n        self.value = y[1]\n        return self",
        "model = Mean()\nassert model.fit([1, 2, 3]) is model\nassert model.value == 2",
        "assert Mean().fit([0, 0, 3]).value == 1",
    ),
    Question(
        "odd",
        "odd = np.arange(1, 20, 2)",
        "odd = np.arange(0, 20, 2)",
        "assert isinstance(odd, np.ndarray)\nassert odd.sum() == 100",
        "assert odd.tolist() == list(range(1, 20, 2))",
    ),
]


def answers(student: int) -> list[str]:
    mistaken = QUESTIONS[student // 2 % len(QUESTIONS)] if student % 2 else None
    return [f"{q.wrong if q is mistaken else q.right}\n# s{student:03}" for q in QUESTIONS]


def script(student: int) -> str:
    return "\n".join(["import numpy as np", *answers(student)])


def plain_tests() -> str:
    tests = (_function(f"test_{q.name}()", f"{q.public}\n{q.hidden}") for q in QUESTIONS)
    names = ", ".join(question.name for question in QUESTIONS)
    return "\n".join(["import numpy as np", f"from lab import {names}", *tests])


def nbgrader_source() -> str:
    solutions = [f"### BEGIN SOLUTION\n{q.right}\n### END SOLUTION" for q in QUESTIONS]
    tests = [
        f"{q.public}\n### BEGIN HIDDEN TESTS\n{q.hidden}\n### END HIDDEN TESTS" for q in QUESTIONS
    ]
    return _for_nbgrader(solutions, tests)


def nbgrader_submission(student: int) -> str:
    return _for_nbgrader(answers(student), [question.public for question in QUESTIONS])


def _for_nbgrader(solutions: list[str], tests: list[str]) -> str:
    def marked(code: str, name: str, is_test: bool) -> Any:
        marks = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
        about = {"schema_version": 3, "grade_id": name, **({"points": POINTS} if is_test else {})}
        return v4.new_code_cell(code, metadata={"nbgrader": marks | about})

    cells = [v4.new_code_cell("import numpy as np")]
    for question, solution, test in zip(QUESTIONS, solutions, tests, strict=True):
        cells += [
            v4.new_markdown_cell(f"Write `{question.name}`."),
            marked(solution, f"{question.name}_answer", is_test=False),
            marked(test, question.name, is_test=True),
        ]
    return _notebook(cells)


def otter_master() -> str:
    config = "# ASSIGNMENT CONFIG\ngenerate: true\nexport_cell: false\ntests:\n  ok_format: false"
    cells = [v4.new_raw_cell(config), v4.new_code_cell("import numpy as np")]
    for q in QUESTIONS:
        heading = f"# BEGIN QUESTION\nname: {q.name}\npoints: {POINTS}\nall_or_nothing: true"
        cells += [
            v4.new_raw_cell(heading),
            v4.new_markdown_cell(f"Write `{q.name}`."),
            v4.new_raw_cell("# BEGIN SOLUTION"),
            v4.new_code_cell(f"# BEGIN SOLUTION\n{q.right}\n# END SOLUTION"),
            v4.new_raw_cell("# END SOLUTION"),
            v4.new_raw_cell("# BEGIN TESTS"),
            v4.new_code_cell(_function(f"test_public(np, {q.name})", q.public)),
            v4.new_code_cell("# HIDDEN\n" + _function(f"test_hidden(np, {q.name})", q.hidden)),
            v4.new_raw_cell("# END TESTS"),
            v4.new_raw_cell("# END QUESTION"),
        ]
    return _notebook(cells)


def otter_submission(student: int) -> str:
    start = 'import otter\ngrader = otter.Notebook("lab.ipynb")'
    cells = [v4.new_code_cell(start), v4.new_code_cell("import numpy as np")]
    for question, answer in zip(QUESTIONS, answers(student), strict=True):
        cells += [
            v4.new_markdown_cell(f"Write `{question.name}`."),
            v4.new_code_cell(answer),
            v4.new_code_cell(f'grader.check("{question.name}")'),
        ]
    return _notebook(cells)


def _function(heading: str, body: str) -> str:
    return f"def {heading}:\n{indent(body, '    ')}"


def _notebook(cells: list[Any]) -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})))
