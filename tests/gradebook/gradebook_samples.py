"""Classes and gradebooks. In a sheet, <text> marks a cell that starts blank and gets `text`."""

import re
from pathlib import Path

from grader.gradebook.filling import fill
from grader.records import Gradebook, Results, StudentResult

SAMPLE = Path(__file__).parents[2] / "examples" / "roster.csv"
CLASS = [("011", "Élève Ü", 35), ("12", "Student 2", 40), ("13", "Student 3", None)]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Kata 2 (51),Kata 20 (52),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,5.00,(read only)
"Ü, Élève",011,12,e1,A,<8.75>,1.00,20.00
"2, Student",12,011,s2,A,<10>,,
"3, Student",13,77,s3,A,,,
"4, Student",14,78,s4,A,3.00,,
"""
BRIGHTSPACE = """OrgDefinedId,Last Name,First Name,K Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator
#12,Ü,Élève,<7>,#
#011,2,Student,,#
#13,2,Student,,#
"""  # noqa: E501
FILLED = re.compile(r"<([\d.,\"]+)>")


def results_of(students, layout="plain"):
    graded = [
        StudentResult(id, "needs_attention" if score is None else "graded", score, 40, name=name)
        for id, name, score in students
    ]
    about = {"seed": 1, "version": "", "course": "", "katas": [], "sandbox": "none"}
    return Results(**about, layout=layout, students=graded)


def filled_in(students, source, layout="plain", **options):
    return fill(results_of(students, layout), Gradebook(str(source), **options))


def check(folder, sheet, layout="plain", students=CLASS, encoding="utf-8", **options):
    """Asserts that the sheet is filled in as it is marked. Returns what the instructor is told."""
    source = folder / "in.csv"
    source.write_bytes(FILLED.sub("", sheet).encode(encoding))
    filled = filled_in(students, source, layout, **options)
    assert filled.data == FILLED.sub(r"\1", sheet).encode(encoding)
    return "\n".join(filled.lines)
