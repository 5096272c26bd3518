"""Reading one submission into memory, within the limits."""

from dataclasses import dataclass, field
from posixpath import join

from grader.course.limits import MB, Limits
from grader.errors import NeedsAttention
from grader.intake.download import Submission
from grader.intake.names import ENVIRONMENT_MARKS, OS_JUNK, TOOL_FOLDER, briefly, code_name, is_zip
from grader.intake.tree import UNREADABLE, Entry, find, unzip

ENVIRONMENT_FOLDERS = {"bin", "conda-meta", "etc", "include", "lib", "lib64", "scripts", "share"}

Pending = tuple[str, Entry, int]
"""The student's path for an entry, the entry, and how many of their archives it lies in."""


@dataclass
class Files:
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Why each folder or archive that may hold more work could not be read."""


def read_files(submission: Submission, limits: Limits) -> Files:
    if submission.doubt:
        raise NeedsAttention(submission.doubt)
    reader, unreadable = _Reader(limits), []
    try:
        pending = [(path, find(place), 0) for path, place in reversed(submission.sources)]
    except UNREADABLE as error:
        raise NeedsAttention(f"The submission cannot be read: {_cause(error)}.") from error
    while pending:
        path, entry, depth = pending.pop()
        try:
            pending += reversed(reader.visit(path, entry, depth))
        except UNREADABLE as error:
            if code_name(path):
                raise NeedsAttention(f"{path} cannot be read: {_cause(error)}.") from error
            reader.skip(path or entry.name, f"it cannot be read: {_cause(error)}")
            if entry.is_folder or is_zip(entry.name):
                unreadable.append(f"{path or entry.name} cannot be read: {_cause(error)}.")
    notes = [f"Skipped {briefly(paths, 5)}: {why}." for why, paths in reader.skipped.items()]
    if not any(map(code_name, reader.files)):
        holds = [f"It holds {briefly(reader.files, 5)}."] if reader.files else []
        found = " ".join(holds + notes) or "It is empty, or holds only caches and environments."
        raise NeedsAttention(f"The submission has no .py or .ipynb file to grade. {found}")
    return Files(reader.files, notes, unreadable)


def _cause(error: Exception) -> str:
    """Without the instructor's own paths, since the student reads it too."""
    return error.strerror or "" if isinstance(error, OSError) else str(error) or "it is cut short"


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.bytes_left, self.files_left = limits.unpacked_mb * MB, limits.files
        self.top = ""  # the innermost folder so far that holds everything
        self.files: dict[str, bytes] = {}
        self.skipped: dict[str, list[str]] = {}

    def skip(self, path: str, why: str) -> None:
        self.skipped.setdefault(why, []).append(path)

    def visit(self, path: str, entry: Entry, depth: int) -> list[Pending]:
        """Keeps a file, or returns what a folder or an archive holds."""
        if entry.is_folder:
            wanted = _wanted(entry, is_all=path == self.top)
            if path == self.top and len(wanted) == 1:
                self.top = join(path, wanted[0].name)
            return [(join(path, each.name), each, depth) for each in wanted]
        self.files_left -= bool(path)  # a zip that only wraps the work is not one of its files
        if self.files_left < 0:
            raise NeedsAttention(f"The submission has over {self.limits.files} files, the limit.")
        if entry.refusal:
            self.skip(path or entry.name, entry.refusal)
        elif is_zip(entry.name):
            if depth == self.limits.archive_depth:
                raise NeedsAttention(f"{path}: archives are nested over {depth} deep, the limit.")
            data = self.read(entry) if entry.member else None
            return [(path, unzip(entry.place[0], data), depth + 1)]
        elif code_name(path) or entry.size <= MB:
            self.keep(code_name(path) or path or entry.name, self.read(entry))
        else:
            self.skip(path, "it is not code, and is over 1 MB")
        return []

    def read(self, entry: Entry) -> bytes:
        data = entry.read(min(entry.size, self.bytes_left) + 1)
        self.bytes_left -= len(data)
        if self.bytes_left < 0:
            limit = self.limits.unpacked_mb
            raise NeedsAttention(f"The submission is over {limit} MB unpacked, the limit.")
        return data

    def keep(self, path: str, data: bytes) -> None:
        """Different files of one name are both kept: the later in a folder of its own."""
        if self.files.setdefault(path, data) != data:
            self.files[f"copy {len(self.files)}/{path}"] = data


def _wanted(folder: Entry, *, is_all: bool) -> list[Entry]:
    entries = folder.children()
    if any(entry.name in ENVIRONMENT_MARKS for entry in entries):
        # After `python -m venv .` the work lies beside the environment's own folders.
        entries = [e for e in entries if is_all and e.name.lower() not in ENVIRONMENT_FOLDERS]
    return [
        entry
        for entry in entries
        if not (OS_JUNK.fullmatch(entry.name) or entry.name == ".git")
        and not (entry.is_folder and TOOL_FOLDER.fullmatch(entry.name))
    ]
