"""Generated scripts and notebooks: what is right in Python or IPython is right here, and no more.

Each program is a random run of steps on a few shared names, among them definitions of `sigmoid`.
The reference runs it for real, and asks whether `sigmoid` is right wherever that counts.
"""

import json
import random
import sys

import pytest
from jupyter_client.manager import start_new_kernel
from support import run
from trying import scoring

SETUP = "import numpy as np\na = 1.0\nT = [0.5, 3.0]\ndef f(x):\n    return x / 2"
DEFINITIONS = [
    "def sigmoid(x):\n    return np.tanh(a * x)",
    "def sigmoid(x):\n    return np.tanh(T[-1] * x)",
    "def sigmoid(x):\n    return np.tanh(f(x))",
    "def sigmoid(x, k=a):\n    return np.tanh(k * x)",
    "sigmoid = (lambda k: lambda x: np.tanh(k * x))(a)",
    "class S:\n    k = a\n    def __call__(self, x):\n        return np.tanh(self.k * x)\n"
    "sigmoid = S()",
]
STEPS = [
    "a = 0.5",
    "a = 0.1",
    "a /= 2",
    "a = float('0.5')",
    "a = T[0]",
    "last = T.pop() if len(T) > 1 else None",
    "T.append(a)",
    "T.reverse()",
    "U = T\nU[-1] = 0.5",
    "for a in [2.0, 0.5]:\n    pass",
    "if __name__ == '__main__':\n    a = 0.5",
    "def setup():\n    global a\n    a = 0.5\nsetup()",
    "def spoil(values):\n    values.append(7.0)\nspoil(T)",
    "globals()['a'] = 0.5",
    "def f(x):\n    return x * a",
    "def f(w):\n    return w * w",
    "f = np.negative",
    "try:\n    import not_installed\nexcept ImportError:\n    a = 0.5",
    "print(sum(range(10)))",
]
IN_NOTEBOOKS = [
    "%time a = 0.5",
    "%%time\na = 0.5",
    "%%capture out\nT.append(0.5)",
    "%%html\na = 0.5",
    "%%writefile notes.txt\na = 0.5",
    ">>> a = 0.5\n>>> for k in T:\n...     pass",
    "%config InteractiveShell.xmode = 'Plain'\na = 0.25",
    "import not_installed",
    "a = (0.5",
]
IS_RIGHT = (
    "print('right' if np.allclose(sigmoid(np.array([1.0, -2])), np.tanh([0.5, -1])) else 'wrong')"
)


def program(seed, steps):
    """Its steps, each with whether `sigmoid` counts as it stands after that step."""
    chance = random.Random(seed)
    chosen = [*chance.choices(steps, k=chance.randint(2, 7)), *chance.sample(DEFINITIONS, 2)]
    chance.shuffle(chosen)
    defined = [index for index, step in enumerate(chosen) if step in DEFINITIONS]
    return [(SETUP, False, False)] + [
        (step, index in defined or index == len(chosen) - 1, index >= defined[0])
        for index, step in enumerate(chosen)
    ]


def hold_to(reference, seeds, steps, as_file):
    """Right at a definition or at the end must pass. Never right at any step must fail."""
    verdicts = []
    for seed in seeds:
        made = program(seed, steps)
        counted = [counts for _, counts, is_defined in made if is_defined]
        rights = reference([(step, is_defined) for step, _, is_defined in made])
        passed = scoring(as_file([step for step, *_ in made])).result("sigmoid").status == "passed"
        if any(right and counts for right, counts in zip(rights, counted, strict=True)):
            assert passed, seed
        assert any(rights) or not passed, seed
        verdicts.append(passed)
    assert len(verdicts) / 4 < sum(verdicts) < len(verdicts) * 0.9


def test_scripts_are_judged_as_python_runs_them(tmp_path):
    seeds = range(150)
    for seed in seeds:
        lines = [
            f"{step}\n{IS_RIGHT * is_defined}\n" for step, _, is_defined in program(seed, STEPS)
        ]
        (tmp_path / f"{seed}.py").write_text("".join(lines))
    runner = (
        f"import runpy\nfor n in {seeds}: runpy.run_path(f'{{n}}.py', {{}}, '__main__'); print('-')"
    )
    done = run(sys.executable, "-c", runner, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    outputs = iter(done.stdout.split("-\n"))

    def python(_):
        return [word == "right" for word in next(outputs).split() if word in ("right", "wrong")]

    hold_to(python, seeds, STEPS, "\n".join)


@pytest.fixture
def kernel(tmp_path):
    manager, client = start_new_kernel(cwd=str(tmp_path))
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_notebooks_are_judged_as_a_kernel_runs_them(kernel):
    def printed(code):
        texts = []
        kernel.execute_interactive(
            code, output_hook=lambda message: texts.append(message["content"].get("text", ""))
        )
        return "".join(texts)

    def ipython(cells):
        rights = []
        for source, is_defined in cells:
            printed(source)
            rights += ["right" in printed(IS_RIGHT)] if is_defined else []
        return rights

    def notebook(sources):
        return {"work.ipynb": json.dumps({"cells": [{"source": text} for text in sources]})}

    hold_to(ipython, range(40), STEPS + 2 * IN_NOTEBOOKS, notebook)
