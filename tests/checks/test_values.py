"""Which values are equal, and what a failure says of those that are not."""

import datetime as dt
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checks import Exercise, expect
from grader.checks.batch import Batch
from grader.checks.behaviour import digest
from grader.checks.display import describe
from grader.checks.exercise import Check
from grader.checks.pasting import literal
from grader.course.model import Kata
from grader.errors import GraderFault
from grader.runtime.packing import pack
from grader.runtime.replies import Reply
from grader.runtime.values import plain

f = Exercise("f")
AGES = pd.Series([30.0, np.nan], index=["ann", "bo"])
FRAME = pd.DataFrame({"town": ["Ayr", None], "n": [1, 2]}, index=[10, 20])
GROUPED = FRAME.fillna("-").groupby(["town", "n"]).size()
DAY = dt.date(2020, 1, 2)
Suit = Enum("Suit", "RED BLACK")


@dataclass
class Node:
    value: int
    next: "Node | None" = None


def chain(length):
    return Node(length, chain(length - 1)) if length else None


def failure(got, expected, **options):
    batch = Batch(Check("f", "test", "rule", lambda: expect(f(), expected, **options)), [()])
    reply = Reply(*pack([got]))
    (seen,), _ = batch.observe(reply)
    assert seen.holds or not batch.passes_outright(reply)
    return None if seen.holds else str(describe(seen, "rule", Kata("", {}, None, None)))


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (frozenset({1.0, "a", (1, 2)}), {np.int64(1), "a", (1, 2)}),
        ({(1, "a"): [1, 2], None: 0}, {None: 0.0, (1, "a"): np.array([1, 2])}),
        (pd.Timestamp("2020-01-02"), DAY),
        (np.array(["2020-01-02"], "M8[ns]"), [DAY]),
        (pd.Timedelta("1h"), dt.timedelta(hours=1)),
        (np.array([2**60]), [2**60]),
        (AGES.astype("Float64").rename("other"), AGES),
        (FRAME.astype({"town": "category", "n": float}), FRAME),
        (GROUPED.copy(), GROUPED),
        (np.arange(40_000).astype("M8[m]"), pd.date_range("1970", periods=40_000, freq="min")),
        (FRAME["n"], [1, 2]),
        (FRAME[["n", "n"]], np.array([[1, 1], [2, 2]])),
        (FRAME.columns, ["town", "n"]),
        ({3 * 0.1: 1}, {3 / 10: 1}),
        (pd.Series([1], [3 * 0.1]), pd.Series([1], [3 / 10])),
        (FRAME.copy().dtypes, FRAME.dtypes),
        (chain(20), chain(20)),
        ({Suit.RED: Suit.BLACK}, {Suit.RED: Suit.BLACK}),
        (["Ayr", np.nan], FRAME["town"].array),
        ([pd.Timestamp(DAY), np.nan], [DAY, pd.NaT]),
        (np.array([np.nan, np.inf]), [np.nan, np.inf]),
        ([0, 1], (n for n in range(2))),
        (map(abs, [0, -1]), (n for n in range(2))),
    ],
)
def test_equal_values_pass_whatever_their_types(got, expected):
    assert failure(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected", "said"),
    [
        (set(), {1, 2}, "missing members: 1, 2"),
        ([1], {1}, "must be a set"),
        ({1}, [1], "{1}"),
        ({"(1.0, 2.0)": 0}, {(1, 2): 0}, "missing keys: (1, 2)"),
        ({"W": [[1, 2]], "b": 0}, {"W": [[1, 2]], "b": 1}, "at key 'b': got 0, expected 1"),
        ({"W": np.ones((3, 1))}, {"W": np.ones(3)}, "at key 'W': the shape is (3, 1)"),
        (dt.date(2020, 2, 1), DAY, "2020-02-01"),
        ("2020-01-02", DAY, "'2020-01-02'"),
        ([10**9 + 1], [10**9], "1000000001"),
        (np.array([2**60 + 1]), np.array([2**60]), str(2**60 + 1)),
        (AGES.set_axis(["ann", "cy"]), AGES, "missing row labels: 'bo'; unexpected row labels"),
        (AGES[::-1], AGES, "in another order: 'bo' stands where 'ann' should"),
        (AGES.fillna(0), AGES, "at row 'bo': got 0, expected nan"),
        (AGES.to_numpy(), AGES, "must be a Series"),
        (AGES.to_frame(), AGES, "must be a Series"),
        ([AGES.reset_index(drop=True)] * 2, [AGES, AGES], "at item 0: missing row labels"),
        (FRAME.assign(n=[1, 3]), FRAME, "at column 'n', row 20: got 3, expected 2"),
        (FRAME.assign(town="Ayr"), FRAME, "at column 'town', row 20: got 'Ayr', expected None"),
        (FRAME.drop(columns="n"), FRAME, "missing columns: 'n'"),
        (FRAME[:1], FRAME, "1 rows where 2 are due"),
        (GROUPED.swaplevel(), GROUPED, "missing row labels: ('-', 2)"),
        (None, [], "None"),
        ({0.3000001}, {0.3}, "missing members: 0.3"),
        (Node(2, Node(5)), chain(2), "at key 'next', key 'value': got 5, expected 1"),
        (FRAME.astype({"n": float}).dtypes, FRAME.dtypes, "at row 'n': got float64"),
        (Suit.RED, Suit.BLACK, "Suit.BLACK"),
        (np.nan, None, "nan"),
        (0, True, "False\n  expected  True"),
        (2, True, "2\n  expected  True"),
        (False, 1, "0\n  expected  1"),
        (np.nan, 1.0, "nan"),
        (iter([1]), [1], "a list_iterator that gives [1]"),
        (object(), {1}, "an object of type object"),
    ],
)
def test_a_failure_names_what_differs(got, expected, said):
    assert said in failure(got, expected)


