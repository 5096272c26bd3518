"""What is right in Python is right here, experiments are left out, and imports are policed."""

import textwrap

import pytest
from support import SOLUTION, solution_with
from trying import NAMES, faults, replacing, scoring

USES_TWO = replacing("sigmoid", "def sigmoid(x): return np.tanh(x / TWO)")
NEEDED = {
    "constant": "TWO = 2",
    "changed constant": "TWO = 1\nTWO += 3\nTWO = TWO / 2",
    "shared line": "import os; ONE, TWO = 1, 2; input()",
    "reused scratch name": "t = 1\nTWO = t + 1\nt = 5\ndel t",
    "summed in a loop": "TWO = 0\nfor k in range(4):\n    TWO += 0.5",
    "set in a loop": "for k in range(3):\n    TWO = k",
    "found by a while": "TWO = 0\nwhile True:\n    TWO += 1\n    if TWO == 2: break",
    "branch": "import sys\nif sys.maxsize: TWO = 2\nelse: TWO = 3",
    "fallback": "try:\n    from settings import TWO\nexcept ImportError:\n    TWO = 2",
    "table": "T = {}\nfor k in range(3):\n    T[k] = k\nTWO = T[2]",
    "list": "T = [5]\nT.append(2)\nT.sort()\ndel T[1]\nTWO = T[-1]",
    "array": "T = np.ones(1)\nnp.add(T, 1, out=T)\nTWO = T[0]",
    "filled by a helper": "T = []\ndef fill(t): t.append(2)\nfill(T)\nTWO = T[0]",
    "global": "def init():\n    global TWO\n    TWO = 2\ndef setup(): init()\nsetup()",
    "registry": "R = []\ndef add(f): R.append(f)\n@add\ndef two(): return 2\nTWO = R[0]()",
    "attribute": "def f(): pass\nf.size = 2\nTWO = f.size",
    "default": "K = 2\ndef f(K=K): return K\nTWO = f()",
    "comprehension": "k = [2]\nTWO = [k for k in k][0]",
    "class": "K = 2\nclass A:\n    K = 3\n    def f(self): return K\nTWO = A().f()",
    "enum": "import enum\nclass K(enum.IntEnum):\n    A = 2\nTWO = K.A",
    "named tuple": "import typing\nclass P(typing.NamedTuple):\n    a: int = 2\nTWO = P().a",
    "dataclass": """
        from dataclasses import dataclass
        from typing import ClassVar
        @dataclass
        class Settings:
            seen: ClassVar[list] = []
            size: float
        TWO = Settings(2).size
    """,
    "eval": "K = 2\nTWO = eval('K')",
    "star": "from math import *\nTWO = sqrt(4)",
    "builtin as a constant": "max = 2\ndef f(): return np.max([max])\nTWO = f()",
    "builtin replaced": "abs = np.sqrt\ndef f(): return abs(4)\nTWO = f()",
    "builtin from a star": "from math import *\nabs = sqrt\ndef f(): return abs(4)\nTWO = f()",
    "builtin imported": "from numpy import sum\ndef f(): return sum([[1, 1]])\nTWO = f()",
    "walrus": "squares = [(TWO := k) ** 2 for k in range(3)]",
    "pattern": "match [1, 2, 3]:\n    case [_, *TWO]: pass\nTWO = len(TWO)",
    "kept in a class": "class C: k = 1\ndef tune(c): c.k = 2\ntune(C)\nTWO = C.k",
    "beside a missing module": "import msvcrt, posix, math\nTWO = math.sqrt(4)",
    "beside a missing member": "from math import gone, sqrt\nTWO = sqrt(4)",
    "pasted spaces": "TWO\xa0= len('a\xa0b c'.split(' '))  # it's\xa0two",
    "displayed": "TWO = display(1, display_id=True) or 2",
    "submodule": "import wsgiref\nTWO = len(wsgiref.headers.Headers([('a', 'b')])) + 1",
    "after any exception": "raise GeneratorExit\nTWO = int('2')",
    "after a broken exception": "class E(Exception): __str__ = None\nraise E\nTWO = int('2')",
    "silenced helper": "def two(): return 3\ndef two(): pass\nTWO = two() or 2",
    "own module": "import __main__\nK = 2\nTWO = __main__.K",
    "awaited": "import asyncio\nTWO = await asyncio.sleep(0.001, 2)",
    "a builtin of its own": "import builtins\nbuiltins.TWO = 2",
    "a builtin overridden": "import builtins as b\nb.ascii = abs\nTWO = ascii(-2)",
    "set on its module": "import sys\nTWO = 1\nown = sys.modules[__name__]\nown.TWO = 2",
    "set in its module's dict": "import __main__\nTWO = 1\n__main__.__dict__.update(TWO=2)",
    "mangled": "_A__k = 2\nclass A:\n    def f(self): return __k\nTWO = A().f()",
    "a hint": "def f(a: 2): pass\nTWO = f.__annotations__['a']",
    "a field's type": "import dataclasses as d\n@d.dataclass\nclass A:\n    k: float\n"
    "TWO = d.fields(A)[0].type('2')",
    "beside a bad hint": "class A:\n    k: np.gone = 2\n    def f(self) -> A: pass\nTWO = A.k",
    "postponed hints": "from __future__ import annotations\n"
    "def f():\n    def g(x: Gone): return 2\n    return g(0)\nTWO = f()",
    "beside a blank": "import math; k = ???; TWO = math.sqrt(4)",
    "beside a slip": "TWO = len('a;'); print 'a'",
    "in a block with a slip": "if __name__ == '__main__':\n    print 'a'\n"
    "    for k in 'ab':\n        import math\n        k +\nTWO = math.sqrt(4)",
    "below a blank in a block": "if True:\n    k = ???\n    import math\nTWO = math.sqrt(4)",
    "among stray lines": "k = 1\n    k = 2\n    import math\nTWO = math.sqrt(4)",
    "under a broken header": "try\n    import math\nexcept:\n    pass\nTWO = math.sqrt(4)",
    "under the main guard": "if __name__ == '__main__':\n    input()\n"
    "    TWO = len('''\n a''') - 1\n    while TWO < 0: SPARE",
    "imported below an accident": "try:\n    input()\n    import math\nfinally:\n    pass\n"
    "TWO = math.sqrt(4)",
    "below a warning": "import warnings\nwarnings.simplefilter('error')\nTWO = len('\\d')",
    "an inner hint": "import pandas as pd\n"
    "def f():\n    def g(x: pd.Series[int]) -> Gone: return 2\n    return g(0)\nTWO = f()",
    "from another exercise": "TWO = len(feature_weights(np.ones(3), 'ab'))",
}
SIGMOIDS = [
    "sigmoid = lambda x: np.tanh(x / 2)",
    "import math\ndef sigmoid(x): return math.tanh(x / 2)\nsigmoid = np.vectorize(sigmoid)",
    "import math\n@np.vectorize\ndef sigmoid(x): return math.tanh(x / 2)",
    "def half(f): return lambda x: f(x / 2)\n@half\ndef sigmoid(x): return np.tanh(x)",
    "def half(f, k): return lambda x: f(x / k)\ndef sigmoid(x): return np.tanh(x)\n"
    "sigmoid = half(sigmoid, 2)",
    "def make(k):\n    def f(x): return np.tanh(x / k)\n    return f\nsigmoid = make(2)",
    "import functools\ndef f(x, k): return np.tanh(x / k)\nsigmoid = functools.partial(f, k=2)",
    "def f(x): return np.tanh(x / 2)\nsigmoid = np.errstate(all='ignore')(f)",
    "class S:\n    def __call__(self, x): return np.tanh(x / 2)\nsigmoid = S()",
    "class S:\n    def f(self, x): return np.tanh(x / 2)\nsigmoid = S().f",
    "F = {'a': lambda x: np.tanh(x / 2)}\nsigmoid = F['a']",
    "if True:\n    def sigmoid(x): return np.tanh(x / 2)",
    "def sigmoid(x: Missing) -> torch.Tensor: return np.tanh(x / 2)",
    "globals()['sigmoid'] = lambda x: np.tanh(x / 2)",
    "with np.errstate():\n    1 / 0\n    @np.vectorize\n    def sigmoid(x): return np.tanh(x / 2)",
    "def sigmoid(x: ???): return np.tanh(x / 2)",
    "def set_up():\n    global sigmoid\n    def sigmoid(x): return np.tanh(x / 2)\nset_up()",
    "if True:\n    def sigmoid(x): return np.tanh(x / 2)\n    print 'done'",
    "import typing\nclass A: k = 2\n"
    "def sigmoid(x: 'A'): return np.tanh(x / typing.get_type_hints(sigmoid)['x'].k)",
]
HALVE = "def halve(x): return x / TWO\nTWO = 2\nw = SPARE()\n"
MODULES = {
    "from": ("from helpers import halve", {"helpers.py": HALVE}),
    "whole": ("import helpers as h\nhalve = h.halve", {"helpers.py": HALVE}),
    "star": ("from helpers import *", {"helpers.py": HALVE}),
    "star of a star": ("from a import halve", {"a.py": "from b import *", "b.py": HALVE}),
    "numbered": ("from helpers import halve", {"helpers-1.py": HALVE}),
    "relative": ("from .helpers import halve", {"helpers.py": HALVE}),
    "relative whole": ("from . import helpers\nhalve = helpers.halve", {"helpers.py": HALVE}),
    "folder": ("import lib.maths\nhalve = lib.maths.halve", {"lib/maths.py": HALVE}),
    "from a folder": ("from lib import maths\nhalve = maths.halve", {"lib/maths.py": HALVE}),
    "flattened": ("from lib.maths import halve", {"maths.py": HALVE}),
    "package": (
        "from lib import halve",
        {"lib/__init__.py": "from .maths import halve", "lib/maths.py": HALVE},
    ),
    "package and part": (
        "import lib.maths\nhalve = lib.halve",
        {"lib/__init__.py": HALVE, "lib/maths.py": ""},
    ),
    "circular": ("from a import halve", {"a.py": f"import classifier\n{HALVE}"}),
    "nearest": ("from a import halve", {"a.py": HALVE, "old/a.py": "def halve(x): return x"}),
    "with a slip": ("from a import halve", {"a.py": f"def other(:\n    ???\n{HALVE}"}),
    "guarded": ("from a import halve", {"a.py": f"{HALVE}if __name__ == '__main__': TWO = 3"}),
    "inside a function": ("def halve(x):\n    import a\n    return a.halve(x)", {"a.py": HALVE}),
}
SPARE = [
    "for k in SPARE:\n    w = w - loss_grad(X, w, y)\n    loss = loss(X, w, y)",
    "loss = np.zeros(SPARE)\nfor k in SPARE:\n    loss[k] = accuracy(X, w, y)",
    "accuracy = accuracy(SPARE, w, y)\ntrain, test = SPARE",
    "w, loss, accuracy = train(SPARE)",
    "loss = min(SPARE, key=lambda run: run[0])",
    "def fit(gradient, steps): return SPARE\nloss = fit(loss_grad, 10)",
    "loss = []\nwhile SPARE:\n    loss.append(1)",
    "loss = SPARE\naccuracy = loss",
    "with open(SPARE) as train:\n    pass",
    "for np in SPARE:\n    pass",
    "np = float(SPARE)",
    "np.random.seed(SPARE)",
    "def demo(): np.random.seed(SPARE)\ndemo()",
    "for TWO in SPARE:\n    pass",
    "for k in SPARE:\n    TWO *= 0.9",
    "TWO = loss(SPARE, w, y)",
    "w = train(SPARE)\nTWO = w[0]",
    "def main(): return fit()\ndef fit(): return train(SPARE)\nTWO = main()",
    "def main():\n    global TWO\n    TWO = train(SPARE)\nmain()",
    "def spin():\n    while True: SPARE\nTWO = spin()",
    "while True:\n    T.append(SPARE)",
    "for k in SPARE:\n    T.append(loss(X, w, y))",
    "k = SPARE\nstep = SPARE\nx = scores = residual = SPARE",
    "range = SPARE.max() - SPARE.min()",
    "dict = feature_weights(SPARE)",
    "len = 0\nfor k in SPARE:\n    len += 1",
    "del TWO, np, SPARE",
    "assert sigmoid(SPARE) == 0",
]
ALLOWED = [
    "from scipy.special import expit as g",
    "from scipy.special import *\ng = expit",
    "from scipy import special, optimize\ng = special.expit",
    "import scipy.special\ng = scipy.special.expit",
    "import scipy.special as s\ng = s.expit",
    "import seaborn, scipy as sp, sklearn.svm\ng = sp.special.expit",
    "import scipy.optimize\ng = scipy.special.expit",
    "def g(x): return 2 * G\ntwice = g\ndef g(x): return twice(x) / 2",
    "def g(x): return G\nkept = g\ndef g(x): return 0\ng = kept",
    "import argparse\np = argparse.ArgumentParser()\np.add_argument('-k', default=1)\n"
    "args = p.parse_args()\ndef g(x): return args.k * G",
    "from tqdm import tqdm_notebook\ndef g(x): return [G for _ in tqdm_notebook([0])][0]",
    "import tqdm.notebook\ndef g(x): return [G for _ in tqdm.notebook.trange(1)][0]",
    "from tqdm import auto\ndef g(x): return [G for _ in auto.tqdm([0])][0]",
    "from tqdm import *\ndef g(x): return [G for _ in tnrange(1)][0]",
    "from sklearn import datasets\nD = datasets.load_wine()\ndef g(x=D.data): return G",
    "D = np.load('on my disk.npy')\nE = D + 1\ndef g(x=E.T, y=D): return G",
    "g = __import__('scipy.special').special.expit",
    "import importlib\ng = importlib.import_module('scipy.special').expit",
    "from scipy.linalg import norm\nimport numpy.linalg as la\ng = lambda x: norm([1]) * G",
    "from tqdm.notebook import tqdm\ng = lambda x: [G for _ in tqdm([0])][0]",
    "def g(x):\n    import sklearn.svm\n    from sklearn.metrics import f1_score\n    return G",
    "from pylab import *\nfrom grader import *\ng = lambda x: G",
    "import pandas as pd\ng = lambda x: x.values if isinstance(x, pd.DataFrame) else G",
    "import pandas as pd\ng = lambda x: 0 if isinstance(x, list | pd.Series | pd.Index) else G",
    "import pandas as pd\ng = lambda x: 0 if issubclass(type(x), pd.Series) else G",
    "try:\n    import winsound\n    import scipy.special as s\nexcept ImportError:\n    pass\n"
    "g = s.expit",
    "try:\n    import msvcrt\nexcept ImportError:\n    msvcrt = None\n"
    "g = lambda x: G if msvcrt else G",
    "try:\n    from numba import njit\nexcept ImportError:\n    njit = lambda f: f\n"
    "@njit\ndef g(x): return G",
    "try:\n    from scipy import stats\nexcept ImportError:\n    stats = None\n"
    "g = lambda x: G if stats is None else stats.logistic.cdf(x)",
    "try:\n    import seaborn\n    import scipy.special as s\nexcept ImportError:\n    pass\n"
    "g = s.expit",
]
REFUSED = [
    "from sklearn.utils.extmath import softmax as g",
    "from sklearn.metrics import f1_score as g",
    "import sklearn\ng = sklearn.svm.SVC",
    "import sklearn.svm as s\ng = s.SVC",
    "from sklearn.svm import *\ng = lambda x: SVC(x)",
    "import scipy as sp\ng = sp.optimize.minimize",
    "from scipy import optimize\ng = optimize.minimize",
    "from scipy.stats import logistic\ng = logistic.cdf",
    "import scipy.special\ng = scipy.optimize.minimize",
    "def g(x):\n    from scipy.optimize import minimize\n    return minimize(x)",
    "import grader.checks\ng = grader.checks.exercise",
    "from solutions.classifier_answers import g",
    "g = __import__('sklearn').svm.SVC",
    "from importlib import import_module\ng = import_module('sklearn.svm').SVC",
    "def g(x): exec('from sklearn.svm import SVC; SVC(x)')",
    "from numba import njit\n@njit\ndef g(x): return G",
    "import torch\ndef g(x):\n    with torch.no_grad: return G",
    "import torch\nclass g(torch.nn.Module): pass",
]


