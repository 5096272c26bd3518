"""`grader import`: what instructors' tests do, what is reported, and what is refused."""

import json

import pytest
from notebook_making import answer, asserts, cell, markdown, marked, notebook, question, raw
from support import write_files

from grader.authoring.importing.beside import files_beside, libraries_of
from grader.cli.importing import import_notebook
from grader.course.model import load_course
from grader.errors import UserError
from grader.notebooks.masters import read_master, stub_of
from grader.notebooks.student_version import student_notebook

GIVEN = """
import inspect, math, os, re, sys
import numpy as np
from shapes import Point, must_be_even
log = []
def record(x):
    log.append(x)
def half(x):
    return x / 2
"""
SHAPES = """
class Point:
    def __init__(self, x):
        self.x = x
def must_be_even(function):
    assert isinstance(function(2), int) and function(2) == function(-2)
"""
# Each is an answer, and a test of it in the manner of a real course's.
IDIOMS = {
    "source": (
        "def fact(n, base=1):\n    'Docs.'\n    return n * fact(n - 1) if n else base",
        "assert 'fact(n - 1)' in inspect.getsource(fact) and fact.__doc__ == 'Docs.'\n"
        "assert list(inspect.signature(fact).parameters) == ['n', 'base']\n"
        "assert inspect.isfunction(fact) and fact.__code__.co_argcount == 2",
    ),
    "given_state": ("record(3)", "assert log == [3]"),
    "deletes_given": (
        "def quarter(x):\n    return half(half(x))",
        "kept = half\ndel half\ntry:\n    quarter(1)\nexcept NameError:\n    pass\n"
        "else:\n    assert False\nfinally:\n    half = kept\nassert quarter(4) == 1",
    ),
    "mock": (
        "def eighth(x):\n    return half(quarter(x))",
        "from unittest import mock\nwith mock.patch('__main__.quarter', return_value=2) as m:\n"
        "    assert eighth(5) == 1\nm.assert_called_once_with(5)\nassert eighth(8) == 1",
    ),
    "prints": (
        "def ask():\n    print('Hi', input('Name? '))",
        "import io\nfrom unittest.mock import patch\n"
        "with patch('sys.stdout', new=io.StringIO()) as out:\n"
        "    with patch('builtins.input', lambda _: 'x'):\n        ask()\n"
        "assert out.getvalue() == 'Hi x\\n'",
    ),
    "global": (
        "calls = 0\ndef bump():\n    global calls\n    calls += step",
        "step, calls = 2, 10\nbump()\nassert calls == 12",
    ),
    "from_test": ("tripled = 3 * step", "assert tripled == 6 and 'tripled' in globals()"),
    "shadows": ("sum = 5\nmax = [1]", "assert sum == 5 and max == [1] and min(2, 3) == 2"),
    "given_class": (
        "def shift(p):\n    p.x += 1\n    return Point(p.x)",
        "p = Point(1)\nq = shift(p)\nassert isinstance(q, Point) and (p.x, q.x) == (2, 2)",
    ),
    "given_judge": ("def square(x):\n    return x * x", "must_be_even(square)"),
    "classes": (
        "class Animal:\n    def __len__(self): return 4\nclass Dog(Animal):\n"
        "    def __add__(self, other): return Dog()\n    def __str__(self): return 'dog'",
        "assert issubclass(Dog, Animal) and isinstance(Dog() + Dog(), Animal)\n"
        "assert len(Dog()) == 4 and f'{Dog()}' == 'dog' and Animal in Dog.__bases__\n"
        "assert isinstance(Dog, type) and not hasattr(Dog(), 'wings')",
    ),
    "records": (
        "import collections, dataclasses, enum\nPair = collections.namedtuple('Pair', 'a b')\n"
        "Colour = enum.Enum('Colour', 'RED')\n@dataclasses.dataclass\nclass Box:\n    n: int",
        "a, b = Pair(1, 2)\nassert Pair(a, b) == (1, 2) and Pair(1, 2).b == 2\n"
        "assert Colour.RED is Colour(1) and dataclasses.asdict(Box(3)) == {'n': 3}",
    ),
    "iterators": (
        "def evens(xs):\n    return (x for x in xs if x % 2 == 0)\nkeys = {1: 2}.keys()",
        "import types\ng = evens(x for x in range(9))\nassert isinstance(g, types.GeneratorType)\n"
        "assert next(g) == 0 and list(g) == [2, 4, 6, 8] and keys == {1}",
    ),
    "decorator": (
        "def cached(f):\n    seen = {}\n"
        "    return lambda x: seen[x] if x in seen else seen.setdefault(x, f(x))",
        "asked = []\n@cached\ndef slow(x):\n    asked.append(x)\n    return math.sqrt(x)\n"
        "assert [slow(4), slow(4)] == [2, 2] and asked == [4]",
    ),
    "files": (
        "with open('out.txt', 'w') as f:\n    f.write('hi')\n"
        "def first(f):\n    return f.readline()",
        "assert os.path.exists('out.txt')\nwith open('out.txt') as f:\n    assert first(f) == 'hi'",
    ),
    "views": (
        "A = np.arange(6).reshape(2, 3)\nrow, kind = A[0], np.float32",
        "assert np.shares_memory(A, row) and A.dtype == int and kind is np.float32",
    ),
    "seeded": (
        "def draw():\n    return np.random.rand()",
        "np.random.seed(3)\na, b = draw(), np.random.rand()\n"
        "assert np.allclose([a, b], np.random.RandomState(3).rand(2))",
    ),
    "text": (
        "rule, pattern = '2 * k', re.compile('a+')",
        "k = 4\nassert eval(rule) == 8 and pattern.match('aa')",
    ),
    "unittest": (
        "def cube(x):\n    return x ** 3",
        "%%time\nimport unittest\nclass T(unittest.TestCase):\n    def test(self):\n"
        "        self.assertAlmostEqual(cube(2), 8)\n"
        "        self.assertRaises(TypeError, cube, '')\n"
        "assert T('test').run().wasSuccessful()",
    ),
    "secret_file": (
        "def read(name):\n    return open(name).read()",
        "### BEGIN HIDDEN TESTS\nassert read('unseen.txt') == 'new'\n### END HIDDEN TESTS",
    ),
}


