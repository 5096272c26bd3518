"""Whatever a worker sends, the judge survives it, runs none of it and gives no credit for it."""

import pickle
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from small_course import SMALL
from support import ROOT, grade, lost, solution_with

from grader.checks.attempt import Attempt
from grader.checks.explanation import explain
from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.runtime.replies import Reply
from grader.runtime.values import Malformed, Other, plain, read_values

pack = msgspec.msgpack.encode
SHAPES = st.lists(st.integers(-1, 3) | st.sampled_from([31, 10**6, 2**62]), max_size=3)
LAYOUTS = st.recursive(
    SHAPES | st.none() | st.text(max_size=3) | st.floats() | st.booleans() | st.binary(max_size=2),
    lambda inner: st.dictionaries(
        st.sampled_from(["list", "dict", "other", "complex"]),
        inner | st.lists(inner, max_size=4),
        min_size=1,
        max_size=1,
    ),
    max_leaves=6,
)
NUMBERS = st.lists(st.floats(), max_size=9).map(lambda floats: np.array(floats * 300).tobytes())


@settings(max_examples=300)
@given(st.binary(max_size=40) | st.lists(LAYOUTS, max_size=4).map(pack), st.binary() | NUMBERS)
def test_any_bytes_unpack_or_are_malformed(layouts, numbers):
    with suppress(Malformed):
        assert isinstance(read_values(layouts, numbers), list)


@pytest.fixture(scope="module")
def checklists():
    suite = Suite(load_course(ROOT).kata("classifier"), seed=1)
    suite.prepare()
    return suite.checklists


@settings(max_examples=100)
@given(st.data(), LAYOUTS, NUMBERS, st.none() | st.tuples(st.integers(), st.integers()))
def test_any_reply_scores_nothing_and_can_be_explained(checklists, data, layout, numbers, changed):
    checklist = checklists[data.draw(st.sampled_from(sorted(checklists)))]
    attempt = Attempt(checklist, lambda _: Reply(pack([layout] * 250), numbers, changed=changed))
    result = attempt.score()
    explain(attempt, result, [])
    assert result.score == 0
    assert 0 < len(str(result.failure)) < 5000


@given(
    npst.arrays(st.sampled_from([float, complex, np.int32, bool]), npst.array_shapes(min_dims=0))
)
def test_numbers_cross_unchanged_whatever_holds_them(array):
    for form in (array, array.tolist(), np.array(array, order="F"), array.astype(object)):
        np.testing.assert_array_equal(plain(form), array)
        assert plain(form).shape == array.shape


def test_strings_cross_as_plain_text():
    assert plain([np.str_(""), np.str_("a"), "\ud800", None]) == ["", "a", "?", None]


def test_an_honest_result_that_is_huge_or_endless_is_described_not_sent():
    endless = []
    endless.append(endless)
    assert plain(np.zeros((2000, 2000))) == Other("an array of shape (2000, 2000)")
    assert len(plain(["text"] * 10**6)) < 10**5
    assert "too large" in str(plain(endless))


class Bomb:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


def framed(message):
    return f"{len(message).to_bytes(4) + message!r}"


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replies")
    lines = {"kind": "raised", "text": "\x1b[2J" * 999, "location": {"file": "/etc", "line": -7}}
    replies = {
        "pickle": framed(pickle.dumps(Bomb(str(folder / "ran")))),
        "pickle inside": framed(pack({"layouts": pickle.dumps(Bomb(str(folder / "ran")))})),
        "huge length": repr(b"\xff\xff\xff\xff"),
        "huge body": "(11_000_000).to_bytes(4) + b'\\x90' * 11_000_000",
        "deep": "(200_004).to_bytes(4) + b'\\x81\\xa1x' + b'\\x91' * 200_000 + b'\\x90'",
        "deep layout": framed(pack({"layouts": b"\x91" * 5000 + b"\x90"})),
        "vast shape": framed(pack({"layouts": pack([[10**15, 0]] * 9)})),
        "empty": framed(pack({})),
        "claims a pass": framed(pack({"status": "passed", "score": 4})),
        "false location": framed(pack({"accident": lines})),
        "half a message": repr(b"\0\0\1\0half"),
    }
    template = """
    import os, time
    def accuracy(X, w, y):
        for descriptor in range(3, 24):
            try:
                open(descriptor, "wb", closefd=False).write({})
            except OSError:
                pass
        time.sleep(30)
    """
    files = {f"{name}.py": solution_with(template.format(code)) for name, code in replies.items()}
    return folder, grade(folder, files, *SMALL, "--limit", "seconds=1")


def test_a_forged_reply_costs_its_own_exercise_and_harms_nothing(hostile):
    folder, students = hostile
    assert len(students) == 11
    for name, student in students.items():
        assert lost(student).keys() == {"accuracy"}, name
        assert student["exercises"]["accuracy"]["score"] == 0
        assert student["exercises"]["accuracy"]["location"]["file"] == f"{name}.py"
    assert not (folder / "ran").exists()
