"""The search for the place of a mistake, in the student's own process and in the sandbox."""

import re

import msgspec
import pytest
from mistakes_course import checked, make_course, source_of
from support import grade

from grader.records import Excerpt, Location
from grader.runtime.edits import Note
from grader.search.changes import changes
from grader.search.context import Context
from grader.search.functions import functions_in


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


def underlined(course, code):
    result, lines = checked(course, code, search=True), source_of(code).split("\n")
    assert result.score == 0
    assert all(suspect.line == suspect.end_line for suspect in result.suspects)
    return [lines[s.line - 1][s.column : s.end_column] for s in result.suspects]


REVERSED = '''
def gradient(X, w, y):
    """The gradient, with σ as the squashing function."""
    σ = 1 / (1 + np.exp(-X @ w)); pull = X.T @ (y - σ) / (2 * len(y))
    return 2 * pull
'''
ENDLESS = """
def position(x, values):
    count = 0
    while count < len(values) and values[count] < x:
        try:
            count + 1
        except:
            pass
    return count
"""
ONE_MISTAKE = {
    "y - σ": REVERSED,
    "count + 1": ENDLESS,
    "<=": "def position(x, values):\n    return len([v for v in values if v <= x])",
    ">": "position = lambda x, values: sum(v > x for v in values)",
    "return kept": """
        def distinct(words):
            kept = []
            for word in words:
                if word not in kept:
                    kept.append(word)
                return kept
    """,
    "1": """
        class Scaler:
            def fit(self, X: np.ndarray) -> "Scaler":
                self.mean = X.mean(axis=1)
                return self
            def transform(self, X):
                return X - self.mean
    """,
    "values": """
        def median(values):
            ordered, half = sorted(values), len(values) // 2
            return ordered[half] if len(ordered) % 2 else (ordered[half - 1] + values[half]) / 2
    """,
    "2": """
        def squash(z):
            return 1 / (2 + np.exp(-z))
        def gradient(X, w, y):
            return X.T @ (squash(np.einsum("ij,j", X, w)) - y) / len(y)
    """,
}


@pytest.mark.parametrize("place", ONE_MISTAKE)
def test_the_smallest_place_is_underlined(course, place):
    assert underlined(course, ONE_MISTAKE[place]) == [place]


def test_a_missing_factor_is_looked_for_in_the_divisor(course):
    code = "def gradient(X, w, y):\n    return X.T @ (1 + np.tanh(X @ w / 2) - 2 * y) / 2.0"
    assert underlined(course, code) == ["2.0"]


def test_two_mistakes_are_both_found(course):
    code = """
        def gradient(X, w, y):
            p = 1 / (1 - np.exp(-X @ w))
            return X.T @ (p - y) / len(w)
    """
    assert underlined(course, code) == ["-", "w"]


def test_a_second_mistake_is_found_behind_an_exception(course):
    code = """
        def position(x, values):
            count = 0
            for value in value_list:
                if value > x:
                    count += 1
            return count
    """
    assert underlined(course, code) == ["value_list", ">"]


def test_a_change_that_mends_only_some_cases_is_not_shown(course):
    assert underlined(course, "def median(values):\n    return values[2]") == []


def test_with_no_place_the_right_steps_are_named(course):
    code = """
        def gradient(X, w, y):
            scores = X @ w
            p = np.arctan(np.cbrt(scores) + np.sinc(scores))
            return np.cos(X.T) @ np.hypot(p, y)
    """
    result = checked(course, code, search=True)
    assert not result.suspects
    assert "also works out `X @ w` (line 4)" in result.diagnosis
    assert "from `np.cbrt(scores)` (line 5) on" in result.diagnosis


def test_changes_that_swell_or_stop_at_a_breakpoint_are_harmless(course, capfd):
    code = """
        def distinct(words):
            kept, at = [], 0
            while at < len(words):
                if at < 0:
                    breakpoint()
                kept += [words[at]] if words[at] not in kept else kept
                at += 1
            return kept
    """
    assert underlined(course, code) == ["kept"]
    assert capfd.readouterr() == ("", "")


def test_code_that_touches_files_is_not_searched(course, tmp_path):
    log = tmp_path / "log.txt"
    code = f"""
        def position(x, values):
            with open({str(log)!r}, "a") as file:
                file.write(".")
            return sum(value <= x for value in values)
    """
    assert underlined(course, code) == []
    assert log.read_text() == 21 * "."


def test_a_class_is_told_the_same_place_and_never_the_change(course, tmp_path):
    code = ONE_MISTAKE["values"]
    files = {f"s00{n}.py": source_of(code) for n in (1, 2)}
    students = grade(tmp_path, files, "--course", course.root, "--kata", "lab", "--jobs", "1")
    in_the_kit = msgspec.to_builtins(checked(course, code, search=True).suspects)
    for name, student in students.items():
        assert student["exercises"]["median"]["suspects"] == [
            in_the_kit[0] | {"file": f"{name}.py"}
        ]
    assert "+ ordered[half]" not in (tmp_path / "out/results.json").read_text("utf-8")


def test_a_change_that_leaves_a_known_mistake_leads_to_both(course):
    code = """
        def gradient(X, w, y):
            return (np.einsum("ij,ik,k", X, X, w) + X.T @ y) / len(y)
    """
    result = checked(course, code, search=True)
    assert not result.suspects
    assert re.search(r"two mistakes\. Look at `\+` at \w+\.py:4\.", result.diagnosis)
    assert result.diagnosis.endswith("left: The scores are used as if they were probabilities.")


def test_a_missing_call_of_an_earlier_exercise_is_found(course):
    code = """
        def distinct(words):
            return [word for at, word in enumerate(words) if word not in words[:at]]
        def variety(words):
            return len(words)
    """
    result = checked(course, code, search=True, name="variety")
    assert [(s.line, s.column, s.end_column) for s in result.suspects] == [(6, 15, 20)]


def test_no_change_makes_a_list_hold_itself():
    """NumPy would take for ever to read it, in C, where nothing can count its work."""
    source = "def f(rows, row):\n    for item in rows:\n        row.append(item); rows.append(row)"
    [function] = functions_in([Excerpt(Location("a.py", 1), source)])
    kinds = {"rows": "list", "row": "list"}
    notes = {
        n: Note(kinds.get(getattr(e, "id", ""), "integer")) for n, e in enumerate(function.nodes)
    }
    sources = "".join(map(function.source_with, changes(Context(function, notes, {}))))
    assert "rows.append(item)" in sources
    assert not re.search(r"\b(rows?)\.append\(\1\)|row\.append\(rows\)", sources)
