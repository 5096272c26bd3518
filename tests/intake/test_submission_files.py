"""What is read of one submission, and what is refused."""

import os
import random
import stat
import struct
import zipfile
from datetime import datetime

import pytest
from packing import LAYOUTS, pack, tar_bytes, write_tree, zip_bytes

from grader.course.limits import Limits
from grader.errors import NeedsAttention
from grader.intake import one_submission, open_class, read_files

MB = 2**20


def read(path, **limits):
    return read_files(one_submission(path), Limits(**limits))


@pytest.fixture(params=[False, True], ids=["folder", "zip"])
def handed_in(request, tmp_path):
    return lambda files: write_tree(files, tmp_path / "s001", zipped=request.param)


def test_clutter_is_skipped_before_it_counts(handed_in):
    folders = ".git .venv .ipynb_checkpoints __MACOSX __pycache__ a.egg-info node_modules"
    clutter = [f"{folder}/x.py" for folder in [*folders.split(), "lib/site-packages"]]
    clutter += ["._k.py", "mine/pyvenv.cfg", "mine/x.py", "c/conda-meta/history", "c/x.py"]
    files = {f"deep/{name}": "#" * MB for name in clutter} | {"deep/k.py": "k"}
    result = read(handed_in(files), files=1, unpacked_mb=1)
    assert (result.files, result.notes) == ({"deep/k.py": b"k"}, [])


@pytest.mark.parametrize("top", ["", "project/"])
def test_work_beside_an_environment_is_kept(handed_in, top):
    files = {"pyvenv.cfg": "", "bin/x.py": "", "exercises/k.py": ""}
    result = read(handed_in({top + name: text for name, text in files.items()}))
    assert [name for name in result.files if name.endswith(".py")] == [f"{top}exercises/k.py"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_project_that_is_its_own_environment_is_graded_in_every_layout(tmp_path, layout):
    project = {"pyvenv.cfg": "", "bin/x.py": "", "exercises/k.py": "k"}
    path = pack(layout, {"1001": project, "1002": {"k.py": ""}}, tmp_path / "hw", zipped=False)
    files = read_files(open_class(path).submissions[0], Limits()).files
    assert [data for name, data in files.items() if name.endswith(".py")] == [b"k"]


def test_code_suffixes_and_data(handed_in):
    files = {"a.PY": "", "b.py.txt": "", "c.ipynb.json": " " * 2 * MB, "d.npz": "d" * MB}
    result = read(handed_in(files | {"e.npz": "e" * (MB + 1)}))
    assert list(result.files) == ["a.PY", "b.py", "c.ipynb", "d.npz", "e.npz"]
    assert result.notes == []


def test_large_data_gets_the_room_that_is_left_and_never_costs_the_grade(handed_in):
    files = {"a.csv": "a" * 3 * MB, "b.csv": "b" * 9 * MB, "k.py": "#" * 2 * MB}
    assert list(read(handed_in(files), unpacked_mb=6).files) == ["k.py", "a.csv"]
    result = read(handed_in(files), unpacked_mb=4)
    assert list(result.files) == ["k.py"]
    assert result.notes == [
        "Skipped b.csv, a.csv: it is not code, and does not fit in the 4 MB limit."
    ]


@pytest.mark.parametrize(
    ("name", "content", "may_hold_work"),
    [
        ("work.7z", "7z", True),
        ("old/Work.RAR", "Rar!", True),
        ("work.tar.xz", "", True),
        ("cut.tar.gz", b"\x1f\x8b\x08", True),
        ("work.html", '<body class="jp-Notebook">', True),
        ("work.ipynb - Colab.pdf", "%PDF", True),
        ("work.pdf", "%PDF /Title (Untitled - Jupyter Notebook)", True),
        ("k.pdf", "%PDF", True),
        ("report.pdf", "%PDF", False),
        ("report.html", "<p>The loss fell.</p>", False),
        ("data.csv.gz", "", False),
        ("both.html", '<body class="jp-Notebook">', False),
    ],
)
def test_what_may_hold_work_that_cannot_be_read_is_named(tmp_path, name, content, may_hold_work):
    result = read(write_tree({"k.py": "", "both.ipynb": "", name: content}, tmp_path))
    assert [why.startswith(name) for why in result.unreadable] == [True] * may_hold_work


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tgz", "w:gz"), ("a.tar.gz", "w")])
def test_a_tar_is_read_as_a_zip_is(handed_in, name, mode):
    files = {"./w/k.py": b"k", "w/._k.py": b"", "../up.py": b"", "link.py": None}
    result = read(handed_in({name: tar_bytes(files, mode)}))
    assert result.files == {f"{name}/w/k.py": b"k"}
    assert result.times == {f"{name}/w/k.py": 1_800_000_000}
    assert all(skipped in " ".join(result.notes) for skipped in ("up.py", "link.py"))


def test_a_tar_is_unpacked_no_further_than_the_limit(handed_in):
    result = read(handed_in({"k.py": "", "a.tgz": tar_bytes({"b": bytes(3 * MB)})}), unpacked_mb=2)
    assert result.unreadable == ["a.tgz cannot be read: it unpacks to more than the limit."]


def test_files_have_their_times_where_the_download_does(tmp_path):
    dated = zipfile.ZipInfo("new.py", (2027, 3, 1, 12, 0, 0))
    write_tree({"k.py": "", "a.zip": zip_bytes({dated: "", zipfile.ZipInfo("x.py"): ""})}, tmp_path)
    os.utime(tmp_path / "k.py", (5, 5))
    noon = datetime(2027, 3, 1, 12).timestamp()
    assert read(tmp_path).times == {"k.py": 5, "a.zip/new.py": noon}


def test_a_rename_overwrites_nothing(handed_in):
    files = read(handed_in({"k.py": "a", "k.py.txt": "b"})).files
    assert sorted(files.values()) == [b"a", b"b"]
    assert {name.split("/")[-1] for name in files} == {"k.py"}


def test_archives_nest_three_deep(tmp_path):
    inner = {"b.ZIP": zip_bytes({"c.zip": zip_bytes({"k.py": "k"})})}
    path = write_tree({"s1.zip": zip_bytes(inner), "s2.py": ""}, tmp_path / "hw", zipped=True)
    student = open_class(path).submissions[0]
    assert read_files(student, Limits()).files == {"b.ZIP/c.zip/k.py": b"k"}
    with pytest.raises(NeedsAttention, match="over 2 deep"):
        read_files(student, Limits(archive_depth=2))


def test_bytes_count_across_nesting(handed_in):
    half = zip_bytes({"k.py": "#" * (MB // 2 + 1)})
    with pytest.raises(NeedsAttention, match="over 1 MB unpacked"):
        read(handed_in({"a.zip": half, "b.zip": half}), unpacked_mb=1)


def test_the_file_limit(handed_in):
    path = handed_in({f"{number}/k.py": "" for number in range(5)})
    assert len(read(path, files=5).files) == 5
    with pytest.raises(NeedsAttention, match="over 4 files"):
        read(path, files=4)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"report.pdf": "%PDF"}, r"holds report\.pdf"),
        ({"work.rar": "r" * 2 * MB}, r"work\.rar"),
        ({"work.zip": "PK"}, r"work\.zip: it cannot be read"),
        ({}, "empty"),
    ],
)
def test_no_code_says_what_was_there(handed_in, files, cause):
    with pytest.raises(NeedsAttention, match=cause):
        read(handed_in(files))


