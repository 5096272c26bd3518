"""One entry in `LAYOUTS` is all that another platform needs."""

import pytest

from grader.gradebook.lateness import has_times
from grader.intake import open_class
from grader.intake.layouts import LAYOUTS, Layout, recognise
from grader.intake.part import Part
from grader.intake.tree import on_disk
from grader.records import Results


def campus(entries):
    return [Part(entry, *entry.name.split("~")) for entry in entries if "~" in entry.name]


@pytest.mark.parametrize("is_so", [True, False])
def test_what_a_layout_declares_reaches_the_rest_of_the_grader(tmp_path, monkeypatch, is_so):
    layout = Layout(campus, has_times=is_so, uploads_add_up=is_so)
    monkeypatch.setitem(LAYOUTS, "Campus", layout)
    for name in ("s001~a.py", "s001~b.py", "s002~a.py"):
        (tmp_path / name).write_text("x = 1\n")

    download = open_class(tmp_path)
    assert download.layout == "Campus"
    assert [submission.id for submission in download.submissions] == ["s001", "s002"]
    _, parts = recognise(list(on_disk(tmp_path).children()))
    assert [part.adds for part in parts] == [is_so] * 3
    settings = {"seed": 0, "version": "1", "course": "c", "katas": [], "sandbox": "none"}
    results = Results(students=[], layout=download.layout, **settings)
    assert has_times(results) == is_so
