"""Work that is easy to misjudge without anyone noticing."""

from zipfile import ZipFile

import pytest
from support import (
    ROOT,
    SOLUTION,
    STUB,
    copy_course,
    grade,
    grader,
    lost,
    solution_with,
    write_files,
)

from grader.intake import open_class

SCALED = "\ndef sigmoid(x): return np.tanh(x / C[0]['k'])"
RIGHT = {
    "alias.py": solution_with(f"C = [{{'k': 1}}]\nfirst = C[0]\nfirst['k'] = 2{SCALED}"),
    "loop alias.py": solution_with(f"C = [{{'k': 1}}]\nfor c in C:\n    c['k'] = 2{SCALED}"),
    "namesakes/classifier.py": solution_with("from a.utils import f\ndef sigmoid(x): return f(x)"),
    "namesakes/a/utils.py": "import numpy\ndef f(x): return numpy.tanh(x / 2)",
    "namesakes/b/utils.py": "def g(): pass",
    "shadow/classifier.py": solution_with("from statistics import f\ndef sigmoid(x): return f(x)"),
    "shadow/statistics.py": "import numpy\ndef f(x): return numpy.tanh(x / 2)",
    "guard.py": SOLUTION.replace("import numpy", "if __name__ == '__main__':\n    import numpy"),
    "odd name/classifier.py": STUB,
    "odd name/numpy classifier.py": SOLUTION,
}
MEDDLING = {
    "patch": "np.mean = 1",
    "patch by alias": "library = np; library.sign = abs",
    "patch by setattr": "library = np; setattr(library, 'sign', abs)",
    "patch by dict": "np.__dict__['sign'] = abs",
    "patch to builtins": "builtins.dict = list",
    "trace": "sys.setprofile(lambda frame, *_: 1 / (frame.f_code.co_name != 'accuracy'))",
}
OTHERS = {
    **{
        f"{name}.py": solution_with(
            f"import builtins, sys\ndef sigmoid(x):\n    {line}\n    return x"
        )
        for name, line in MEDDLING.items()
    },
    "text/classifier.py": STUB,
    "text/classifier.txt": SOLUTION,
    "cut/classifier.py": STUB,
    "cut/work.zip": b"PK\x03\x04 cut short",
}


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("awkward"), RIGHT | OTHERS)


@pytest.mark.parametrize("name", sorted({f.split("/")[0].removesuffix(".py") for f in RIGHT}))
def test_right_work_gets_full_marks(students, name):
    assert lost(students[name]) == {}


@pytest.mark.parametrize("name", MEDDLING)
def test_a_change_to_a_library_costs_only_the_function_that_made_it(students, name):
    assert lost(students[name]).keys() == {"sigmoid"}


def test_work_that_may_lie_beside_a_stub_is_never_a_silent_zero(students):
    assert "sigmoid is defined in classifier.txt" in students["text"]["notes"][0]
    assert (students["cut"]["score"], "work.zip" in students["cut"]["notes"][0]) == (None, True)


def test_numbered_files_are_not_merged_into_one_canvas_student(tmp_path):
    write_files(tmp_path, {f"hw_2_{id}_classifier.py": STUB for id in (1001, 1002)})
    download = open_class(tmp_path)
    assert (download.layout, len(download.submissions)) == ("plain", 2)


def test_attempts_that_cannot_be_put_in_order_need_attention(tmp_path):
    days = {"Sep 20": STUB, "Okt 2": SOLUTION}
    files = {f"7-9 - Student 7 - {day}, 2026 1035 PM/classifier.py": s for day, s in days.items()}
    student = grade(tmp_path, files, "--kata", "classifier")["7"]
    assert (student["score"], "Okt 2" in student["notes"][0]) == (None, True)


def test_a_late_batch_joins_the_class_on_its_katas(tmp_path):
    grade(tmp_path, {"s001.py": SOLUTION})
    (tmp_path / "class/s001.py").unlink()
    late = {"s002/classifier.py": SOLUTION}
    late["s002/data.py"] = (ROOT / "solutions/01_data/data.py").read_bytes()
    students = grade(tmp_path, late, "--limit", "seconds=9")
    assert [(s["score"], s["max_score"]) for s in students.values()] == [(40, 40), (40, 40)]


@pytest.mark.parametrize("graded", [".", "exercises", "exercises/02_classifier/classifier.py"])
def test_a_students_own_checks_are_never_run(tmp_path, graded):
    copy_course(tmp_path, "02_classifier")
    with (tmp_path / "exercises/02_classifier/test_classifier.py").open("a") as checks:
        checks.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "exercises/02_classifier/classifier.py").write_text(SOLUTION, "utf-8")
    assert grader("check", graded, cwd=tmp_path).returncode == 0
    assert not (tmp_path / "ran").exists()


def test_moodle_teams_from_the_download_to_the_worksheet_and_feedback(tmp_path):
    """Team A's number is that of a member of Team B, which handed in a day late."""
    rows = [(11, "B", 2), (13, "A", 1), (14, "A", 1)]
    worksheet = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission)\n"
    worksheet += "".join(
        f'Participant {id},S {id},Team_{team},,20.00,"{day} March 2027, 10:05 PM"\n'
        for id, team, day in rows
    )
    write_files(tmp_path, {"sheet.csv": worksheet})
    files = {f"Team {t}_assignsubmission_file/classifier.py": SOLUTION for t in ("A_11", "B_12")}
    late = ["--due", "2027-03-01", "--late-penalty", "10"]
    grade(tmp_path, files, "--gradebook", tmp_path / "sheet.csv", *late)
    filled = (tmp_path / "out/sheet-graded.csv").read_text().splitlines()[1:]
    assert [row.split(",")[3] for row in filled] == ["18", "20", "20"]
    with ZipFile(tmp_path / "out/feedback-upload.zip") as upload:
        pages = {name.split("_")[1]: upload.read(name) for name in upload.namelist()}
    assert {id: b"Team B" in page for id, page in pages.items()} == {"12": True}
