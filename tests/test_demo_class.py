"""The demo's class gets the grades that its submissions were written to earn."""

import pytest
from support import ROOT, grader, students_in

SUMMED = {"loss_grad": (0, "N times too large")}
SHIFTED = {"feature_weights": (0, "which is the bias")}
# For each exercise that loses points: its score, and words of its diagnosis or else its message.
LOSSES = {
    "s001": {},
    "s002": SUMMED,
    "s003": {},
    "s004": {"sigmoid": (0, "from 0 to 1")} | SHIFTED,
    "s005": {},
    "s006": {"sigmoid": (3, "NaN"), "sigmoid_grad": (3, "NaN")},
    "s007": {"accuracy": (0, "percentage"), "train": (0, "???")} | SUMMED,
    "s008": dict.fromkeys(["train", "feature_weights"], (0, "not found")),
    "s009": SHIFTED,
    "s010": {"train": (7, "stored again and again")},
    "s011": {"loss": (0, "never closed")},
    "s012": SUMMED | SHIFTED,
    "s013": {},
    "s014": {"sigmoid": (0, "math.exp"), "sigmoid_grad": (0, "already σ(x)")}
    | {"loss": (0, "N² times too large"), "loss_grad": (0, "chain rule"), "train": (0, "one set")}
    | SHIFTED,
    "s016": {"accuracy": (0, "predictions of 0 and 1"), "train": (5, "start is missing")},
    "s017": {},
    "s018": {"sigmoid_grad": (0, "2 times too large"), "loss": (0, "not squared")},
    "s019": {"train": (0, "stops early")},
    "s020": SUMMED,
}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    done = grader("grade", ROOT / "examples/class", "--out", out, "--seed", "1")
    assert done.returncode == 0, done.stdout + done.stderr
    return students_in(out)


def test_each_student_loses_what_was_meant(students):
    assert students.keys() == {*LOSSES, "s015"}
    for name, meant in LOSSES.items():
        exercises = students[name]["exercises"]
        lost = {n: e["score"] for n, e in exercises.items() if e["score"] < e["max_score"]}
        assert lost == {n: score for n, (score, _) in meant.items()}, name
        for exercise, (_, words) in meant.items():
            assert words in (exercises[exercise]["diagnosis"] or exercises[exercise]["message"])


def test_the_wrong_homework_gets_no_score(students):
    assert (students["s015"]["status"], students["s015"]["score"]) == ("needs_attention", None)
    assert "None of the assigned functions" in students["s015"]["notes"][0]