def test_a_broken_archive_beside_code_is_a_note(handed_in):
    result = read(handed_in({"k.py": "", "old.zip": "PK"}))
    assert list(result.files) == ["k.py"]
    assert "old.zip" in result.notes[0]


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [(8, 1, "password"), (10, zipfile.ZIP_BZIP2, "Deflate"), (16, 1, "CRC"), (24, 5, "CRC")],
    ids=["encrypted", "other method", "corrupt", "size lies"],
)
def test_unreadable_code(tmp_path, offset, value, cause):
    data = bytearray(zip_bytes({"k.py": "#" * 9999}))
    struct.pack_into("<H", data, data.index(b"PK\1\2") + offset, value)
    with pytest.raises(NeedsAttention, match=rf"k\.py cannot be read.*{cause}"):
        read(write_tree({"s.zip": bytes(data)}, tmp_path) / "s.zip")


def test_any_damage_to_a_zip_is_reported_or_harmless(tmp_path):
    whole, outcomes = zip_bytes({"d/k.py": "x = 1\n" * 9}), set()
    for position in range(len(whole)):
        for value in (0, 0x80, 0xFF):
            data = whole[:position] + bytes([value]) + whole[position + 1 :]
            try:
                outcomes.update(read(write_tree({"s.zip": data}, tmp_path)).files.values())
            except NeedsAttention:
                outcomes.add(None)
    assert outcomes == {b"x = 1\n" * 9, None}


def test_entries_that_climb_or_link_are_skipped(tmp_path):
    link = zipfile.ZipInfo("link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    names = ["../a.py", "x/../../b.py", "/c.py", "C:\\d.py", "..\\e.py", link, "./v..2/k.py"]
    result = read(write_tree(dict.fromkeys(names, "k.py"), tmp_path / "s", zipped=True))
    assert list(result.files) == ["v..2/k.py"]
    assert all(f"{name}.py" in " ".join(result.notes) for name in [*"abcde", "link"])


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_never_opened(tmp_path):
    write_tree({"s1/k.py": "k", "s2/k.py": "other"}, tmp_path)
    (tmp_path / "s1/copy.py").symlink_to(tmp_path / "s2/k.py")
    (tmp_path / "s1/folder").symlink_to(tmp_path / "s2")
    (tmp_path / "s3").symlink_to(tmp_path / "s2")
    os.mkfifo(tmp_path / "s1/pipe.py")
    first, _, linked = open_class(tmp_path).submissions
    result = read_files(first, Limits())
    assert result.files == {"k.py": b"k"}
    assert "copy.py, folder, pipe.py" in result.notes[0]
    with pytest.raises(NeedsAttention, match="link"):
        read_files(linked, Limits())


@pytest.mark.parametrize("name", ["é".encode("cp437"), "é".encode(), "e\u0301".encode()])
def test_names_from_windows_and_macos(tmp_path, name):
    data = zip_bytes({f"work\\{'N' * len(name)}.py": "k"})
    data = data.replace(b"N" * len(name) + b".py", name + b".py")
    [found] = read(write_tree({"s.zip": data}, tmp_path) / "s.zip").files
    assert found == "work/é.py"


def test_a_zipped_environment_in_a_zipped_class_does_not_count_but_padding_does(tmp_path):
    heavy = zip_bytes({".venv/numpy.so": random.Random(0).randbytes(9 * MB), "k.py": "k"})
    padded = bytes(9 * MB) + zip_bytes({"k.py": "k"})
    path = write_tree({"s001.zip": heavy, "s002.zip": padded}, tmp_path / "class", zipped=True)
    first, second = open_class(path).submissions
    assert read_files(first, Limits(unpacked_mb=1)).files == {"k.py": b"k"}
    with pytest.raises(NeedsAttention, match="over 1 MB unpacked"):
        read_files(second, Limits(unpacked_mb=1))