def imported(tmp_path, capsys, cells, beside=None, name=None):
    write_files(tmp_path / "own", {"hw.ipynb": notebook(cells), **(beside or {})})
    code = import_notebook(tmp_path / "own/hw.ipynb", tmp_path / "course", name)
    return code, " ".join(capsys.readouterr().out.split())


def test_the_solution_passes_what_real_tests_do_and_the_blank_does_not(tmp_path, capsys):
    cells = [cell(GIVEN)]
    for name, (code, test) in IDIOMS.items():
        cells += [answer(f"{name}_answer", code), asserts(name, 1, test)]
    code, report = imported(tmp_path, capsys, cells, {"shapes.py": SHAPES, "unseen.txt": "new"})
    assert f"passes {len(IDIOMS)} of {len(IDIOMS)} tests" in report
    assert (code, "blank version passes" in report) == (0, False)
    assert "Given to students: shapes.py Kept for hidden tests: unseen.txt" in report


def test_each_fault_is_reported_and_a_second_import_replaces_the_first(tmp_path, capsys):
    cells = [
        cell("import no_such_package\n!pip install it\ntext = open('old.txt').read()"),
        cell("%%bash\nls"),
        answer("a", "x = 1"),
        asserts("wrong", 1, "assert x == 2"),
        asserts("empty", 1, "assert True"),
        asserts("auto", 1, "### AUTOTEST x"),
    ]
    code, report = imported(tmp_path, capsys, cells, {"old.txt": ""})
    assert code == 1
    for said in [
        "The solution fails wrong (cell 4).",
        "assert 1 == 2",
        "The blank version passes empty (cell 5)",
        "cell 6: uses AutoTest",
        "cell 2: is a %%bash cell",
        "cell 1: `!pip install it` is not run",
        "pip install no_such_package",
    ]:
        assert said in report
    code, report = imported(tmp_path, capsys, [cells[2], asserts("one", 0.5, "assert x == 1")])
    [kata] = load_course(tmp_path / "course").katas
    assert (code, list(kata.exercises), kata.points, kata.given_files()) == (0, ["one"], 0.5, {})
    (kata.solutions / ".imported").write_text("[")
    assert import_notebook(kata.solution, tmp_path / "course", None) == 0
    kata.solution.write_text(kata.solution.read_text().replace("x == 1", "x > 0"))
    with pytest.raises(UserError, match="edited since it was imported"):
        stub_of(kata)


