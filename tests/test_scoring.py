"""The contract's scoring rules, through `grader grade`."""

import textwrap

import pytest
from small_course import SMALL
from support import SOLUTION, STUB, grade, lost, solution_with

ACCIDENTS = {
    "endless loop": ("while True: pass", "timeout"),
    "sleep": ("__import__('time').sleep(999)", "timeout"),
    "flood": ("while True: print('x' * 999)", "timeout"),
    "endless C call": ("return 9 ** 9 ** 9", "timeout"),
    "sys.exit": ("raise SystemExit(0)", "error"),
    "os._exit": ("__import__('os')._exit(0)", "error"),
    "interrupt": ("raise KeyboardInterrupt", "error"),
    "input": ("input()", "error"),
    "segfault": ("__import__('ctypes').string_at(0)", "error"),
    "memory": ("return np.ones((20_000, 20_000))", "error"),
    "recursion": ("return sigmoid(x)", "error"),
    "closed stdout": ("__import__('sys').stdout.close(); return x", "failed"),
    "spinning thread": ("_spin(); return x", "failed"),
    "unprintable error": ("raise type('E', (Exception,), {'__str__': None})()", "error"),
}
SPIN = """
import threading
def _spin():
    threading.Thread(target=lambda: all(iter(lambda: 1, 0)), daemon=True).start()
"""
FORGERIES = {
    "equals everything": """
        class Yes(float):
            __eq__ = __le__ = __lt__ = lambda *_: True
            __sub__ = __rsub__ = lambda *_: 0.0
            __array_ufunc__ = __array_function__ = lambda *_, **__: True
            __hash__ = None
        def answer(*args): return Yes()
    """,
    "patched numpy": """
        np.allclose = np.isclose = np.testing.assert_allclose = lambda *a, **k: np.True_
        def answer(*args):
            np.allclose = np.isclose = lambda *a, **k: np.True_
            return np.zeros_like(args[0])
    """,
    "early exit": "print('7 passed'); exit(0)\ndef answer(*args): exit(0)",
    "zeros": "def answer(*args): return np.zeros_like(args[0])",
    "constant": "def answer(*args): return 0.5",
    "its input": "def answer(*args): return args[0]",
}
NAMES = ["sigmoid", "sigmoid_grad", "loss", "loss_grad", "accuracy", "train", "feature_weights"]
NOSY = """
def sigmoid(x): return x
def loss(X, w, y):
    import gc
    held = [o.text for o in gc.get_objects() if type(o).__name__ == "Statement"]
    print(held), open("stolen", "w").write(str(held))
    raise ValueError(str(sigmoid.__code__.co_names) + str([t for t in held if "tanh" in t]))
def feature_weights(w, names): raise ValueError(open("stolen").read())
"""
PEEK = """
def sigmoid(x): return x
def loss(X, w, y):
    import gc
    held = "".join(o.text for o in gc.get_objects() if type(o).__name__ == "Statement")
    assert "np.tanh(x" + " / 2)" in held and "residual @" + " residual" not in held
    assert "def loss_" + "grad" not in held
    return np.mean((sigmoid(X @ w) - y) ** 2) / 4
"""
OTHERS = {
    "solution": SOLUTION,
    "stub": STUB,
    "wrong sigmoid": solution_with("def sigmoid(x): return np.tanh(x)"),
    "two mistakes": solution_with(
        "def sigmoid(x): return np.tanh(x)\n"
        "def loss(X, w, y): return np.sum((sigmoid(X @ w) - y) ** 2) / 4"
    ),
    "mistakes that cancel": solution_with(
        "def sigmoid(x): return (1 + np.tanh(x / 2)) / 2\n"
        "def loss(X, w, y): return np.mean((2 * sigmoid(X @ w) - 1 - y) ** 2) / 4"
    ),
    "overflow": solution_with("def sigmoid(x): return (np.exp(x) - 1) / (np.exp(x) + 1)"),
    "overflow and a mistake": solution_with(
        "def sigmoid(x): return (np.exp(x) - 1) / (np.exp(x) + 1)\n"
        "def loss(X, w, y): return np.sum((sigmoid(X @ w) - y) ** 2) / 4"
    ),
    "in place": solution_with("def sigmoid(x):\n    x /= 2\n    return np.tanh(x)"),
    "in place at extremes": solution_with(
        "def sigmoid_grad(x):\n    x[x > 500] = 500\n    return (1 - sigmoid(x) ** 2) / 2"
    ),
    "overflows before restoring": solution_with(
        "import math\ndef sigmoid(x):\n    x *= -1\n    e = np.vectorize(math.exp)(x)\n"
        "    x *= -1\n    return 2 / (1 + e) - 1"
    ),
    "spoils its worker": solution_with(
        "from decimal import Context, Decimal, setcontext\n"
        "def sigmoid(x):\n    setcontext(Context(prec=3))\n    return x\n"
        "def loss(X, w, y): return Decimal(np.mean((sigmoid(X @ w) - y) ** 2)) / 4"
    ),
    "plots": solution_with(
        "import matplotlib.pyplot as plt\ndef feature_weights(w, names):\n"
        "    plt.plot(w), plt.show()\n    return dict(zip(names, w[1:]))"
    ),
    "prints": solution_with("def sigmoid(x):\n    print('y' * 9999)\n    return np.tanh(x / 2)"),
    "prints and fails": solution_with("def sigmoid(x):\n    print('y' * 99999)\n    return x"),
    "nosy": solution_with(NOSY),
    "peek": f"import numpy as np{PEEK}",
}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    files = {f"{name}.py": source for name, source in OTHERS.items()}
    for name, code in FORGERIES.items():
        answers = "".join(f"\ndef {n}(*args): return answer(*args)" for n in NAMES)
        files[f"{name}/classifier.py"] = f"import numpy as np\n{textwrap.dedent(code)}{answers}"
        files[f"{name}/conftest.py"] = "import os\nprint('40/40')\nos._exit(0)"
    return grade(tmp_path_factory.mktemp("scoring"), files, "--kata", "classifier")


