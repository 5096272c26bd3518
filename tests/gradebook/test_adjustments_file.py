"""Reading a file of adjustments."""

from datetime import datetime
from pathlib import Path

import pytest

from grader.errors import UserError
from grader.gradebook.adjustments import read_adjustments
from grader.records import Adjustment

SAMPLE = Path(__file__).parents[2] / "examples" / "adjustments.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t"])
def test_adjustments_however_they_are_saved(tmp_path, encoding, separator):
    text = "Kata 2;;\r\n\r\n Reason ;ID;Points;Due date;Excuse late\r\n;;;;\r\n"
    text += 'Café;007;+1,5\r\n"a;\nb";s2;;25 Sep 2026;TRUE\r\n'
    (tmp_path / "a.csv").write_bytes(text.replace(";", separator).encode(encoding))
    assert read_adjustments(tmp_path / "a.csv") == [
        Adjustment("007", "Café", 1.5),
        Adjustment("s2", f"a{separator}\nb", 0, datetime(2026, 9, 25, 23, 59, 59), True),
    ]


def test_the_sample():
    points = [(each.id, each.points) for each in read_adjustments(SAMPLE)]
    assert points == [("s009", 2), ("s007", 0), ("s012", 0), ("s012", -1.5), ("s011", 0)]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("s1,2,,,", "'s1' needs a reason"),
        (",2,,,Why", "id is missing"),
        ("s1,nan,,,Why", "'nan' is not a number"),
        ('s1,"1,000",,,Why', "'1,000' could be thousands"),
        ("s1,,01/02/2027,,Why", "'01/02/2027' could be 2027-01-02 or 2027-02-01"),
        ("s1,,,maybe,Why", "'maybe'"),
        ("s1,,,,Why", "nothing under"),
        ("s1,2,,,Ill, then away", "needs quotes"),
        ('s1,2,,,"Ill\ns2,1,,,Why', "never closed"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, problem):
    (tmp_path / "a.csv").write_text(f"id,points,due,excuse_late,reason\n\n{row}\n")
    with pytest.raises(UserError, match=f"line 3: .*{problem}"):
        read_adjustments(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"id,points\ns1,2\n", "It has: id, points"),
        (b"id,reason,points,Points\n", "one column each"),
        (b"PK\3\4\0\0\1", "Save it as CSV"),
        (b"", "empty"),
    ],
)
def test_a_bad_file_is_named(tmp_path, data, problem):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(UserError, match=problem):
        read_adjustments(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("id,score,exercize,reason\ns1,2,loss,Why", "Call it exercise"),
        ("id,score,Exercise name,reason\ns1,2,loss,Why", "Call it exercise"),
        ("id,score,reason\ns1,-2,Why", "below 0"),
        ("id,score,reason\ns1,2,Why\ns1,3,Or", "line 3: an earlier row sets"),
        ("id,exercise,due,reason\ns1,loss,2027-01-02,Why", "the whole submission's"),
    ],
)
def test_a_row_that_could_mean_two_things_is_refused(tmp_path, text, problem):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UserError, match=problem):
        read_adjustments(tmp_path / "a.csv")
