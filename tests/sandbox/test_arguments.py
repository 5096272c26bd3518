"""Each call gets its own copies, and any change to them is found."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader.runtime.arguments import Arguments, encode_arguments

KINDS = st.sampled_from([float, complex, np.int8, bool, "U2"])
ARRAYS = npst.arrays(KINDS, npst.array_shapes(min_dims=0, min_side=0, max_side=2))


@given(st.lists(st.lists(ARRAYS | ARRAYS.map(np.transpose), max_size=3).map(tuple), max_size=5))
def test_arrays_arrive_whole_aligned_and_writable(calls):
    arguments = Arguments(encode_arguments(calls))
    for sent, arrived in zip(calls, arguments.calls, strict=True):
        for before, after in zip(sent, arrived, strict=True):
            np.testing.assert_array_equal(after, before, strict=True)
            assert after.flags.aligned and after.flags.writeable
    assert arguments.first_change(len(calls)) is None


@pytest.mark.parametrize(
    ("code", "position"),
    [
        ("w[1] += 1e-9", 0),
        ("w.shape = 2, 1", 0),
        ("y[0] = 7", 1),
        ("y.dtype = float", 1),
        ("names.sort()", 2),
        ("w += 1e3; w -= 1e3", None),
        ("names.reverse(); names.reverse()", None),
    ],
)
def test_a_change_is_traced_to_its_call_and_reaches_no_other(code, position):
    call = np.array([0.1, 0.3]), np.array([1, -1]), ["b", "a"]
    arguments = Arguments(encode_arguments([call] * 3))
    exec(code, dict(zip(["w", "y", "names"], arguments.calls[1], strict=True)))
    assert arguments.first_change(1) is None
    assert arguments.first_change(3) == (None if position is None else (1, position))
    np.testing.assert_equal(arguments.calls[2], call)
