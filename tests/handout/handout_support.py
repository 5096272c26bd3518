"""A partly solved kata, and a course of an instructor's own."""

import shutil

from support import ROOT, SOLUTION, STUB, run

CLASSIFIER = "exercises/02_classifier/classifier.py"
RUNS = (ROOT / "examples/sequences/solutions/01_runs/runs.py").read_text("utf-8")
# `loss_grad` is wrong, so `train` has to wait for it. `feature_weights` is still blank.
PARTLY = (
    SOLUTION[: SOLUTION.index("def loss_grad")]
    + "def loss_grad(X, w, y):\n    return X.T @ (sigmoid(X @ w) - y)\n\n\n"
    + SOLUTION[SOLUTION.index("def accuracy") : SOLUTION.index("def feature_weights")]
    + STUB[STUB.index("def feature_weights") :]
)
OWN_POINTS = {
    **{"sigmoid": 4, "sigmoid_grad": 4, "loss": 6, "loss_grad": 0},
    **{"accuracy": 4, "train": 0, "feature_weights": 0},
}
CLASSROOM50 = {
    "CLASSROOM": "ml",
    "ASSIGNMENT": "kata",
    "SUBMISSION_TAG": "submit/2027-01-01T00-00-00Z-abc1234",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
}


def must(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def own_course(folder):
    return shutil.copytree(ROOT / "examples/sequences", folder / "course")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