def test_the_files_that_a_notebook_names_come_along(tmp_path):
    code = "from lib.io import load\nopen('./a.csv'); open(f'day_{n}.txt'); listdir('images')"
    cells = [markdown("![](plot.png)"), cell(code), asserts("t", 1, "assert x")]
    named = ["a.csv", "b.json", "day_1.txt", "images/cat.jpg", "lib/io.py", "plot.png"]
    others = ["answers.py", "data.csv", "old.ipynb", "submitted/s001/a.csv"]
    write_files(tmp_path, dict.fromkeys(named + others, "") | {"lib/io.py": "open('b.json')"})
    beside = files_beside(tmp_path / "hw.ipynb", master_of(cells), tmp_path / "course")
    assert (list(beside.given), beside.left) == (named, ["answers.py", "data.csv"])


def master_of(cells, language="python"):
    return read_master("hw.ipynb", notebook(cells, language).encode()).master


def handed_out(cells):
    return ["".join(c["source"]) for c in json.loads(student_notebook(master_of(cells)))["cells"]]


@pytest.mark.parametrize(
    ("code", "blank"),
    [
        ("x = 1 # SOLUTION", "x = ..."),
        ("a, b['k'] = f(n=1) # SOLUTION", "a, b['k'] = ..."),
        ("def f():\n    return 1 == 1 # SOLUTION", "def f():\n    ..."),
        ("y = 2 # SOLUTION NO PROMPT\nseed(1) # SEED\nz = 3 # IGNORE\nw", "w"),
        ("if a:\n    # BEGIN SOLUTION\n    b\n    # END SOLUTION", "if a:\n    ..."),
        (
            "# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nx = None\n"""; # END PROMPT',
            "x = None",
        ),
    ],
)
def test_otters_markers(code, blank):
    assert handed_out(question("name: q", code, "True"))[1] == blank