def what_runs(files):
    programs = [scoring(files).first_try(name).program for name in NAMES]
    return "\n".join(each.text for program in programs for each in program.every_statement())


@pytest.mark.parametrize("case", NEEDED)
def test_needed_code_is_there_above_or_below_the_functions(case):
    code = textwrap.dedent(NEEDED[case])
    assert faults(f"import numpy as np\n{code}\n{USES_TWO}", carry=False) == {}
    assert faults(f"{USES_TWO}\n{code}", carry=False) == {}


def test_a_constant_has_the_value_that_python_would_give_it():
    assert faults(f"TWO = 1\n{USES_TWO}\nTWO = 2") == {}
    assert faults(f"TWO = 2\n{USES_TWO}\nTWO = 1") == {}
    assert faults(f"TWO = 1\n{USES_TWO}\nTWO = 2\nTWO = 3") == {}
    assert faults(f"TWO = 2\nTWO = 1\n{USES_TWO}") == {"sigmoid": "wrong"}
    assert faults(f"TWO = 2\nTWO = float('1')\n{USES_TWO}") == {"sigmoid": "wrong"}
    assert faults(f"T = [2]\nT.append(1)\nTWO = T[-1]\n{USES_TWO}") == {"sigmoid": "wrong"}
    assert faults(f"TWO = 2\n{USES_TWO}\nTWO = len(open('missing.csv').read())") == {}


