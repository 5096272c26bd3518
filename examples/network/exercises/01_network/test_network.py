from hypothesis import strategies as st

from grader.checks import Exercise, arrays, expect, mutable, seed

initialize, update = Exercise("initialize"), Exercise("update")

SHAPES = {"W1": (2, 3), "b1": 3, "W2": 3}
PARAMS = st.fixed_dictionaries(
    {name: arrays(shape, -1, 1) for name, shape in SHAPES.items()} | {"b2": st.floats(-1, 1)}
)
X, Y = arrays((4, 2)), arrays(4).map(lambda numbers: (numbers > 0).astype(int))

Exercise("forward").given(PARAMS, X)
Exercise("cost").given(PARAMS, X, Y)
Exercise("gradients").given(PARAMS, X, Y)
Exercise("batches", returns="Generator").given(arrays((5, 2)), size=st.integers(1, 6))


@initialize.check(st.tuples(st.integers(1, 4), st.integers(1, 4), st.integers(0, 999)), cases=20)
def test_initialize(inputs, hidden, number):
    """draws small weights, W1 first, and starts the biases at zero"""
    seed(number)
    expect(initialize(inputs, hidden))


@update.check(st.tuples(PARAMS, PARAMS), cases=20)
def test_update(start, grads):
    """moves each parameter against its gradient, in the dict that it is given"""
    update(params := mutable(start), grads, rate=0.5)
    expect(params)
