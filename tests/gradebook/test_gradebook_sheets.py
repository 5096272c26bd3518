"""CSV files and workbooks are written back with only the grades changed."""

import io

import openpyxl
import pytest
from gradebook_samples import CLASS, filled_in
from openpyxl.styles import Protection

from grader.errors import UserError
from grader.files import Decoded
from grader.gradebook.sheets import TextSheet


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_everything_else_is_kept_byte_for_byte(check, end, bom, encoding):
    sheet = 'sep=;\nKata 2\n\n"Note"; ID ;Grade / 10;x\n"é;""\n";011;<8,75>; 1,50 \n;;;\n5";12;<10>'
    check(bom + sheet.replace("\n", end), encoding=encoding)


def test_text_that_would_not_be_written_back_as_it_was_is_refused(tmp_path):
    data = b"id,grade\n12,\n"
    sheet = TextSheet(tmp_path, data + b"\xfa\x6c", Decoded("other", "cp932", False), ",")
    with pytest.raises(UserError, match="Save it as CSV UTF-8"):
        sheet.encode()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_keeps_its_formulas_formats_and_other_sheets(tmp_path):
    source = tmp_path / "term.xlsx"
    rows = [["Spring"], ["ID", "HW (10 points)", "Total"], [11, None, "=B3*2"], ["12", None, None]]
    book = workbook(source, About=[["Read me"]], Marks=rows)
    book["Marks"]["B4"].number_format = "0%"
    book.save(source)
    filled = filled_in(CLASS, source, grade_column="HW (10 points)")
    saved = openpyxl.load_workbook(io.BytesIO(filled.data))
    assert (filled.name, saved["About"]["A1"].value) == ("term-graded.xlsx", "Read me")
    assert list(saved["Marks"].values)[2:] == [(11, 8.75, "=B3*2"), ("12", 1, None)]
    with pytest.raises(UserError, match="line 3: 'Total' holds a formula"):
        filled_in(CLASS, source, grade_column="Total")


def test_a_protected_cell_stays_and_a_sheet_is_never_guessed(tmp_path):
    source, rows = tmp_path / "term.xlsx", [["id", "grade"], ["011"], ["12"]]
    book = workbook(source, HW1=rows, HW2=rows)
    book["HW2"].protection.sheet = True
    book["HW2"]["B3"].protection = Protection(locked=False)
    book.save(source)
    with pytest.raises(UserError, match="several sheets: 'HW1', 'HW2'"):
        filled_in(CLASS, source)
    saved = openpyxl.load_workbook(
        io.BytesIO(filled_in(CLASS, source, grade_column="HW2!grade").data)
    )
    assert [[row[1] for row in sheet.values] for sheet in saved] == [
        ["grade", None, None],
        ["grade", None, 40],
    ]


@pytest.mark.parametrize(
    "data", [b"PK\3\4 cut short", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99)]
)
def test_a_damaged_or_old_workbook_is_refused(tmp_path, data):
    (tmp_path / "a.xlsx").write_bytes(data)
    with pytest.raises(UserError, match=r"Save it as CSV or \.xlsx"):
        filled_in(CLASS, tmp_path / "a.xlsx")