@pytest.mark.parametrize("code", SIGMOIDS)
def test_any_way_of_making_a_function_counts(code):
    assert faults(replacing("sigmoid", code), carry=False) == {}


@pytest.mark.parametrize(
    ("above", "within"),
    [
        ("np.seterr(all='raise')", "pass"),
        ("warnings.filterwarnings('error')", "pass"),
        ("", "warnings.simplefilter('error')"),
    ],
)
def test_an_answer_may_rely_on_catching_an_overflow(above, within):
    code = f"""
        import warnings
        {above}
        def sigmoid(x):
            {within}
            try:
                return np.exp(1000 + x)
            except (FloatingPointError, RuntimeWarning):
                return np.tanh(x / 2)
    """
    assert faults(replacing("sigmoid", code), carry=False) == {}


def test_plain_functions_share_one_program_so_that_it_is_loaded_once():
    programs = [scoring(SOLUTION).first_try(name).program for name in ("sigmoid", "train")]
    assert programs[0] == programs[1]


def test_a_line_of_spaces_in_a_string_is_kept():
    assert faults(f"TWO = len('''\n  \n''') - 2\n{USES_TWO}") == {}


def test_an_alias_counts_however_often_its_name_is_reused():
    source = replacing("sigmoid", "sigmoid = (lambda: lambda x: np.tanh(x / 2))()")
    assert faults(source + "".join(f"\nsigmoid = {n}" for n in range(12)), carry=False) == {}