@pytest.mark.parametrize(
    ("config", "own", "points"),
    [
        ("", [None, None], [0.5, 0.5]),
        ("points: 4", [1, None, None], [1, 1.5, 1.5]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: [1, 3]", [None, None], [1, 3]),
        ("points:\n  each: 2", [None, None], [2, 2]),
    ],
)
def test_points_are_divided_as_otter_divides_them(config, own, points):
    header = '""" # BEGIN TEST CONFIG\npoints: {}\n""" # END TEST CONFIG\n'
    tests = [("" if each is None else header.format(each)) + "x == 1" for each in own]
    [read] = master_of(question(f"name: q\n{config}", "x = 1 # SOLUTION", *tests)).questions
    assert [test.points for test in read.tests] == points


@pytest.mark.parametrize(
    "test",
    [
        cell("x == 2", shows="True"),
        cell("x == 2"),
        cell("y = x + 1\ny", shows="np.int64(3)"),
        cell("def test_x(x, env):\n    assert x == env['x'] == 2"),
    ],
)
def test_a_public_test_runs_in_the_student_version_with_nothing_installed(test):
    check = handed_out(question("name: q", "x = 2 # SOLUTION", test))[2]
    exec(check, scope := {"x": 2})
    assert "y" not in scope
    with pytest.raises(AssertionError):
        exec(check, {"x": 1})


def test_otters_first_format():
    cells = [
        markdown("Find x.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        cell("x = 2 # SOLUTION"),
        cell("## Test ##\nx > 0", shows="True"),
        cell("## Hidden Test ##\nx", shows="2"),
    ]
    [read] = master_of(cells).questions
    assert [(test.public_code, test.expected) for test in read.tests] == [
        ("x > 0", "True"),
        ("", "2"),
    ]
    assert (read.points, read.hidden_points, handed_out(cells)[1]) == (2, 1, "x = ...")


@pytest.mark.parametrize(
    "test",
    ["\n# HIDDEN\nsecret", '""" # BEGIN TEST CONFIG\n""" # END TEST CONFIG\n# HIDDEN\nsecret'],
)
def test_otters_hidden_mark_counts_below_the_first_line_too(test):
    cells = question("name: q", "x = 1 # SOLUTION", cell("") | {"source": test})
    assert "secret" not in "".join(handed_out(cells))


def test_one_of_otters_files_needs_no_list():
    config = raw("# ASSIGNMENT CONFIG\nautograder_files: key.csv\nfiles: 2027")
    master = master_of([config, *question("name: q", "x = 1", "x == 1")])
    assert (master.private_files, master.files) == (["key.csv"], ["2027"])


def test_a_marker_with_a_colon_hands_nothing_out():
    cells = [asserts("t", 1, "### Begin hidden tests:\nassert secret\n### END HIDDEN TESTS")]
    assert "secret" not in "".join(handed_out(cells))


def test_a_misspelt_pair_of_markers_hands_nothing_out():
    cells = [asserts("t", 1, "### BEGIN HIDDEN TEST\nassert secret\n### END HIDDEN TESTS")]
    assert "secret" not in "".join(handed_out(cells))
    assert "is taken for BEGIN HIDDEN TESTS" in master_of(cells).remarks[0].text


@pytest.mark.parametrize(
    ("cells", "language", "message"),
    [
        ([asserts("t", 1, "stopifnot(TRUE)")], "R", "written in R.*cells 1"),
        ([cell("x = 1", "Code")], "python", "cell 1: 'Code' is not a type of cell"),
        ([cell("x = 1")], "python", "no graded nbgrader cell"),
        (
            [answer("a", "### BEGIN SOLUTION\nx = 1"), asserts("t", 1, "")],
            "python",
            "cell 1: BEGIN",
        ),
        ([asserts("t", 1, "# begin hidden tests\nassert x")], "python", "has no END HIDDEN"),
        ([asserts("t", 1, ""), asserts("t", 1, "")], "python", "cell 2: another cell has the id t"),
        ([marked("t", "", grade=True, points="many")], "python", "not a number of points"),
        ([raw("# BEGIN QUESTION\nname: q")], "python", "q has no END QUESTION"),
        ([raw("# BEGIN QUESTION\nname: 2027-13-01")], "python", "cell 1 is not valid YAML"),
        ([raw("# BEGIN QUESTION\nname: [")], "python", "cell 1 is not valid YAML"),
        (question("name: q", "x = 1", "x =="), "python", "the test is not valid Python"),
    ],
)
def test_a_notebook_that_cannot_be_read_is_refused_by_cell(cells, language, message):
    with pytest.raises(UserError, match=message):
        master_of(cells, language)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_is_read_however_it_was_saved(encoding):
    cells = [answer("a", "σ = 1"), asserts("t", 1, "assert σ\r\nassert σ == 1")]
    text = json.dumps(json.loads(notebook(cells)), indent=1, ensure_ascii=False)
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert read_master("hw.ipynb", saved).master == master_of(cells)


def test_a_test_may_use_a_given_modules_frozen_dataclass_and_exception(tmp_path):
    sizes = "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Size:\n    width: int"
    cells = [
        answer("a", "def area(size): return size.width**2"),
        asserts("t", 1, "from sizes import Size\nassert area(Size(3)) == 9"),
        answer("b", "from sizes import TooBig\ndef fit(): raise TooBig"),
        asserts("u", 1, "import pytest\npytest.raises(TooBig, fit);"),
    ]
    sizes += "\nclass TooBig(ValueError): pass"
    write_files(tmp_path, {"own/lab.ipynb": notebook(cells), "own/sizes.py": sizes})
    assert import_notebook(tmp_path / "own/lab.ipynb", tmp_path / "course", None) == 0


def test_a_library_that_only_a_hidden_test_imports_is_not_allowed():
    hidden = "### BEGIN HIDDEN TESTS\nimport scipy, sympy, key\n### END HIDDEN TESTS"
    master = master_of([answer("a", "import numpy"), asserts("t", 1, f"import pandas\n{hidden}")])
    allowed = libraries_of(master, given={}, private={"key.py": b"import sklearn"})
    assert allowed == ["numpy", "pandas", "sympy", "tqdm"]