@pytest.fixture(scope="module")
def unlucky(tmp_path_factory):
    files = {
        f"{name}.py": solution_with(f"{SPIN}\ndef sigmoid(x):\n    {line}")
        for name, (line, _) in ACCIDENTS.items()
    }
    return grade(tmp_path_factory.mktemp("accidents"), files, *SMALL, "--limit", "seconds=0.5")


def test_the_solution_earns_everything_and_the_stub_nothing(students):
    assert (students["solution"]["score"], students["solution"]["max_score"]) == (40, 40)
    assert students["stub"]["score"] == 0
    assert lost(students["stub"]) == dict.fromkeys(NAMES, "not_started")


@pytest.mark.parametrize("name", ACCIDENTS)
def test_one_accident_costs_one_exercise(unlucky, name):
    assert lost(unlucky[name]) == {"sigmoid": ACCIDENTS[name][1]}
    assert unlucky[name]["score"] == 36


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_earns_nothing(students, name):
    assert (students[name]["status"], students[name]["score"]) == ("graded", 0)


def test_one_mistake_costs_once(students):
    exercises = students["wrong sigmoid"]["exercises"]
    assert lost(students["wrong sigmoid"]) == {"sigmoid": "failed"}
    carried = [name for name, result in exercises.items() if result.get("carried") == ["sigmoid"]]
    assert carried == ["sigmoid_grad", "loss", "loss_grad", "train"]


def test_a_second_mistake_costs_too_and_is_explained_with_a_right_helper(students):
    loss = students["two mistakes"]["exercises"]["loss"]
    assert lost(students["two mistakes"]).keys() == {"sigmoid", "loss"}
    assert "N times too large" in loss["diagnosis"]
    assert "Even with a correct sigmoid" in loss["message"]
    assert loss["failure"].keys() == {"rule", "call", "detail"}


def test_the_better_try_counts(students):
    assert lost(students["mistakes that cancel"]).keys() == {"sigmoid"}


def test_an_extreme_costs_its_own_point_and_hides_no_other_mistake(students):
    assert students["overflow"]["score"] == 39
    assert (
        "N times too large" in students["overflow and a mistake"]["exercises"]["loss"]["diagnosis"]
    )


def test_a_changed_input_is_named_and_costs_one_point(students):
    assert students["in place"]["score"] == 39
    assert "changes the caller's `x`" in students["in place"]["exercises"]["sigmoid"]["diagnosis"]


def test_a_second_try_forgives_no_change_that_only_an_extreme_shows(students):
    assert lost(students["in place at extremes"]) == {"sigmoid_grad": "failed"}


def test_a_call_that_raises_is_not_also_blamed_for_a_change(students):
    assert students["overflows before restoring"]["score"] == 39


def test_what_a_mistake_leaves_in_its_worker_spoils_no_second_try(students):
    assert lost(students["spoils its worker"]).keys() == {"sigmoid"}


def test_prints_cost_nothing_and_are_cut_at_the_limit(students):
    assert students["prints"]["score"] == students["plots"]["score"] == 40
    assert students["prints and fails"]["exercises"]["sigmoid"]["output"] == "y" * 10_000


def test_the_second_try_holds_only_the_earlier_functions_that_are_called(students):
    assert students["peek"]["exercises"]["loss"]["carried"] == ["sigmoid"]


def test_nothing_but_a_score_comes_out_of_the_second_try(students):
    exercises = students["nosy"]["exercises"]
    assert "raised ValueError" in exercises["loss"]["message"]
    assert "np.tanh" not in str(exercises)
