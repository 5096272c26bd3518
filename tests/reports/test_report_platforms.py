import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from report_samples import (
    DIAGNOSIS,
    awaiting,
    failed,
    hostile,
    passed,
    results,
    student,
    to_do,
    ungraded,
)

from grader.errors import UserError
from grader.records import Location, Suspect
from grader.reports.platforms import (
    classroom50,
    github_annotations,
    github_summary,
    gradescope,
    junit,
)

ENVIRON = {
    "CLASSROOM": "ml",
    "ASSIGNMENT": "kata",
    "SUBMISSION_TAG": "submit/1",
    "COMMIT_URL": "the commit",
    "RELEASE_URL": "the release",
}
EXERCISES = {"a": passed(), "b": failed(), "c": to_do(), "d": failed(status="timeout")}
MIXED = results(student("s001", EXERCISES), notes=["No credit is carried."])
FORMATS = {
    "summary": github_summary,
    "annotations": lambda record: github_annotations(record, ""),
    "junit": junit,
    "gradescope": gradescope,
    "classroom50": lambda record: classroom50(record, ENVIRON),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_diagnoses_notes_and_causes(name):
    report = FORMATS[name](MIXED)
    assert DIAGNOSIS in report and "No credit is carried." in report
    report = FORMATS[name](results(ungraded("s001")))
    assert "Not graded" in report and "work.zip is not a zip file." in report
    assert b"\x1b" not in FORMATS[name](results(hostile())).encode()


def test_hostile_text_stays_in_the_summarys_code_block():
    tokens = MarkdownIt().parse(github_summary(results(hostile())))
    assert [token.type for token in tokens[3:]] == ["code_block"]
    assert tokens[1].content == "0 of 16 points"


def test_the_summary_fits_githubs_limit():
    summary = github_summary(results(ungraded("s001", "𝛔" * 400_000)))
    assert len(summary.encode()) < 2**20


def test_annotations_point_at_the_students_lines():
    in_notebook = failed(location=Location("a,b.ipynb", 2, cell=3))
    exercises = {"a": failed(), "b": in_notebook, "c": to_do(), "d": failed(waiting_on=["c"])}
    lines = github_annotations(results(student("s001", exercises)), "work").splitlines()
    assert [line.split("::")[1].split(",")[1:] for line in lines] == [
        ["file=work/classifier.py", "line=41"],
        ["file=work/a%2Cb.ipynb"],
    ]
    assert unquote(lines[0].split("::")[2]).endswith(f"\n  {DIAGNOSIS}")
    assert ",file=classifier.py," in github_annotations(MIXED, "")


def test_at_most_ten_errors_are_annotated():
    many = results(student("s001", {f"f{n}": failed() for n in range(12)}))
    assert github_annotations(many, "").count("::error") == 10


def test_hostile_text_is_no_workflow_command():
    text = github_annotations(results(hostile()), "")
    command = r"::error title=[^:,]+,file=[^:,]+,line=\d+::.*\n"
    assert re.fullmatch(f"({command}){{2}}::notice::.*\n", text)
    assert "##[" not in text and "\r" not in text and "%250A" in text


def test_junit():
    suite = ElementTree.fromstring(junit(MIXED)).find("testsuite")
    counts = [suite.get(key) for key in ("tests", "failures", "errors", "skipped")]
    assert counts == ["4", "1", "1", "1"]
    assert "expected  [-0.0702" in suite.findtext("testcase[@name='b']/failure")
    assert "<script>" in ElementTree.fromstring(junit(results(hostile()))).findtext(".//failure")


def test_gradescope():
    report = json.loads(gradescope(MIXED))
    assert (report["score"], report["output_format"]) == (4, "text")
    rows = [(t["name"], t["score"], t["max_score"], t["status"]) for t in report["tests"]]
    assert rows[:3] == [("a", 4, 4, "passed"), ("b", 0, 8, "failed"), ("c", 0, 4, "failed")]
    assert {test["output_format"] for test in report["tests"]} == {"text"}


def test_classroom50():
    report = json.loads(classroom50(MIXED, ENVIRON))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", report.pop("datetime"))
    rows = [(t["test-name"], t["passed"], t["score"], t["max-score"]) for t in report.pop("tests")]
    assert rows[:2] == [("a", True, 4, 4), ("b", False, 0, 8)]
    assert report == {
        "schema": "classroom50/result/v1",
        "classroom": "ml",
        "assignment": "kata",
        "submission": "submit/1",
        "commit": "the commit",
        "release": "the release",
        "review": "the commit",
        "score": 4,
        "max-score": 24,
    }


def test_ungraded_work_is_neither_a_pass_nor_marked_out_of_anything_in_classroom50():
    report = json.loads(classroom50(results(ungraded("s001")), ENVIRON))
    assert (report["max-score"], [test["passed"] for test in report["tests"]]) == (0, [False])


def test_classroom50_names_what_its_runner_did_not_set():
    with pytest.raises(UserError, match="Not set: SUBMISSION_TAG"):
        classroom50(MIXED, ENVIRON | {"SUBMISSION_TAG": ""})


def test_classroom50_gets_whole_numbers_in_the_same_proportion():
    halves = {"a": passed(score=2.5, max_score=2.5), "b": failed(score=0.25, max_score=1)}
    report = json.loads(classroom50(results(student("s001", halves)), ENVIRON))
    points = [each[key] for each in (report, *report["tests"]) for key in ("score", "max-score")]
    assert json.dumps(points) == "[275, 350, 250, 250, 25, 100]"


def test_an_unmarked_answer_is_neither_a_failure_nor_hides_the_rest():
    record = results(awaiting("s001"))
    assert "4 of 9 points so far, with 5 still to be marked" in github_summary(record)
    assert "::error" not in github_annotations(record, "")
    suite = ElementTree.fromstring(junit(record)).find("testsuite")
    assert [suite.get(key) for key in ("tests", "errors", "skipped")] == ["2", "0", "1"]
    report = json.loads(gradescope(record))
    assert (report["score"], [t.get("status") for t in report["tests"]]) == (4, ["passed", None])
    report = json.loads(classroom50(record, ENVIRON))
    assert (report["score"], report["max-score"]) == (4, 4)


def test_an_annotation_underlines_the_suspect():
    suspect = Suspect("classifier.py", 40, column=4, end_line=40, end_column=10)
    record = results(student("s001", {"a": failed(suspects=[suspect])}))
    assert ",line=40,endLine=40,col=5,endColumn=10::" in github_annotations(record, "")
