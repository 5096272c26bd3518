"""The results folder: its lock, its seed and cases, and a journal from which a run resumes."""

import gc
import hashlib
import os
import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from grader.classroom.places import Places
from grader.classroom.sharing import share_repeats
from grader.classroom.upgrade import upgrade
from grader.course.model import Course, Kata
from grader.errors import GraderFault, UserError
from grader.files import files_in, replacing
from grader.records import Results, StudentResult

JOURNAL = ".journal.sqlite"
RESULTS = "results.json"
SECONDS_TO_WAIT = 15
"""For a folder that is in use. That is time enough for the marking desk to write a large class."""


def grading_files(course: Course, katas: list[Kata]) -> dict[str, bytes]:
    """The files on which grades depend: not lessons, pictures, stubs or stored answers."""
    unread = {kata.folder for kata in course.katas if kata not in katas}
    unread |= {path for kata in katas for path in (kata.stub, kata.support("plot"))}
    unread |= {kata.clean_stub for kata in katas if kata.solutions}

    def is_read(path: Path) -> bool:
        return path.suffix not in (".md", ".ipynb") and not unread & {path, *path.parents}

    solutions = [kata.solutions for kata in katas if kata.solutions]
    unread |= {path for folder in solutions for path in folder.iterdir() if path.is_dir()}
    return {
        f"{folder.relative_to(course.root).as_posix()}/{name}": data
        for folder in [course.root / "exercises", *solutions]
        for name, data in files_in(folder, is_read).items()
    }


def read_results(folder: Path) -> Results | None:
    path = folder / RESULTS
    gc.disable()  # A large record is a million objects, none of them garbage.
    try:
        results = _decode(path.read_bytes())
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not a result of this grader's: {error}") from error
    finally:
        gc.enable()
    upgrade(results)
    Places(folder).put_paths_in(results)
    return results


def _decode(data: bytes) -> Results:
    """One student at a time, so that what they have in common is never held many times over."""
    parts = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    entries = msgspec.json.decode(parts.get("students", b"null"), type=list[msgspec.Raw])
    results = msgspec.json.decode(msgspec.json.encode({**parts, "students": []}), type=Results)
    for entry in entries:
        student = msgspec.json.decode(entry, type=StudentResult)
        student.exercises = share_repeats(student.exercises)
        results.students.append(student)
    return results


def require_results(folder: Path) -> None:
    if not (folder / RESULTS).is_file():
        raise UserError(f"{folder} holds no {RESULTS}. Run `grader grade` first.")


@contextmanager
def open_store(folder: Path, waits: bool = True) -> Iterator["Store"]:
    """A folder that is made for a run which stores nothing is taken away again."""
    is_new = not os.path.lexists(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UserError(f"Cannot make a folder at {folder}: {error.strerror}.") from error
    is_unused = False
    try:
        with _open_journal(folder, SECONDS_TO_WAIT if waits else 0) as db:
            try:
                yield Store(folder, db)
            finally:
                is_unused = is_new and not db.total_changes
    finally:
        if is_unused:
            with suppress(OSError):
                (folder / JOURNAL).unlink()
                folder.rmdir()


@contextmanager
def _open_journal(folder: Path, timeout: float) -> Iterator[sqlite3.Connection]:
    """SQLite gives the lock and the atomic commits. The lock dies with the process."""
    journal = folder / JOURNAL
    try:
        with closing(sqlite3.connect(journal, timeout=timeout, isolation_level=None)) as db:
            db.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, "
                "fingerprint BLOB, value BLOB); COMMIT"
            )
            yield db
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UserError(f"Another run is using {folder}. Wait for it to end.") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise UserError(f"{journal} is damaged. Delete it to regrade.") from error
        raise OSError(f"Cannot write {journal}: {error}. Is it full or read-only?") from error


class Store:
    """A results folder that this process has to itself. `previous` is its record, if any."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self._db = db
        self.previous = read_results(folder)

    def get(self, key: str, fingerprint: bytes = b"") -> bytes | None:
        """None unless it was put with the same `fingerprint`: a digest of what it depends on."""
        query = "SELECT value FROM kept WHERE key = ? AND fingerprint = ?"
        row = self._db.execute(query, (key, fingerprint)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: bytes, fingerprint: bytes = b"") -> None:
        self._db.execute("REPLACE INTO kept VALUES (?, ?, ?)", (key, fingerprint, value))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is put meanwhile is stored all at once, which is much quicker."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def seed(self) -> int | None:
        """An interrupted first run leaves its seed in the journal alone."""
        if self.previous:
            return self.previous.seed
        stored = self.get("seed")
        return int(stored) if stored else None

    def keep_seed(self, seed: int) -> None:
        self.put("seed", str(seed).encode())

    def cases(self, kata: Kata, fingerprint: bytes) -> dict[str, list[Any]]:
        stored = self.get(f"cases of {kata.name}", fingerprint)
        return pickle.loads(stored) if stored else {}

    def keep_cases(self, kata: Kata, fingerprint: bytes, cases: dict[str, list[Any]]) -> None:
        try:
            data = pickle.dumps(cases)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise GraderFault(f"The cases of {kata.name} must be plain data: {error}") from error
        self.put(f"cases of {kata.name}", data, fingerprint)

    def is_record_edited(self) -> bool:
        """Whether `results.json` is other than this folder's last run left it."""
        saved = self.get(f"made {RESULTS}")
        return bool(self.previous and saved and self._record_digest() not in saved)

    def _record_digest(self) -> bytes:
        with (self.folder / RESULTS).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    def save(self, results: Results) -> None:
        old, new = self._record_digest() if self.previous else b"", hashlib.sha256()
        with Places(self.folder).names_in(results), replacing(self.folder / RESULTS) as file:
            for line in _json_lines(results):
                file.write(line)
                new.update(line)
            # Both are noted, since a kill may come before or after the file is replaced.
            self.put(f"made {RESULTS}", new.digest() + old)


def _json_lines(results: Results) -> Iterator[bytes]:
    """A line for each student, so that a large class is never held twice in memory."""
    head = msgspec.structs.asdict(results)
    students = head.pop("students")
    yield msgspec.json.encode(head).removesuffix(b"}") + b',"students":['
    for index, student in enumerate(students):
        yield (b",\n" if index else b"\n") + msgspec.json.encode(student)
    yield b"\n]}\n"
