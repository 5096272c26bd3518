"""The causes that are named in any course, and the mistakes that an author adds."""

import zlib

import pytest
from mistakes_course import KNOWN, SOLUTION, checked, make_course
from trial_course import answering, judge, kit_of, make_kata

from grader.authoring.catalogue import catalogue_advice, catalogue_problems, write_catalogue
from grader.authoring.stored import stored_answers
from grader.checks.attempt import Attempt
from grader.checks.diagnosis import discreet_cause
from grader.checks.diagnosis.known import catalogue_path
from grader.checks.recorder import write_recording
from grader.checks.suite import Suite
from grader.errors import UserError


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


def descend(step="X.T @ (X @ w - y) / len(y)", result="w, np.mean((X @ w - y) ** 2)"):
    return f"""
        def descend(X, w, y, rate, steps):
            for _ in range(steps):
                before = np.mean((X @ w - y) ** 2)
                w = w - rate * {step}
            return {result}
    """


def gradient(result):
    return f"def gradient(X, w, y):\n    p = 1 / (1 + np.exp(-X @ w))\n    return {result}"


CAUSES = [
    (descend(result="np.mean((X @ w - y) ** 2), w"), "right things are returned, but in another"),
    (descend(result="before, w"), "right shapes, but in another order"),
    (descend(result="w"), "returns only item 1"),
    (descend(result="w, None"), "item 2 of the 2 returned: The value is None"),
    (
        descend(result="w, np.mean((X @ w - y) ** 2) / 2"),
        "item 2 of the 2 returned: The result is 2",
    ),
    (descend(result="w, before"), "item 2 of the 2 returned: The result is what `steps` − 1"),
    (descend(step="X.T @ (X @ w - y)"), "as if `rate` were N times as large"),
    (gradient("p.mean(), X.T @ (p - y) / len(y)"), "item 2 is the right value"),
    (gradient("X.T @ (p - labels) / len(X)"), "`labels` is not defined"),
    (gradient("X.T @ (p - Y) / len(X)"), "Is the argument `y` meant?"),
    (gradient("np.ln(p - y)"), "natural logarithm `log`"),
    (gradient("np.avg(p - y)"), "Look up its name"),
    (gradient("1 / (1 + e^(-y))"), "write e^(−x) as `np.exp(-x)`"),
    (gradient("X.T @ (p − y)"), "type `-` in its place"),
    (gradient("np.delete(X, 0) @ (p - y)"), "find the line that made the wrong one"),
    ("def h(a, b): return a\n" + gradient("h(p - y)"), "marked line calls `h`"),
    ("def gradient(X, w, y, n): return X.T @ y * w / n", "signature"),
    (
        "def spread(X): return {'low': X.min(axis=0), 'mean': X.sum(axis=0)}",
        "In the key 'mean': The result is N times too large",
    ),
    (
        "def position(x, values): return sum(value <= x for value in values)",
        "only when `x` equals an entry of `values`",
    ),
    (
        "def position(x, values): return sum(v < x for v in values) if values else -1",
        "only when `values` is empty",
    ),
    (
        "def position(x, values):\n    if values: return sum(v < x for v in values)",
        "In the call shown `values` is empty",
    ),
    (
        "def position(x, values): return sum(v < x for v in values) + 0 * values[0]",
        "what is the index? In the call shown `values` is empty",
    ),
    ("def distinct(words): return list(dict.fromkeys(words))[::-1]", "reverse order"),
    ("def distinct(words): return list(words)", "the argument, unchanged"),
    ("def distinct(words): return set(words)", "is a set"),
    ("def distinct(words): return words[:1]", "only the first"),
]


@pytest.mark.parametrize(("code", "words"), CAUSES, ids=[words for _, words in CAUSES])
def test_a_general_cause_is_named(course, code, words):
    assert words in checked(course, code).diagnosis


def test_wrong_values_in_dicts_are_not_called_a_wrong_order(tmp_path):
    solution = "def pair(x): return [{'a': x}, {'b': x * x}]"
    kata = make_kata(tmp_path, solution, "Exercise('pair').given(st.integers(2, 99))", {"pair": 1})
    code = "def pair(x): return [{'a': x}, {'b': x * x * x + x}]"
    assert judge(Suite(kata, 0), "pair", code).diagnosis is None


def test_a_known_mistake_is_recognised_in_other_words_and_on_other_cases(course):
    code = """
        def gradient(X, w, y):
            return sum((row.dot(w) - label) * row for row, label in zip(X, y)) / len(X)
    """
    sentence = "The scores are used as if they were probabilities."
    assert checked(course, code).diagnosis == sentence
    assert judge(Suite(course.kata("lab"), seed=99), "gradient", code).diagnosis == sentence
    assert checked(course, code.replace("- label", "- label**2")).diagnosis is None


def test_the_kit_holds_the_sentence_and_no_code(course):
    recorded = zlib.decompress(catalogue_path(course.kata("lab")).read_bytes())
    assert b"as if they were probabilities" in recorded
    assert b"X.T" not in recorded


def test_beside_a_solution_only_fixed_words_are_said(course):
    def cause(result):
        code = "import numpy as np\n" + gradient(result)
        attempt = Attempt(kit_of(course.kata("lab")).checklists["gradient"], answering(code))
        attempt.score()
        return discreet_cause(attempt)

    assert "N times too large" in cause("X.T @ (p - y)")
    for telling in ("X.T @ (p - y) / len(y) * 1.2345", "0 * w + 1.2345", "getattr(np, 'secret')"):
        assert checked(course, gradient(telling).replace("0 * w", "0 * y[0] * w")).diagnosis
        assert cause(telling) is None


def problems_of(root, files):
    checks = "Exercise('position').given(st.integers(0, 5), st.lists(st.integers(0, 5)), cases=9)"
    kata = make_kata(root, SOLUTION, checks, {"position": 1}, files)
    write_recording(kata)
    suite = Suite(kata, 0)
    return kata, [*catalogue_problems(suite, stored_answers(kata)), *catalogue_advice(suite)]


def test_verify_reports_an_error_in_a_rule(tmp_path):
    rule = """
from grader.checks import Exercise

@Exercise("position").mistake("One too many.")
def one_more(expected):
    return expectd + 1
"""
    _, [problem] = problems_of(tmp_path, {"exercises/09_lab/mistakes_lab.py": rule})
    assert "one_more" in problem
    assert "'expectd' is not defined (mistakes_lab.py, line 6)" in problem
    kata, problems = problems_of(
        tmp_path, {"exercises/09_lab/mistakes_lab.py": rule.replace("expectd", "expected")}
    )
    code = "def position(x, values): return 1 + sum(value < x for value in values)"
    assert not problems
    assert judge(Suite(kata, 0), "position", code).diagnosis == "One too many."


def test_a_mistake_that_is_not_recorded_or_cannot_be_is_reported(tmp_path):
    right = "def position(x, values): return len([v for v in values if v < x])"
    stored = KNOWN.replace('"gradient"', '"position"').partition("code")[0] + f"code = '{right}'"
    kata, [problem] = problems_of(tmp_path, {"solutions/09_lab/answers/wrong.toml": stored})
    assert "`grader stubs` writes it again" in problem
    with pytest.raises(UserError, match="returns nothing wrong"):
        write_catalogue(kata)
