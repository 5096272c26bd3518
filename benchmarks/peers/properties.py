"""The pytest peer's test file: 150 cases for each function, against the solution, no shrinking."""

from importlib import import_module
from typing import Any

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

CALLS = {
    "sigmoid": "sigmoid(X)",
    "sigmoid_grad": "sigmoid_grad(X)",
    "loss": "loss(X, w, y)",
    "loss_grad": "loss_grad(X, w, y)",
    "accuracy": "accuracy(X, w, y)",
    "train": "np.column_stack(train(X, y, w, 0.3, 3))",
    "feature_weights": "feature_weights(w, ['a', 'b'])['b']",
}


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=150, derandomize=True, deadline=None, phases=[Phase.generate])
@given(numbers=arrays(float, (5, 4), elements=st.floats(-2, 2)))
def test_agrees_with_the_solution(name: str, numbers: Any) -> None:
    X, w, y = numbers[1:, 1:] + 0.123, numbers[0, 1:] + 0.321, np.where(numbers[1:, 0] > 0, 1, -1)
    assume(abs(X @ w).min() > 1e-6)
    got, expected = (
        eval(CALLS[name], vars(import_module(module)), {"X": X, "w": w, "y": y})
        for module in ("classifier", "solution")
    )
    assert np.allclose(got, expected)