def test_a_setting_made_in_another_module_counts():
    code = "import tools\nfrom tools import halve\ntools.TWO = 2\n"
    code += "sigmoid = lambda x: np.tanh(halve(x))"
    files = {"classifier.py": replacing("sigmoid", code), "tools.py": HALVE.replace("= 2", "= 1")}
    assert faults(files, carry=False) == {}


@pytest.mark.parametrize("case", MODULES)
def test_own_modules_are_imported_without_their_experiments(case):
    line, files = MODULES[case]
    code = f"{line}\ndef sigmoid(x):\n    'Not w.'\n    w = halve(x)\n    return np.tanh(w)"
    files = files | {"classifier.py": replacing("sigmoid", code)}
    assert faults(files, carry=False) == {}
    assert "SPARE" not in what_runs(files)


@pytest.mark.parametrize("line", ["from mine import sigmoid", "from mine import *"])
def test_credit_is_carried_past_a_mistake_in_an_own_module(line):
    files = {"classifier.py": replacing("sigmoid", line), "mine.py": "def sigmoid(x): return x"}
    assert faults(files) == {"sigmoid": "wrong"}


@pytest.mark.parametrize("guard", ["", "__name__ == '__main__'"])
@pytest.mark.parametrize("code", SPARE)
def test_experiments_below_right_work_never_run(code, guard):
    code = f"if {guard}:\n{textwrap.indent(code, '    ')}" if guard else code
    table = "step = 1\nT = []\nfor k in range(2):\n    T.append(k * step)\nTWO = 2\n"
    source = table + USES_TWO.replace("x / TWO", "x * T[1] / TWO") + code
    assert "SPARE" not in what_runs(source)
    assert faults(source, carry=False) == {}


