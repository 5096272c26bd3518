"""Result records for the reports' tests."""

from msgspec.structs import replace

from grader import files
from grader.records import (
    CheckResult,
    Excerpt,
    ExerciseResult,
    Failure,
    HiddenCheck,
    Location,
    Mark,
    Picture,
    Results,
    ScoreChange,
    StudentResult,
    Written,
)
from grader.reports.folder import reports

HOSTILE = (
    '=1+1;@SUM(A1)</title></pre>"><script>window.hacked=1</script><img src=x.png> [red]x[/] '
    "\x1b[2J\u202e\ud800\x00\uffff%0A\n::error::forged\r  ::stop-commands::x\n```\n# forged\n"
    "##[error]forged \x1b[0Ksection_start:1:x\r\x1b[0K"
)
STORABLE = HOSTILE.replace("\ud800", "")
"""Pages are made from a saved record, and JSON holds no lone surrogate."""
HOSTILE_MARKDOWN = (
    "<script>window.hacked=1</script><img src=x.png> ![a](x.png) [b](javascript:window.hacked=1) "
    r"$\text{<img src=x.png>}$ $\href{javascript:window.hacked=1}{c}$ $\style{color:red}{d}$ "
)
SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.hacked=1">'
    b'<script>top.hacked=1</script><image href="x.png"/></svg>'
)
HOSTILE_PICTURES = [Picture("image/svg+xml", SVG), Picture("text/html", SVG)]
SEED = 81723456
DIAGNOSIS = "Your result is N times too large. Did you sum where the formula averages?"
CODE = "def loss_grad(X, w, y):\n\n\n\n    scores = X @ w\n    return X.T @ (sigmoid(scores) - y)"


def passed(kata="classifier", **changes):
    return replace(ExerciseResult("passed", 4, 4, "", None, kata), **changes)


def to_do(kata="classifier"):
    return passed(kata, status="not_started", score=0, message="It still holds a ???.")


def failed(**changes):
    failure = Failure(
        "matches the complex-step gradient",
        call="loss_grad(X=[[-1, 2], [-1, 0.5], [-1, -1]], w=[0.5, 1], y=[1, -1, 1])",
        got="[-0.2105, -0.2814]",
        expected="[-0.0702, -0.0938]",
    )
    result = ExerciseResult("failed", 0, 8, str(failure), DIAGNOSIS, "classifier", failure)
    result.location = Location("classifier.py", 41)
    result.code = [Excerpt(Location("classifier.py", 36), CODE)]
    return replace(result, **changes)


def student(id_, exercises, **changes):
    score = sum(result.score for result in exercises.values())
    most = sum(result.max_score for result in exercises.values())
    return replace(StudentResult(id_, "graded", score, most, [], exercises, score), **changes)


def ungraded(id_, cause="work.zip is not a zip file."):
    return StudentResult(id_, "needs_attention", None, 20, [cause])


def essay(text, *pictures):
    answer = Written("Why does the loss $L(w)$ fall?", text, list(pictures))
    return ExerciseResult("unmarked", 0, 5, "", None, "classifier", written=answer)


def awaiting(id_, text="It goes downhill.", exercises=None, **changes):
    exercises = (exercises or {"sigmoid": passed()}) | {"why": essay(text)}
    return student(id_, exercises, status="unmarked", score=None, **changes)


def hostile(text=HOSTILE):
    failure = Failure(text, text, text, text, text + "w" * 500)
    place = Location(text, 1)
    result = failed(failure=failure, message=text, diagnosis=text, output=text)
    result.location, result.code = place, [Excerpt(place, text)]
    hidden = failed(failure=None, message=text, hidden=[HiddenCheck(text, 2, False)])
    texts = {"name": text, "notes": [text], "changes": [ScoreChange(-1, text)]}
    hidden.checks = [CheckResult(text, 0, None)]
    hidden.mark = Mark("failed", 1, [text], [(text, -1)], by=text)
    why = replace(essay(HOSTILE_MARKDOWN + text, *HOSTILE_PICTURES), max_score=0)
    exercises = {"loss_grad": result, "train": hidden, "why": why}
    return student(text, exercises, files=[text], flags=[text], **texts)


def results(*students, **changes):
    record = Results(
        seed=SEED,
        version="1.0",
        course="Gradient Kata",
        katas=["classifier"],
        sandbox="landlock",
        students=list(students),
    )
    return replace(record, **changes)


def write_reports(record, out):
    for name, content in reports(record):
        files.write(out / name, content)


def small_class(**changes):
    right = {"sigmoid": passed(), "loss_grad": passed(score=8, max_score=8), "train": passed()}
    summed = right | {"loss_grad": failed(), "train": passed(carried=["loss_grad"])}
    waiting = right | {"sigmoid": to_do(), "loss_grad": failed(waiting_on=["sigmoid"])}
    late = {"score": 7.2, "changes": [ScoreChange(-0.8, "One day late")]}
    return results(
        student("s001", right, name="Élève_2 Ü"),
        student("s002", summed, **late),
        student("s003", summed),
        student("s004", waiting),
        ungraded("s005"),
        **changes,
    )
