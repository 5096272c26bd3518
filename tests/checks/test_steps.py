"""Steps among a student's globals, and the values that cross with their types."""

import datetime as dt
import operator
from collections import Counter, defaultdict
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pandas as pd
import pytest

from grader.runtime import exact, steps
from grader.runtime.replies import Reply
from grader.runtime.steps import Kept, Send, Stepper
from grader.runtime.values import Malformed, read_values

SOURCE = """
class Tally:
    def __init__(self, start=0): self.total = start
    def add(self, x, times=1):
        self.total += x * times
        return self
def spoil(x): x[0] = 9
def totals(parts): return [tally.total for tally in parts["all"]]
"""


@pytest.fixture
def ask():
    exec(SOURCE, scope := {})
    stepper = Stepper(scope)

    def ask(*request):
        stepper.take(steps.encode(request), reply := Reply())
        return reply

    return ask


def test_a_kept_result_serves_later_requests(ask):
    tally, method = Kept(0), Kept(1)
    ask(steps.get("Tally", keep=tally), steps.call(tally, kwargs={"start": 1}, keep=tally))
    reply = ask(
        steps.attribute(tally, "add", keep=method),
        steps.call(method, [2], {"times": 3}),
        steps.get("totals", keep=method),
        steps.call(method, [{"all": [tally, tally]}], send=Send.VALUE),
    )
    assert read_values(reply.layouts, reply.numbers)[0].tolist() == [7, 7]


def test_globals_are_set_listed_and_deleted(ask):
    reply = ask(steps.assign("n", (1, 2)), steps.delete("spoil"), steps.names(send=Send.EXACT))
    assert {"n", "spoil"} & {*exact.decode(reply.exact[0])} == {"n"}
    with pytest.raises(NameError, match="'spoil'"):
        ask(steps.get("spoil"))


def test_a_caught_exception_is_a_result_and_can_be_raised_later(ask):
    reply = ask(steps.call(operator.truediv, [1, 0], keep=Kept(0), send=Send.EXACT, catch=True))
    assert exact.decode(reply.exact[0]).types[:2] == ("ZeroDivisionError", "ArithmeticError")
    with pytest.raises(ZeroDivisionError):
        ask(steps.reraise(Kept(0)))


def test_an_object_comes_back_as_the_same_handle_each_time(ask):
    reply = ask(
        steps.get("Tally", keep=Kept(0)),
        steps.call(Kept(0), keep=Kept(0), send=Send.EXACT),
        steps.fetch([Kept(0), 3], send=Send.EXACT),
    )
    handle, pair = map(exact.decode, reply.exact)
    assert handle.type_name == "Tally" and pair == [handle, 3]
    total = ask(steps.attribute(Kept(handle.slot), "total", send=Send.EXACT))
    assert exact.decode(total.exact[0]) == 0


def test_a_changed_argument_is_reported(ask):
    assert ask(steps.get("spoil", keep=Kept(0)), steps.call(Kept(0), [np.ones(2)])).changed == (
        1,
        0,
    )


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, 2**80, 1.5, 1j, "é\ud800", b"x", range(3), slice(1, None)],
        ({1}, frozenset({(1, 2)}), {(1, "a"): [2]}, Counter("aab"), defaultdict(list, a=[1])),
        [Fraction(1, 3), Decimal("1.10"), dt.date(2020, 1, 2), dt.timedelta(1, 2)],
        [np.int8([[1, 2]]), np.float32(1), np.array(["a", "bc"]), np.array([None, 1]), np.True_],
        [pd.NA, pd.NaT, pd.Timestamp("2020-01-01", tz="Europe/Paris"), pd.Period("2020-03")],
    ],
)
def test_plain_data_keeps_its_types(value):
    assert repr(exact.decode(exact.encode(value))) == repr(value)


def test_a_frame_keeps_its_labels_and_types():
    days = pd.date_range("2020-01-01", periods=3)
    frame = pd.DataFrame(
        {
            "name": ["a", None, "c"],
            "count": pd.array([1, None, 3]),
            "band": pd.cut([1, 5, 9], 2),
            "zoned": days.tz_localize("Asia/Tokyo"),
            "month": days.to_period("M"),
            "mixed": [1, "a", None],
        },
        index=days,
    )
    for each in (frame, frame.set_index(["name", "count"]), frame.iloc[:0], frame[[]]):
        pd.testing.assert_frame_equal(exact.decode(exact.encode(each)), each)
    pd.testing.assert_series_equal(exact.decode(exact.encode(frame["band"])), frame["band"])


@pytest.mark.parametrize(
    "tree", [["array", "O", [1], bytes(8)], ["array", "<f8", [0, 2**40], b""], ["eval", "1"], {}]
)
def test_forged_data_is_refused(tree):
    with pytest.raises(Malformed):
        exact.decode(msgspec.msgpack.encode(tree))