def using(code):
    code = code.replace("G", "1 / (1 + np.exp(-x))")
    source = solution_with(f"{code}\ndef sigmoid(x): return 2 * g(x) - 1")
    return {"classifier.py": source, "metrics.py": "", "scipy.py": "raise SystemExit"}


@pytest.mark.parametrize("code", ALLOWED)
def test_allowed_and_unused_imports_cost_nothing(code):
    assert faults(using(code), carry=False) == {}


@pytest.mark.parametrize(
    "later", ["import sympy as np", "from sympy import g", "import torch\ng = torch.sigmoid"]
)
def test_a_later_import_of_another_library_under_a_used_name_costs_nothing(later):
    files = using("def g(x): return G")
    files["classifier.py"] += later
    assert faults(files, carry=False) == {}


@pytest.mark.parametrize("code", REFUSED)
def test_handing_over_the_work_is_refused_and_costs_once(code):
    assert faults(using(code)) == {"sigmoid": "not_allowed"}


@pytest.mark.parametrize(
    ("drawing", "fault"),
    [
        ("line, = plt.plot(x[0])", {}),
        ("figure, (a, b, c) = plt.subplots(1, 3)", {}),
        ("for axes in plt.subplots(2)[1]: axes.grid()", {}),
        ("with plt.style.context('ggplot'): plt.plot(x)", {}),
        ("with plt.style.context('ggplot'): 1 / 0", {"sigmoid": "raised"}),
    ],
)
def test_an_answer_may_draw(drawing, fault):
    code = f"import matplotlib.pyplot as plt\ndef g(x):\n    {drawing}\n    return G"
    assert faults(using(code)) == fault


