"""Reading text, and replacing a file that someone has open."""

from pathlib import Path

import pytest

from grader.errors import UserError
from grader.files import decode, refuse_open, write


def test_short_utf_8_is_read_as_such():
    assert decode("# σ′(x)".encode()).text == "# σ′(x)"


@pytest.mark.parametrize("mark", ["~$grades.csv", ".~lock.grades.csv#"])
def test_a_file_that_a_spreadsheet_has_open_is_named(tmp_path, mark):
    write(tmp_path / "grades.csv", "old")
    refuse_open([tmp_path / "grades.csv", tmp_path / "absent.csv"])
    (tmp_path / mark).touch()
    with pytest.raises(UserError, match=r"grades\.csv is open"):
        refuse_open([tmp_path / "grades.csv"])


def test_a_file_that_windows_will_not_replace_stays_whole(tmp_path, monkeypatch):
    def deny(*_):
        raise PermissionError(13, "Access is denied")

    write(tmp_path / "grades.csv", "old")
    monkeypatch.setattr(Path, "replace", deny)
    with pytest.raises(UserError, match="such as Excel"):
        write(tmp_path / "grades.csv", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"grades.csv": "old"}
