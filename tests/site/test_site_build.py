"""What `grader site` writes, and what it refuses."""

import io
import json
import shutil
import zipfile

import pytest
from msgspec.structs import replace
from support import ROOT, write_files

from grader.course.model import load_course
from grader.errors import UserError
from grader.files import files_in
from grader.site import build, vendor
from grader.site.vendor import Vendored

RUNS = (ROOT / "examples/sequences/solutions/01_runs/runs.py").read_text("utf-8")


@pytest.fixture(autouse=True)
def no_fetching(monkeypatch):
    """The browser's tests fetch the real parts. Here SciPy is lacking, as it is there."""
    monkeypatch.setattr(build, "vendored", lambda wanted, *_: Vendored({}, [*wanted & {"scipy"}]))


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(ROOT / "examples/sequences", tmp_path / "course")


def built(course, folder, say=print):
    loaded = load_course(course)
    build.write_site(loaded, loaded.katas, folder, say)
    return files_in(folder)


def test_a_second_build_replaces_the_first_and_nothing_else(course, tmp_path):
    picture = course / "exercises/01_runs/old.png"
    picture.write_bytes(b"old")
    assert "01_runs/old.png" in built(course, tmp_path / "site")
    write_files(tmp_path, {"site/CNAME": "mine", "outside": "mine"})
    listing = tmp_path / "site" / build.CONTENTS
    listing.write_text(json.dumps([*json.loads(listing.read_text()), "../outside"]))
    picture.unlink()
    again = built(course, tmp_path / "site")
    assert "01_runs/old.png" not in again and again["CNAME"] == b"mine"
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize("target", ["work", "work/index.html"])
def test_other_files_are_never_overwritten(course, tmp_path, target):
    write_files(tmp_path / "work", {"index.html": "mine"})
    with pytest.raises(UserError, match="work"):
        built(course, tmp_path / target)
    assert files_in(tmp_path / "work") == {"index.html": b"mine"}


def test_a_lessons_links_lead_to_the_sites_own_pages_and_files(course, tmp_path):
    lesson = (
        "[a](../01_runs/README.md#top) [b](my%20table.csv) [c](../../solutions/01_runs/runs.py)"
    )
    write_files(course / "exercises/01_runs", {"README.md": lesson, "my table.csv": "1,2"})
    site = built(course, tmp_path / "site")
    page = site["01_runs/index.html"].decode()
    assert '<a href="../01_runs/index.html#top">a</a> <a href="my%20table.csv">b</a> c (' in page
    assert site["01_runs/my table.csv"] == b"1,2"


def test_work_done_in_the_course_is_not_published(course, tmp_path):
    write_files(course / "exercises/01_runs", {"runs.py": RUNS, "runs.ipynb": RUNS})
    site = built(course, tmp_path / "site")
    with zipfile.ZipFile(io.BytesIO(site["course.zip"])) as archive:
        assert b"???" in archive.read("exercises/01_runs/runs.py")
        inner = [archive.read(name) for name in archive.namelist()]
    assert "groupby(text)" in RUNS
    assert b"groupby(text)" not in b"".join([*site.values(), *inner])


def test_a_library_that_answers_may_use_is_named_if_it_is_lacking(course, tmp_path):
    write_files(
        course, {"exercises/course.toml": "title = 'x'\nallowed_imports = ['scipy.linalg']"}
    )
    uses = RUNS.replace("    return max(", "    import scipy.linalg\n    return max(")
    write_files(course, {"solutions/01_runs/runs.py": uses})
    said = []
    site = built(course, tmp_path / "site", said.append)
    assert "scipy has no build" in said[0] and b"The browser lacks scipy" in site["index.html"]
    assert "The solution to runs does" in said[0]


def test_a_site_whose_checks_need_a_lacking_library_is_refused(course, tmp_path):
    with (course / "exercises/01_runs/test_runs.py").open("a") as checks:
        checks.write("from scipy import stats\n")
    with pytest.raises(UserError, match=r"test_runs\.py imports scipy, which has no build"):
        built(course, tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_a_notebook_kata_is_left_out_with_a_note(course):
    loaded, said = load_course(course), []
    [script] = loaded.katas
    notebook = replace(script, folder=script.folder.with_name("02_lab"), notebook="lab.ipynb")
    assert build.katas_for_site(loaded, [script, notebook], said.append) == [script]
    assert "lab is left out" in said[0] and "Colab" in said[0]
    with pytest.raises(UserError, match="cannot edit a notebook"):
        build.katas_for_site(loaded, [notebook], print)


def test_without_npm_the_cause_is_named_and_nothing_is_cached(monkeypatch, tmp_path):
    monkeypatch.setattr(vendor, "CACHE", tmp_path / "cache")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"needs `npm`, which comes with Node\.js"):
        vendor.vendored(set(), {}, print)
    assert not list((tmp_path / "cache").iterdir())
