"""The example courses, graded as a class would be."""

import pytest
from support import ROOT, grade, lost

from grader.checks.recorder import drift
from grader.checks.suite import Suite
from grader.course.model import load_course
from grader.course.stubs import make_stub
from grader.course.variants import with_answer

EXAMPLES = ROOT / "examples"


def kata_of(course):
    return load_course(EXAMPLES / course).katas[0]


def graded(folder, course, **changes):
    """The solution, the stub, and the solution with each change: new code, or (old, new) text."""
    kata = kata_of(course)
    solution = kata.solution.read_text("utf-8")
    files = {"right.py": solution, "blank.py": make_stub(kata)}
    for name, change in changes.items():
        is_code = isinstance(change, str)
        files[f"{name}.py"] = (
            with_answer(solution, change) if is_code else solution.replace(*change)
        )
    students = grade(folder, files, "--course", EXAMPLES / course, "--jobs", 1, "--seed", 1)
    assert (students["right"]["score"], students["blank"]["score"]) == (kata.points, 0)
    return students


def failure(student, exercise):
    assert list(lost(student)) == [exercise]
    return student["exercises"][exercise]["message"]


@pytest.mark.parametrize("course", ["layers", "network", "rentals"])
def test_the_generated_files_are_current(course):
    kata = kata_of(course)
    assert kata.stub.read_text("utf-8") == make_stub(kata)
    assert drift(Suite(kata, seed=0)) is None


def test_layers_with_caches_and_a_class(tmp_path):
    students = graded(
        tmp_path,
        "layers",
        own_cache="def tanh_forward(x): return np.tanh(x), lambda: x\n"
        "def tanh_backward(upstream, cache): return upstream / np.cosh(cache()) ** 2",
        mean=("upstream.sum(axis=0)", "upstream.mean(axis=0)"),
        unfinished=("loss, upstream = softmax_loss(scores, y)", "loss, upstream = ???"),
        swapped=('"b1": db1, "W2": dW2', '"b1": -db1, "W2": dW2'),
        lenient=("len(X) != len(y)", "False"),
    )
    assert students["own_cache"]["score"] == 15
    assert "at item 2" in failure(students["mean"], "affine_backward")
    assert lost(students["unfinished"]) == {"Classifier.loss": "not_started"}
    assert "key 'b1'" in failure(students["swapped"], "Classifier.loss")
    assert "to raise ValueError" in failure(students["lenient"], "Classifier.fit")


def test_a_network_with_dicts_of_parameters(tmp_path):
    students = graded(
        tmp_path,
        "network",
        no_bias=(', "b2": error.sum()', ""),
        uniform=("np.random.randn(hidden)", "np.random.rand(hidden)"),
        copies="def update(old, grads, rate): return {k: old[k] - rate * grads[k] for k in old}",
        listed="def batches(X, size): return [X[n : n + size] for n in range(0, len(X), size)]",
        banned="def batches(X, size): yield from np.array_split(X, range(size, len(X), size))",
    )
    assert "missing keys: 'b2'" in failure(students["no_bias"], "gradients")
    assert "np.random.seed(" in failure(students["uniform"], "initialize")
    assert "update(params=data" in failure(students["copies"], "update")
    assert "'Generator'" in failure(students["listed"], "batches")
    assert "`array_split`" in failure(students["banned"], "batches")


def test_a_pandas_lab_with_a_data_file_and_variables(tmp_path):
    students = graded(
        tmp_path,
        "rentals",
        otherwise="rides_by_station = rides.groupby('station').size()\n"
        "longest_day = rides.sort_values('minutes')['day'].iloc[-1].date()",
        empty="stations = set()",
        relabelled="rides_by_station = rides['station'].value_counts().reset_index(drop=True)",
        unclean="rides = raw.fillna(0)",
        means=('aggfunc="sum"', 'aggfunc="mean"'),
    )
    assert students["otherwise"]["score"] == 12
    assert "4 members are missing" in failure(students["empty"], "stations")
    assert "missing row labels: 'Harbour'" in failure(students["relabelled"], "rides_by_station")
    assert "60 rows where 57 are due" in failure(students["unclean"], "rides")
    assert "at column 'member', row 'Harbour'" in failure(students["means"], "minutes_table")


def test_a_course_in_the_first_releases_style_grades_as_it_did(tmp_path):
    students = graded(
        tmp_path,
        "sequences",
        strips=("groupby(text)", "groupby(text.strip())"),
        lazy="def run_lengths(text): return ((c, len(list(run))) for c, run in groupby(text))",
        lists="def run_lengths(text): return [[c, 1.0 * len(list(r))] for c, r in groupby(text)]",
        shortest=("max(", "min("),
    )
    scores = {name: student["score"] for name, student in students.items()}
    assert scores == {"right": 10, "blank": 0, "strips": 8, "lazy": 4, "lists": 10, "shortest": 6}
