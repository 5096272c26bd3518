"""Sets each peer up, has it grade, and confirms its marks. Only the grading is timed."""

import csv
import json
import os
import shutil
from pathlib import Path

from nbformat import v4

from benchmarks.bench import Bench
from benchmarks.peers.asserts import write_asserts
from benchmarks.students import KATA, ROOT, Student, confirm
from benchmarks.timing import Timing, timed

VENV = ROOT / "build" / "peers"
PYTHON = VENV / "bin" / "python"
ACTIVATED = "env", f"PATH={PYTHON.parent}:{os.defpath}"
OTTER = """\
import json, sys
from otter.api import grade_submission
results = {id: grade_submission(f"class/{id}/classifier.py", quiet=True) for id in sys.argv[1:]}
print(json.dumps({id: [r.total, r.possible] for id, r in results.items()}))"""


def nbgrader(bench: Bench, students: list[Student]) -> list[Timing]:
    tests = write_asserts(bench.folder({}))
    files = {f"submitted/{s.id}/kata/kata.ipynb": _notebook(s.script, tests) for s in students}
    folder = bench.folder({"source/kata/kata.ipynb": _notebook("", tests), **files})
    steps = ["generate_assignment kata", "autograde kata", "generate_feedback kata", "export"]
    timings = [timed(*ACTIVATED, "nbgrader", *step.split(), cwd=folder) for step in steps]
    rows = csv.DictReader((folder / "grades.csv").read_text().splitlines())
    scores = {row["student_id"]: (float(row["score"]), float(row["max_score"])) for row in rows}
    confirm("nbgrader", students, {id: got == most for id, (got, most) in scores.items() if got})
    return timings[1:]


def _notebook(answer: str, tests: dict[str, list[str]]) -> str:
    cells = []
    for name, lines in {"answer": [answer], **tests}.items():
        test = name in tests
        role = {"grade": test, "locked": test, "solution": not test, "points": int(test)}
        metadata = {"nbgrader": {"schema_version": 3, "grade_id": name, **role}}
        cells.append(v4.new_code_cell("\n".join(lines), metadata=metadata))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})))


def otter(bench: Bench, students: list[Student]) -> list[Timing]:
    folder, files = bench.hand_in(students), {"otter_config.json": "{}"}
    for name, lines in write_asserts(folder).items():
        case = {"code": "\n".join(f">>> {line}" for line in lines)}
        test = {"name": name, "points": 1, "suites": [{"cases": [case]}]}
        files[f"tests/{name}.py"] = f"OK_FORMAT = True\ntest = {test!r}\n"
    shutil.make_archive(str(folder / "autograder"), "zip", bench.folder(files))
    timing = timed(*ACTIVATED, "python", "-c", OTTER, *(s.id for s in students), cwd=folder)
    scores = json.loads(timing.output)
    confirm("Otter", students, {id: got == most for id, (got, most) in scores.items() if got})
    return [timing]


def pytest(bench: Bench, students: list[Student]) -> list[Timing]:
    folder = bench.hand_in(students)
    shutil.copy(KATA.solution, folder / "solution.py")
    tests = shutil.copy(Path(__file__).with_name("properties.py"), folder)
    lean = "-q", "--tb=line", "--assert=plain", "--disable-plugin-autoload", "-pno:cacheprovider"
    runs = {
        s.id: timed(PYTHON, "-m", "pytest", *lean, tests, cwd=folder / "class" / s.id, codes=(0, 1))
        for s in students
    }
    marks = {id: run.code == 0 for id, run in runs.items() if " passed" in run.output}
    confirm("pytest", students, marks)
    return list(runs.values())