def test_order_counts_unless_the_check_says_not():
    for got, expected in [([2, 1, 2], [1, 2, 2]), (FRAME.iloc[::-1, ::-1], FRAME)]:
        assert failure(got, expected) and not failure(got, expected, ordered=False)
    assert failure([1, 1, 2], [1, 2, 2], ordered=False)
    assert failure(FRAME.set_axis([20, 10]), FRAME, ordered=False)


def test_rows_that_are_only_numbered_may_come_in_any_order():
    numbered = FRAME.reset_index(drop=True)
    turned = numbered[::-1].reset_index(drop=True)
    assert failure(turned, numbered) and not failure(turned, numbered, ordered=False)
    assert failure(turned.assign(n=[1, 2]), numbered, ordered=False)
    assert failure(turned[:1], numbered, ordered=False)
    assert failure(turned, numbered.rename_axis("class"), ordered=False)


def test_a_tables_dates_can_be_pasted():
    table = pd.DataFrame({"day": [pd.Timestamp(DAY), pd.NaT], "for": pd.to_timedelta([1, 2], "D")})
    assert eval(literal(table, {}), {"pd": pd}).astype(table.dtypes).equals(table)


@pytest.mark.parametrize("value", [object(), [len], {object(): 1}, {object()}, [[]] * 10**5 + [0]])
def test_an_expected_value_that_cannot_be_judged_is_refused(value):
    with pytest.raises(GraderFault, match="cannot be compared"):
        failure(value, value)


@pytest.mark.parametrize("value", [object(), np.nan, {object()}, {object(): 1}])
def test_two_results_that_cannot_be_judged_are_not_equal(value):
    batch = Batch(Check("f", "test", "rule", lambda: expect(f(1), f(2))), [()])
    assert not batch.observe(Reply(*pack([value, value])))[0][0].holds


def test_behaviour_ignores_rounding_and_types():
    numbers = np.round(np.random.default_rng(0).uniform(-2, 2, 500), 7)
    alike = [[*numbers, 0], np.r_[numbers * (1 + 3e-16), -1e-17]]
    assert len({digest([plain(value)]) for value in alike}) == 1
    assert digest([plain(numbers)]) != digest([plain(numbers * 1.0001)])


SCALARS = st.none() | st.floats() | st.integers() | st.text(max_size=2) | st.dates() | st.just(1j)
KEYS = SCALARS | st.tuples(SCALARS, SCALARS)
VALUES = st.recursive(
    SCALARS | st.sets(KEYS, max_size=2) | st.sampled_from([np.ones((2, 0)), FRAME, GROUPED]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=2)
        | st.lists(SCALARS, max_size=3).map(lambda entries: pd.Series(entries, dtype=object))
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(VALUES, VALUES, st.booleans())
def test_any_value_equals_itself_and_any_difference_can_be_told(got, expected, ordered):
    assert failure(expected, expected, ordered=ordered) is None
    said = failure(got, expected, ordered=ordered)
    assert digest([plain(got)]) and (said is None or said.startswith("rule"))
