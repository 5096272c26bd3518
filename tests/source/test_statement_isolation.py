"""A blank or a syntax error costs the function that holds it, and no other."""

import re

import pytest
from packing import as_notebook
from support import SOLUTION, STUB
from trying import NAMES, faults, replacing, scoring, span, work_of

from grader.records import Location

FIRST_MIDDLE_LAST = NAMES[::3]
FORMS = {
    "script": lambda source: source,
    "notebook": lambda source: {"work.ipynb": as_notebook(source)},
}
ACCIDENTS = {
    "blank value": ("def NAME(a):\n    return ???", "blank"),
    "long blank": ("def NAME(a):\n    ??????\n    return a", "blank"),
    "blank operator": ("def NAME(a):\n    return a ??? 2", "blank"),
    "blank loop header": ("def NAME(a):\n    for ???:\n        a += 1\n    return a", "blank"),
    "blank for a loop": ("def NAME(a):\n    ???\n        a += 1\n    return a", "blank"),
    "blank parameter": ("def NAME(???):\n    return 1", "blank"),
    "blank at the margin": ("def NAME(a):\n    return [\n1,\n???\n]", "blank"),
    "blank left above": ("def NAME(a):\n    ???\n\n    return a", "blank"),
    "blank after margin text": ('def NAME(a):\n    """\nSome text\n"""\n    return ???', "blank"),
    "blank after a helper": ("def NAME(a):\n  def f():\n    return 1\n\n\n  return ???", "blank"),
    "blank decorator": ("@???\ndef NAME(a):\n    return a", "blank"),
    "blank lambda": ("NAME = lambda a: ???", "blank"),
    "open bracket": ("def NAME(a):\n    return np.sum((a - 1)", "syntax"),
    "open header": ("def NAME(a:\n    return a", "syntax"),
    "extra bracket": ("def NAME(a):\n    b = np.sum(a))\n    return b", "syntax"),
    "open string": ("def NAME(a):\n    print('a)\n    return a", "syntax"),
    "open docstring": ('def NAME(a):\n    """Text.\n    return a', "syntax"),
    "open other docstring": ("def NAME(a):\n    '''Text.\n    return a", "syntax"),
    "missing colon": ("def NAME(a)\n    return a", "syntax"),
    "deep line": ("def NAME(a):\n    b = a\n      return b", "syntax"),
    "shallow line": ("def NAME(a):\n    b = a\n  return b", "syntax"),
    "return at the margin": ("def NAME(a):\n    b = a\nreturn b", "syntax"),
    "line at the margin": ("def NAME(a):\n    b = a\nc = b\n    return c", "syntax"),
    "no body": ("def NAME(a):\n    # to do", "syntax"),
    "def indented a little": (" def NAME(a):\n    return a", "syntax"),
    "def indented like its body": ("    def NAME(a):\n    return a", "syntax"),
    "last line continued": ("def NAME(a):\n    return a + \\", "syntax"),
    "Python 2": ("def NAME(a):\n    print 'a'\n    return a", "syntax"),
    "curly quotes": ("def NAME(a):\n    return “a” − 1", "syntax"),
    "open decorator": ("@np.errstate(all='ignore'\ndef NAME(a):\n    return a", "syntax"),
    "stray break": ("def NAME(a):\n    break", "syntax"),
}


def with_accident(name, code, source=SOLUTION):
    start, end = span(name, source)
    code = code.replace("NAME(a)", "NAME(a, *_)").replace("lambda a:", "lambda a, *_:")
    return source[:start] + code.replace("NAME", name) + source[end:]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_in_any_function_costs_only_that_one(accident, form):
    code, kind = ACCIDENTS[accident]
    for name in FIRST_MIDDLE_LAST:
        assert faults(FORMS[form](with_accident(name, code))) == {name: kind}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_two_accidents_spare_what_lies_between(accident):
    code, kind = ACCIDENTS[accident]
    source = with_accident("sigmoid_grad", code, with_accident("train", code))
    assert faults(source) == {"sigmoid_grad": kind, "train": kind}


@pytest.mark.parametrize("name", NAMES)
def test_one_finished_function_among_stubs_is_graded(name):
    start, end = span(name)
    source = re.sub(r"# \d+ points\n", "", STUB)
    source = replacing(name, SOLUTION[start:end], source)
    assert faults(source) == {other: "blank" for other in NAMES if other != name}


