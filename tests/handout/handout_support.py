"""A partly solved kata, and a course of an instructor's own."""

import shutil

from support import ROOT, SOLUTION, STUB, run

CLASSIFIER = "exercises/02_classifier/classifier.py"
RUNS = (ROOT / "examples/sequences/solutions/01_runs/runs.py").read_text("utf-8")
# `accuracy` is wrong, which costs `train` its errors. `feature_weights` is still blank.
PARTLY = (
    SOLUTION[: SOLUTION.index("def feature_weights")]
    + "def accuracy(X, w, y):\n    return 100 * np.mean(np.sign(X @ w) == y)\n\n\n"
    + STUB[STUB.index("def feature_weights") :]
)
OWN_POINTS = {
    **{"sigmoid": 4, "sigmoid_grad": 4, "loss": 6, "loss_grad": 8},
    **{"accuracy": 0, "train": 9, "feature_weights": 0},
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