def test_an_answer_that_would_draw_too_much_draws_each_picture_once():
    code = """
        import matplotlib.pyplot as plt
        def sigmoid(x):
            for count in range(1000):
                figure, (left, right) = plt.subplots(1, 2)
                left.plot(x)
                if figure.number > first + 2:
                    raise MemoryError
            return np.tanh(x / 2)
        first = plt.figure().number
    """
    scored = scoring(replacing("sigmoid", code))
    assert scored.result("sigmoid").status == "passed"
    assert scored.first_try("sigmoid").program.draws_once


def test_code_that_opens_nothing_gets_only_the_files_that_it_names():
    files = {"classifier.py": f"{SOLUTION}print('in/a.csv')", "a.csv": "", "b.csv": ""}
    assert list(scoring(files).work.data) == ["a.csv"]


@pytest.mark.parametrize("path", ["'in/k%d' % 2", "'IN/K2'", r"r'in\k2'", "open('name').read()"])
def test_a_file_is_found_however_its_path_is_spelt(path):
    source = f"TWO = int(open({path}).read())\n{USES_TWO}"
    assert faults({"classifier.py": source, "in/k2": "2", "name": "in/k2"}, carry=False) == {}


def test_a_default_that_could_not_load_is_an_error_once_it_is_used():
    code = "from sklearn import datasets\nD = datasets.load_wine()\ndef g(x, k=D.n): return k * G"
    assert faults(using(code)) == {"sigmoid": "not_allowed"}


@pytest.mark.parametrize(
    "code",
    [
        "def sigmoid(x):\n    sigmoid.calls += 1\n    return np.tanh(x / 2)\nsigmoid.calls = 0",
        "class M:\n    def z(self, X, w): return sigmoid(X @ w)\n"
        "def hits(m, X, w, y): return np.sign(m.z(X, w)) == y\nM.hits = hits\n"
        "def accuracy(X, w, y): return M().hits(X, w, y).mean()",
    ],
)
def test_an_attribute_set_on_a_function_or_class_is_kept(code):
    assert faults(f"{SOLUTION}\n{code}", carry=False) == {}


@pytest.mark.parametrize("magic", ["%run tools.py", "%run -i './lib/tools.py' 3"])
def test_a_file_that_is_run_lends_its_helpers_and_runs_nothing_else(magic):
    tools = "import numpy as np\ndef g(x): return 1 / (1 + np.exp(-x))\nwhile True: pass"
    assert faults(using(magic) | {"tools.py": tools}) == {}
