"""Reading one submission into memory, within the limits."""

from collections import defaultdict
from dataclasses import dataclass
from posixpath import join
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile

from grader.course.limits import MB, Limits
from grader.errors import NeedsAttention
from grader.intake.download import Submission
from grader.intake.names import briefly, code_name, is_zip
from grader.intake.tree import UNREADABLE, Entry, cause, find, unzip


@dataclass
class Files:
    files: dict[str, bytes]
    notes: list[str]
    unreadable: list[str]
    """Why each folder or archive that may hold more work could not be read."""


def read_files(submission: Submission, limits: Limits) -> Files:
    if submission.doubt:
        raise NeedsAttention(submission.doubt)
    try:
        sources = [(path, find(place)) for path, place in submission.sources]
    except UNREADABLE as error:
        raise NeedsAttention(f"The submission cannot be read: {cause(error)}.") from error
    reader = _Reader(limits)
    for path, entry in sources:
        reader.visit(path, entry, depth=0, is_all=len(sources) == 1)
    notes = [f"Skipped {briefly(paths, 5)}: {why}." for why, paths in reader.skipped.items()]
    if not any(map(code_name, reader.files)):
        holds = [f"It holds {briefly(reader.files, 5)}."] if reader.files else []
        found = " ".join(holds + notes) or "It is empty, or holds only caches and environments."
        raise NeedsAttention(f"The submission has no .py or .ipynb file to grade. {found}")
    return Files(reader.files, notes, reader.unreadable)


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.bytes_left, self.files_left = limits.unpacked_mb * MB, limits.files
        self.files: dict[str, bytes] = {}
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.unreadable: list[str] = []

    def visit(self, path: str, entry: Entry, depth: int, is_all: bool) -> None:
        """`entry` lies in `depth` of the student's archives. It `is_all` if it holds everything."""
        try:
            if entry.is_folder:
                inside = entry.wanted(is_all=is_all)
                for each in inside:
                    self.visit(join(path, each.name), each, depth, is_all and len(inside) == 1)
            else:
                self.visit_file(path, entry, depth, is_all)
        except UNREADABLE as error:
            problem = f"{path or entry.name} cannot be read: {cause(error)}."
            if code_name(path):
                raise NeedsAttention(problem) from error
            self.skipped[f"it cannot be read: {cause(error)}"].append(path or entry.name)
            if entry.is_folder or is_zip(entry.name):
                self.unreadable.append(problem)

    def visit_file(self, path: str, entry: Entry, depth: int, is_all: bool) -> None:
        self.files_left -= bool(path)  # a zip that only wraps the work is not one of its files
        if self.files_left < 0:
            raise NeedsAttention(f"The submission has over {self.limits.files} files, the limit.")
        if entry.refusal:
            self.skipped[entry.refusal].append(path or entry.name)
        elif is_zip(entry.name):
            if depth == self.limits.archive_depth:
                raise NeedsAttention(f"{path}: archives are nested over {depth} deep, the limit.")
            self.visit_zip(path, entry, depth, is_all)
        elif code_name(path) or entry.size <= MB:
            self.keep(code_name(path) or path or entry.name, self.read(entry))
        else:
            self.skipped["it is not code, and is over 1 MB"].append(path)

    def visit_zip(self, path: str, entry: Entry, depth: int, is_all: bool) -> None:
        if entry.member is None:
            return self.visit(path, unzip(entry.place[0]), depth + 1, is_all)
        # What it takes up in the class's zip is free, as on disk: it may be mostly a `.venv`.
        self.spend(max(entry.size - (0 if depth else entry.member[1].compress_size), 0))
        with entry.open() as packed, SpooledTemporaryFile(8 * MB) as copy:
            copyfileobj(packed, copy)  # zipfile stops at the size that was just counted.
            return self.visit(path, unzip(entry.place[0], copy), depth + 1, is_all)

    def read(self, entry: Entry) -> bytes:
        data = entry.read(min(entry.size, self.bytes_left) + 1)
        self.spend(len(data))
        return data

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            limit = self.limits.unpacked_mb
            raise NeedsAttention(f"The submission is over {limit} MB unpacked, the limit.")

    def keep(self, path: str, data: bytes) -> None:
        """Different files of one name are both kept: the later in a folder of its own."""
        if self.files.setdefault(path, data) != data:
            self.files[f"copy {len(self.files)}/{path}"] = data
