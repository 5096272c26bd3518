"""An Otter master, imported and then graded on work made from Otter's own student version."""

import io
import zipfile

import pytest
from notebook_making import Copy, cell, import_soundly, markdown, notebook, question, raw
from support import grade, write_files

FUNCTION_TEST = '''
""" # BEGIN TEST CONFIG
hidden: true
points: 1
""" # END TEST CONFIG
def test_large(double, np):
    assert np.allclose(double(np.arange(50)), 2 * np.arange(50))

test_large(double, np)  # IGNORE
'''
MASTER = [
    raw("# ASSIGNMENT CONFIG\nfiles:\n  - prices.json\ngenerate:\n  seed: 7"),
    cell("import numpy as np\nimport json"),
    *question(
        "name: q1\npoints: 3",
        "prices = json.load(open('prices.json')) # SOLUTION",
        "isinstance(prices, dict)",
        cell("len(prices)", shows="2"),
        "# HIDDEN\nprices['fig'] == 4",
        prompt="Read the prices.",
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        "mean = np.mean(list(prices.values())) # SOLUTION",
        "mean > 0",
        cell("mean == 3"),
        prompt="Find their mean.",
    ),
    *question(
        "name: q3",
        "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION",
        cell("def test_one(double):\n    assert double(1) == 2\ntest_one(double)"),
        cell(FUNCTION_TEST),
        prompt="Double a number.",
    ),
    *question(
        "name: q4",
        "roll = np.random.randint(1000) # SOLUTION",
        cell("roll", shows="175"),
        prompt="Roll.",
    ),
    *question("name: q5\nmanual: true\npoints: 2", markdown("A secret."), prompt="Explain."),
]
RIGHT = Copy(
    [
        cell('# Initialize Otter\nimport otter\ngrader = otter.Notebook("lab.ipynb")'),
        cell("import numpy as np\nimport json"),
        markdown("Read the prices."),
        cell("prices = json.loads(open('prices.json').read())"),
        cell('grader.check("q1")'),
        markdown("Find their mean."),
        cell("mean = sum(prices.values()) / 2"),
        cell('grader.check("q2")'),
        markdown("Double a number."),
        cell("def double(x):\n    return x + x"),
        cell('grader.check("q3")'),
        markdown("Roll."),
        cell("roll = np.random.randint(0, 1000)"),
        cell('grader.check("q4")'),
        markdown("<!-- BEGIN QUESTION -->\n\nExplain."),
        markdown("It is so."),
        markdown("<!-- END QUESTION -->\n\n## Submission\n\nMake sure you have run all cells"),
        cell("grader.export(pdf=False)"),
    ]
)
FULL = {"q1": 3, "q2": 2, "q3": 1, "q4": 1}


def exported(copy):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("lab.ipynb", str(copy))
        archive.writestr(".OTTER_LOG", b"\x80\x04")
        archive.writestr("__zip_filename__", "lab.zip")
    return data.getvalue()


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    root = tmp_path_factory.mktemp("otter")
    beside = {"own/lab.ipynb": notebook(MASTER), "own/prices.json": '{"lime": 2, "fig": 4}'}
    import_soundly(write_files(root, beside) / "own/lab.ipynb", root / "course")
    no_checks = Copy([c for c in RIGHT.cells if "grader" not in c["source"]])
    copies = {
        "right": RIGHT,
        "no_checks": no_checks,
        "reused_name": RIGHT.add_after('"q2"', cell("mean = 'gone'")),
        "in_check_cell": RIGHT.write("mean =", "").write('"q2"', 'mean = 3\ngrader.check("q2")'),
        "wrong_prices": RIGHT.write("prices =", "prices = {'a': 1, 'b': 1}"),
        "wrong_mean": RIGHT.write("mean =", "mean = 2.5"),
        "constant": RIGHT.write("def double", "def double(x): return 2"),
        "error": RIGHT.write("def double", "def double(x): return x.twice"),
    }
    files = {f"{name}.ipynb": str(copy) for name, copy in copies.items()}
    files["zipped.zip"] = exported(RIGHT)
    files["script.py"] = "\n".join(c["source"] for c in no_checks.cells if "outputs" in c)
    return grade(root, files, "--course", root / "course", "--jobs", "1")


@pytest.mark.parametrize(
    ("student", "lost"),
    [
        *[
            (name, {})
            for name in ("right", "zipped", "no_checks", "reused_name", "in_check_cell", "script")
        ],
        ("wrong_prices", {"q1": 2}),
        ("wrong_mean", {"q2": 0}),
        ("constant", {"q3": 0}),
        ("error", {"q3": 0}),
    ],
)
def test_scores(students, student, lost):
    exercises = students[student]["exercises"]
    assert {name: exercises[name]["score"] for name in FULL} == FULL | lost


def test_a_comparison_that_shows_false_shows_its_sides(students):
    assert students["wrong_mean"]["exercises"]["q2"]["failure"] == {
        "rule": "q2 - 2",
        "call": "mean == 3",
        "got": "False",
        "expected": "True",
        "detail": "that is, 2.5 == 3",
    }


def test_a_variable_carries_credit(students):
    assert students["wrong_prices"]["exercises"]["q2"]["carried"] == ["q1"]


def test_a_written_answer_is_kept_without_otters_own_text(students):
    assert students["zipped"]["exercises"]["q5"]["written"] == {
        "prompt": "Explain.",
        "text": "It is so.",
    }
