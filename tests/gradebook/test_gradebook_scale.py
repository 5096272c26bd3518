"""What a column is out of, and how a fraction is written."""

import pytest
from gradebook_samples import CLASS


@pytest.mark.parametrize(
    "sheet",
    [
        "Username,Softmax 2 [Total Pts: 20 Score] |77\n12,<20>\n",
        "Username,Lab 2 out of 7 [Total Pts: 20 Score] |77\n12,<20>\n",
        "Username,Max 2 Points Grade <Numeric MaxPoints:8>,End-of-Line Indicator\n#12,<8>,#\n",
        "id,Softmax 2,max points\n12,<100>,100\n",
        "id,Softmax 2 (max. 10)\n12,<10>\n",
    ],
)
def test_a_number_in_the_assignments_name_is_not_its_maximum(check, sheet):
    check(sheet, grade_column=sheet.splitlines()[0].split(",")[1])


def test_named_columns_and_maximum(check):
    sheet = "Nr,Matrikel,Note\n12,011,<17.5>\n011,11,\n"
    check(sheet, id_column="matrikel", grade_column="Note", max_points=20)


@pytest.mark.parametrize(
    ("title", "grade"),
    [
        ("Score (10 points)", 10),
        ("Score [10 pts]", 10),
        ("Grade /20", 20),
        ("Grade (0-100)", 100),
        ("Grade (%)", 100),
        ("Marks (max marks: 15)", 15),
        ("Score (40)", 40),
        ("HW 2", 40),
    ],
)
def test_the_scale_in_a_title(check, title, grade):
    check(f"id,{title}\n12,<{grade}>\n", grade_column=title)


@pytest.mark.parametrize(
    "sheet",
    [
        "id,a,b\nMax points,5,10\n12,3,<10>\n",
        "id,a,b\n12,3,<10>\nOut of,5,10\n",
        "SID,a,a - Max Points,b,b - Max Points\n12,3,5,<10>,10\n",
        "id,a,max,b,max\n12,3,5,<10>,10\n",
    ],
)
def test_the_scale_in_a_row_or_a_column(check, sheet):
    check(sheet, grade_column="b")


@pytest.mark.parametrize(
    "sheet",
    [
        'id,other,grade / 10\n011,"7,5",<"8,75">\n',
        "id;other;grade / 10\n011;7.5;<8.75>\n",
        "id;section;grade / 10\n011;1.2;<8,75>\n",
        "id\tother\tgrade / 10\n011\t1.5\t<8,75>\n13\t\t2,5\n",
    ],
)
def test_the_files_own_decimal_mark(check, sheet):
    check(sheet, students=CLASS[:1])