@pytest.mark.parametrize("name", NAMES)
def test_any_deleted_character_or_line_spares_the_other_functions(name):
    start, end = span(name)
    text = SOLUTION[start:end]
    # Inside a word or a run of spaces, one deletion is like another.
    gaps = [(m.start(), m.start() + 1) for m in re.finditer(r"\w+| +|[^\w ]", text)]
    gaps += [line.span() for line in re.finditer(r".+\n?", text)]
    others = {each for each in texts_in(SOLUTION) if not each.startswith(f"def {name}(")}
    for first, last in gaps:
        damaged = text[:first] + text[last:]
        source = SOLUTION[:start] + damaged + SOLUTION[end:]
        if not others <= texts_in(source):
            assert faults(source).keys() <= {name}, damaged


def texts_in(source):
    return {statement.text for statement in work_of(source).scripts[0].statements}


@pytest.mark.parametrize(
    "junk",
    [
        "EPS = ???",
        "TABLE = [1, 2,",
        "import",
        "from math import (exp,",
        "import ??? as plt",
        "class Model\n    def loss(self): return ???",
        "class Model:\n    def sigmoid(self, x):\n        return (1",
        "@cache(\ndef helper(): pass",
        "if x\n    print(1)",
        "<<<<<<< HEAD\n=======\n>>>>>>> main",
        "Here is my answer, it's done (I think",
        "```python",
        '"""',
        "    print('indented')",
        "  EPS = 1",
        "return 1",
        "np.exp?",
        "pip install numpy",
        ")",
        "'''\ndef loss(X, w, y):\n    return 0\n'''\n???",
    ],
)
def test_broken_code_that_nothing_needs_costs_nothing_anywhere(junk):
    for name in FIRST_MIDDLE_LAST:
        start, _ = span(name)
        assert faults(f"{SOLUTION[:start]}{junk}\n\n\n{SOLUTION[start:]}", carry=False) == {}
    assert faults(f"{junk}\n{SOLUTION}\n\n{junk}", carry=False) == {}


@pytest.mark.parametrize(
    ("needed", "kind"),
    [
        ("one = ???", "unfinished"),
        ("one, two = ???", "unfinished"),
        ("one = (1", "syntax"),
        ("one: int = 1 1", "syntax"),
        ("from math import one,, two", "syntax"),
        ("class one:\n    size = ???", "unfinished"),
        ("class one\n    size = 1", "syntax"),
        ("@???\ndef one(): pass", "unfinished"),
    ],
)
def test_broken_code_is_blamed_by_those_that_need_it(needed, kind):
    source = f"{needed}\n" + replacing("accuracy", "def accuracy(X, w, y): return one")
    assert faults(source) == {"accuracy": kind}
    assert scoring(source).result("accuracy").location.line <= 2


def test_a_constant_survives_an_accident_just_above_it():
    for code, kind in ACCIDENTS.values():
        source = replacing("sigmoid", "def sigmoid(x): return np.tanh(x / TWO)")
        assert faults(with_accident("loss", f"{code}\n\nTWO = 2", source)) == {"loss": kind}, code


def test_an_indented_import_is_forgiven():
    assert faults(SOLUTION.replace("import numpy", "import math\n import numpy")) == {}


@pytest.mark.parametrize("elsewhere", ["", "x = ???"])
def test_question_marks_in_strings_and_comments_are_no_blanks(elsewhere):
    code = 'def sigmoid(x):  # ???\n    """???\n???"""\n    print("???", f\'{x}???\')\n    return '
    assert faults(replacing("sigmoid", code + "np.tanh(x / 2)") + elsewhere) == {}
    assert faults(replacing("sigmoid", code + "(x") + elsewhere) == {"sigmoid": "syntax"}


@pytest.mark.parametrize("last", ["return 1 / 0", "return 1 1"])
def test_lines_are_those_of_the_file_or_the_cell(last):
    source = f"x = (???\n\ndef sigmoid(x):\n    y = x\n    {last}\n"
    places = {"script": Location("classifier.py", 5), "notebook": Location("work.ipynb", 3, 2)}
    for form, place in places.items():
        assert scoring(FORMS[form](source)).result("sigmoid").location == place
