"""One view of folders and zips that follows no link, and writes to no path that a zip names."""

import os
import re
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from tarfile import TarError
from typing import IO
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from grader.intake.names import ENVIRONMENT_FOLDERS, ENVIRONMENT_MARKS, OS_JUNK, TOOL_FOLDER

UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, TarError, zlib.error)
LINK = "it is a link or a special file"

Place = tuple[Path, tuple[str, ...]]
"""A path on disk and, for a member of that zip, the keys that lead to it."""


@dataclass
class Entry:
    """A file or folder, on disk or in a zip. One with a `refusal` is never opened."""

    name: str
    place: Place
    is_folder: bool = False
    size: int = 0
    refusal: str = ""
    member: tuple[ZipFile, ZipInfo] | None = None
    members: dict[str, "Entry"] | None = field(default=None, repr=False)

    def children(self) -> list["Entry"]:
        """What a folder holds, less what an operating system dropped into it."""
        if self.members is not None:
            entries = [self.members[key] for key in sorted(self.members)]
        else:
            entries = [*map(on_disk, sorted(self.place[0].iterdir()))] if self.is_folder else []
        return [entry for entry in entries if not OS_JUNK.fullmatch(entry.name)]

    def names(self) -> set[str]:
        """Those of all that a folder holds. It is quicker than `children`."""
        if self.members is not None:
            return {entry.name for entry in self.members.values()}
        return {path.name for path in self.place[0].iterdir()} if self.is_folder else set()

    def wanted(self, *, is_root: bool) -> list["Entry"]:
        """The children that are not caches or environments.

        A virtual environment is left out whole, unless it `is_root`: all the student's work is
        in this folder.
        """
        found = self.children()
        if any(entry.name in ENVIRONMENT_MARKS for entry in found):
            # After `python -m venv .` the work lies beside the environment's own folders.
            found = [e for e in found if is_root and e.name.lower() not in ENVIRONMENT_FOLDERS]
        return [
            entry
            for entry in found
            if entry.name != ".git" and not (entry.is_folder and TOOL_FOLDER.fullmatch(entry.name))
        ]

    def open(self) -> IO[bytes]:
        if self.member is None:
            return self.place[0].open("rb")
        archive, info = self.member
        if info.flag_bits & 1:
            raise BadZipFile("it is encrypted with a password")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile bounds only these
            raise BadZipFile("it is not compressed with Deflate, the ordinary method")
        return archive.open(info)

    def modified(self) -> float | None:
        """In POSIX seconds. A zip that does not know says 1980."""
        if self.member is None:
            return self.place[0].stat().st_mtime
        with suppress(ValueError):
            time = datetime(*self.member[1].date_time)
            return time.timestamp() if time.year > 1980 else None
        return None

    def read(self, at_most: int) -> bytes:
        with self.open() as file:
            return file.read(at_most)


def cause(error: Exception) -> str:
    """Why a file cannot be read. The student sees this, so it names no path."""
    return getattr(error, "strerror", None) or str(error) or "it is cut short"


def on_disk(path: Path) -> Entry:
    status = path.lstat()
    is_folder = stat.S_ISDIR(status.st_mode)
    refusal = "" if is_folder or stat.S_ISREG(status.st_mode) else LINK
    name = os.fsencode(path.name).decode(errors="backslashreplace")
    return Entry(normalize("NFC", name), (path, ()), is_folder, status.st_size, refusal)


def unzip(path: Path, copy: IO[bytes] | None = None) -> Entry:
    """The zip at `path`, or the one in `copy`, as a folder."""
    archive = ZipFile(copy or path)
    root = Entry(path.stem, (path, ()), is_folder=True, members={})
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 and does not say so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = normalize("NFC", name).replace("\\", "/")
        *folders, last = ["" if part == "." else part for part in name.split("/", 50)]
        refusal = LINK if stat.S_ISLNK(info.external_attr >> 16) else ""
        if escape := re.search(r"^(/.|[A-Za-z]:/)|(?<![^/])\.\.(/|$)", name):
            folders, last = name[: escape.start()].split("/")[:50], name[escape.start() :]
            refusal = "its path leads out of the folder"
        elif "/" in last:
            refusal = "it is too many folders deep"
        folder = root
        for part in filter(None, folders):
            folder = _child(folder, f"{part}/", is_folder=True)
        if last:
            file = _child(folder, last, is_folder=False)
            file.size, file.refusal, file.member = info.file_size, refusal, (archive, info)
    return root


def _child(folder: Entry, key: str, *, is_folder: bool) -> Entry:
    assert folder.members is not None
    if key not in folder.members:
        place = (folder.place[0], (*folder.place[1], key))
        members: dict[str, Entry] | None = {} if is_folder else None
        folder.members[key] = Entry(key.removesuffix("/"), place, is_folder, members=members)
    return folder.members[key]


def class_zip(path: Path) -> Entry:
    """A zip on disk, as a folder. Each process opens it once: forks would share its offset."""
    status = path.stat()
    return _indexed(path, os.getpid(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _indexed(path: Path, *_version: int) -> Entry:
    return unzip(path)


def find(place: Place) -> Entry:
    """The entry that is there, for a process that was sent only its place."""
    path, keys = place
    entry = class_zip(path) if keys else on_disk(path)
    for key in keys:
        if not entry.members or key not in entry.members:
            raise BadZipFile("the zip changed while it was being graded")
        entry = entry.members[key]
    return entry
