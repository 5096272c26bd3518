"""What the katas' stored answers leave out: above all, when there must be no diagnosis."""

import numpy as np
import pytest
from support import grade, solution_with

from grader.checks.diagnosis import diagnose_accident
from grader.checks.diagnosis.relations import diagnose_values
from grader.checks.diagnosis.samples import Sample
from grader.runtime.replies import Accident

NOISE = {
    "sigmoid": "(x): return noise(x.shape)",
    "sigmoid_grad": "(x): return noise(x.shape)",
    "loss": "(X, w, y): return noise((X @ w - y).sum().shape)",
    "loss_grad": "(X, w, y): return noise((y @ X + w).shape)",
    "accuracy": "(X, w, y): return np.mean(noise((X @ w).shape) > 0.5 * abs(y))",
    "train": "(X, y, w0, step_size, num_steps): return "
    "noise((num_steps + 1, len(w0))), noise(num_steps + 1) * step_size, X.T @ y",
    "feature_weights": "(w, names): return dict(zip(names, noise(len(w))))",
}


def test_noise_gets_no_diagnosis(tmp_path):
    code = "".join(f"def {name}{rest}\n" for name, rest in NOISE.items())
    files = {"s001.py": solution_with(f"noise = np.random.default_rng(0).random\n{code}")}
    for student in grade(tmp_path, files, "--seed", "1").values():
        for result in student["exercises"].values():
            assert (result["status"], result.get("suspects")) == ("failed", None)
            is_about_steps = "A right answer also works out `X @ w`" in (result["diagnosis"] or "")
            assert result["diagnosis"] is None or is_about_steps


def diagnosis(change, lengths=(3, 4, 5, 6, 7, 8)):
    generator = np.random.default_rng(0)
    samples = []
    for want in (generator.uniform(1, 2, length) for length in lengths):
        got = change(want)
        samples.append(Sample(got, want, {"v": want + 5}, np.array_equal(got, want), 1e-9))
    with np.errstate(all="ignore"):
        return diagnose_values(samples)


def test_a_small_error_is_not_taken_for_a_shuffle():
    assert "only a few digits" in diagnosis(lambda v: v + 2e-6 * np.sin(99 * v))
    assert "wrong places" in diagnosis(lambda v: v[[1, 0, *range(2, len(v))]])


def test_single_entries_say_nothing_about_places():
    assert diagnosis(lambda v: np.sin(v) if len(v) == 1 else v, (1, 1, 1, 1, 1, 3, 4)) is None


def test_a_few_numbers_prove_no_relation():
    assert diagnosis(lambda v: 3 * v, (1, 1, 1)) is None
    assert "3 times too large" in diagnosis(lambda v: 3 * v, (7,))
    assert "3 times too large" in diagnosis(lambda v: 3 * v)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("np.ones(2) ^ 2", "not a power"),
        ("2.0 ^ 2", "not a power"),
        ("np.logaddexp(1j, 1)", "complex"),
        ("1 - [0.5]", "A list"),
        ("np.ones(2).append(1)", "cannot `append`"),
        ("np.ones(2).shape[1]", "shape"),
        ("[1][1]", "past the end"),
        ("np.ones(2)[0.5]", "float is used as an index"),
        ("1 / 0", "divides by zero"),
        ("int('x')", None),
    ],
)
def test_real_error_messages_are_explained(code, words):
    with pytest.raises(
        (ArithmeticError, AttributeError, IndexError, TypeError, ValueError)
    ) as info:
        eval(code)
    found = diagnose_accident(Accident("raised", f"{info.typename}: {info.value}"), [])
    assert words in found if words else found is None


def test_a_global_in_place_of_an_argument_is_named(tmp_path):
    loss = "def loss(X, w, y): return np.sum((sigmoid(X @ w) - y) ** 2) / (4 * N)"
    files = {
        "s001.py": solution_with(f"X = np.load('mine.npy')\nN, d = X.shape\n{loss}"),
        "s002.py": solution_with(f"N = 3\n{loss}"),
    }
    students = grade(tmp_path, files)
    assert "reads the global `N`" in students["s001"]["exercises"]["loss"]["diagnosis"]
    assert "global" in students["s002"]["exercises"]["loss"]["diagnosis"]
