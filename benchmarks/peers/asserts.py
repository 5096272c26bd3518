"""The 20 plain asserts that nbgrader and Otter run, on data and expected values from a file."""

import runpy
from pathlib import Path

import numpy as np

from benchmarks.students import KATA, ROOT

CALLS = {
    "sigmoid": ["(w)", "(X)", "(1000 * w)"],
    "sigmoid_grad": ["(w)", "(X)", "(1000 * w)"],
    "loss": ["(X, w, y)", "(X, -w, y)", "(X[:5], w, y[:5])"],
    "loss_grad": ["(X, w, y)", "(X, -w, y)", "(X[:5], w, y[:5])"],
    "accuracy": ["(X, w, y)", "(X, -w, y)", "(X[:5], w, y[:5])"],
    "train": [f"(X, y, w, 0.1, 20)[{part}]" for part in range(3)],
    "feature_weights": ["(w[:3], ['a', 'b'])['a']", "(-w[:3], ['a', 'b'])['b']"],
}


def write_asserts(folder: Path) -> dict[str, list[str]]:
    """Each exercise's lines of test code."""
    with np.load(ROOT / "exercises/data/breast_cancer.npz") as table:
        data = {"X": table["design"], "w": np.linspace(0.5, -0.4, 31), "y": table["signs"]}
    solution = runpy.run_path(str(KATA.solution), data)
    file, tests = folder / "data.npz", {}
    for name, calls in CALLS.items():
        tests[name] = [
            f"import numpy as np; D = np.load({str(file)!r}); X, w, y = map(D.get, 'Xwy')"
        ]
        for number, call in enumerate(calls):
            data[f"{name}{number}"] = eval(name + call, solution)
            tests[name].append(f"assert np.allclose({name}{call}, D['{name}{number}'])")
    np.savez(file, allow_pickle=False, **data)
    return tests
