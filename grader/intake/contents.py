"""Reading one submission into memory, within the limits."""

from collections import defaultdict
from dataclasses import dataclass, field
from posixpath import join
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from grader.course.limits import MB, Limits
from grader.errors import NeedsAttention
from grader.intake.names import briefly, code_name, is_tar, is_zip
from grader.intake.submission import Submission
from grader.intake.tars import TarRepacker
from grader.intake.tree import UNREADABLE, Entry, cause, find, unzip
from grader.intake.unopened import why_unopened


@dataclass
class Files:
    files: dict[str, bytes]
    notes: list[str]
    unreadable: list[str]
    """Why each folder, archive or export that may hold more work could not be read."""
    times: dict[str, float] = field(default_factory=dict)
    """When each file was last changed, in POSIX seconds, where the download says."""


class _File(NamedTuple):
    path: str
    data: bytes
    time: float | None


def read_files(submission: Submission, limits: Limits) -> Files:
    if submission.doubt:
        raise NeedsAttention(submission.doubt)
    try:
        sources = [(path, find(place)) for path, place in submission.sources]
    except UNREADABLE as error:
        raise NeedsAttention(f"The submission cannot be read: {cause(error)}.") from error
    reader, uploaded = _Reader(limits), dict(submission.uploaded)
    for path, entry in sources:
        reader.upload_time = uploaded[path].timestamp() if path in uploaded else None
        reader.visit(path, entry, depth=0, is_root=len(sources) == 1)
    reader.keep_large_files()

    notes = [f"Skipped {briefly(paths, 5)}: {why}." for why, paths in reader.skipped.items()]
    code = [path for path in reader.files if code_name(path)]
    others = reader.files | dict.fromkeys(reader.skipped[reader.too_large], b"")
    unopened = [why for path, data in others.items() if (why := why_unopened(path, data, code))]
    if not code:
        holds = [f"It holds {briefly(reader.files, 5)}."] if reader.files else []
        found = " ".join(holds + unopened[:3] + notes)
        found = found or "It is empty, or holds only caches and environments."
        raise NeedsAttention(f"The submission has no .py or .ipynb file to grade. {found}")
    return Files(reader.files, notes, reader.unreadable + unopened, reader.times)


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.bytes_left, self.files_left = limits.unpacked_mb * MB, limits.files
        self.files: dict[str, bytes] = {}
        self.times: dict[str, float] = {}
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.unreadable: list[str] = []
        self.upload_time: float | None = None
        """When the source being read was uploaded, which says more than its files' own times."""
        self.large: list[_File] = []
        """Data files over 1 MB. They get the room that is left, so they never cost a grade."""
        self.too_large = f"it is not code, and does not fit in the {limits.unpacked_mb} MB limit"
        self.tars = TarRepacker(self.bytes_left)

    def visit(self, path: str, entry: Entry, depth: int, is_root: bool) -> None:
        """`depth` counts the archives around `entry`. It `is_root` if all the work is in it."""
        try:
            if entry.is_folder:
                inside = entry.wanted(is_root=is_root)
                for each in inside:
                    self.visit(join(path, each.name), each, depth, is_root and len(inside) == 1)
            else:
                self.visit_file(path, entry, depth, is_root)
        except UNREADABLE as error:
            problem = f"{path or entry.name} cannot be read: {cause(error)}."
            if code_name(path):
                raise NeedsAttention(problem) from error
            self.skipped[f"it cannot be read: {cause(error)}"].append(path or entry.name)
            if entry.is_folder or is_zip(entry.name) or is_tar(entry.name):
                self.unreadable.append(problem)

    def visit_file(self, path: str, entry: Entry, depth: int, is_root: bool) -> None:
        self.files_left -= bool(path)  # a zip that only wraps the work is not one of its files
        if self.files_left < 0:
            raise NeedsAttention(f"The submission has over {self.limits.files} files, the limit.")
        name = code_name(path) or path or entry.name
        if entry.refusal:
            self.skipped[entry.refusal].append(path or entry.name)
        elif is_zip(entry.name) or is_tar(entry.name):
            if depth == self.limits.archive_depth:
                raise NeedsAttention(f"{path}: archives are nested over {depth} deep, the limit.")
            self.visit_archive(path, entry, depth, is_root)
        elif code_name(path) or entry.size <= MB:
            file = self.read(name, entry)
            self.spend(len(file.data))
            self.keep(file)
        elif entry.size + sum(len(file.data) for file in self.large) <= self.bytes_left:
            self.large.append(self.read(name, entry))
        else:
            self.skipped[self.too_large].append(name)

    def visit_archive(self, path: str, entry: Entry, depth: int, is_root: bool) -> None:
        if is_zip(entry.name) and entry.member is None:
            return self.visit(path, unzip(entry.place[0]), depth + 1, is_root)
        with SpooledTemporaryFile(8 * MB) as copy:
            if is_tar(entry.name):
                self.tars.repack(entry, copy)
            else:
                self.copy_zip(entry, copy, depth)
            return self.visit(path, unzip(entry.place[0], copy), depth + 1, is_root)

    def copy_zip(self, entry: Entry, copy: SpooledTemporaryFile[bytes], depth: int) -> None:
        # What it takes up in the class's zip is free, as on disk: it may be mostly a `.venv`.
        free = entry.member[1].compress_size if entry.member and not depth else 0
        self.spend(max(entry.size - free, 0))
        with entry.open() as packed:
            copyfileobj(packed, copy)  # zipfile stops at the size that was just counted.

    def read(self, path: str, entry: Entry) -> _File:
        data = entry.read(min(entry.size, self.bytes_left) + 1)
        return _File(path, data, self.upload_time or entry.modified())

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            limit = self.limits.unpacked_mb
            raise NeedsAttention(f"The submission is over {limit} MB unpacked, the limit.")

    def keep(self, file: _File) -> None:
        """Different files of one name are both kept: the later in a folder of its own."""
        path = file.path
        if self.files.get(path, file.data) != file.data:
            path = f"copy {len(self.files)}/{path}"
        self.files[path] = file.data
        if file.time is not None:
            self.times[path] = file.time

    def keep_large_files(self) -> None:
        for file in sorted(self.large, key=lambda file: len(file.data)):
            if len(file.data) <= self.bytes_left:
                self.spend(len(file.data))
                self.keep(file)
            else:
                self.skipped[self.too_large].append(file.path)
