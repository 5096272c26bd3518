"""The results folder: its lock, its seed and cases, and a journal from which a run resumes."""

import hashlib
import os
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

import grader
from grader.course.model import Course, Kata
from grader.errors import GraderFault, UserError
from grader.files import files_in, replacing
from grader.records import Results

JOURNAL = ".journal.sqlite"


def digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


def engine_digest() -> bytes:
    sources = files_in(Path(grader.__file__).parent, lambda path: path.suffix == ".py")
    return digest(source.replace(b"\r", b"") for source in sources.values())


def course_files(course: Course, katas: list[Kata]) -> dict[str, bytes]:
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


@contextmanager
def open_store(folder: Path) -> Iterator["Store"]:
    """SQLite gives the lock and the atomic commits. The lock dies with the process."""
    journal = folder / JOURNAL
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UserError(f"Cannot make a folder at {folder}: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(journal, timeout=0.5, isolation_level=None)) as db:
            db.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, "
                "fingerprint BLOB, value BLOB); COMMIT"
            )
            yield Store(folder, db)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UserError(f"Another run is using {folder}. Wait for it to end.") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise UserError(f"{journal} is damaged. Delete it to regrade.") from error
        raise OSError(f"Cannot write {journal}: {error}. Is it full or read-only?") from error


class Store:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self._db = folder, db
        self._path = folder / "results.json"
        self.previous = self._previous()

    def _previous(self) -> Results | None:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=Results)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UserError(f"{self._path} is not a result of this grader's: {error}") from error

    def new_outputs(self, ids: Iterable[str]) -> list[str]:
        """The reports on these students that the previous results do not account for."""
        known = {student.id for student in self.previous.students} if self.previous else set()
        pages = [f"feedback/{id}.html" for id in ids if id not in known]
        is_rerun = self.previous and self.previous.scheme
        return pages if is_rerun else ["grades.csv", "index.html", *pages]

    def refuse_foreign(self, names: Iterable[str]) -> None:
        for name in names:
            if os.path.lexists(path := self.folder / name) and not self.get(f"made {name}"):
                raise UserError(f"{path} is in the way, and is not the grader's own. Move it.")

    def claim(self, names: list[str]) -> None:
        """Record, just before writing them, that these files are the grader's to replace."""
        self.refuse_foreign(names)
        for name in names:
            self.put(f"made {name}", b"yes")

    def get(self, key: str, fingerprint: bytes = b"") -> bytes | None:
        query = "SELECT value FROM kept WHERE key = ? AND fingerprint = ?"
        row = self._db.execute(query, (key, fingerprint)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: bytes, fingerprint: bytes = b"") -> None:
        self._db.execute("REPLACE INTO kept VALUES (?, ?, ?)", (key, fingerprint, value))

    def seed(self, choose: Callable[[int | None], int]) -> int:
        stored = self.get("seed")
        seed = choose(int(stored) if stored else self.previous.seed if self.previous else None)
        self.put("seed", str(seed).encode())
        return seed

    def cases(self, kata: Kata, fingerprint: bytes) -> dict[str, list[Any]]:
        stored = self.get(f"cases of {kata.name}", fingerprint)
        return pickle.loads(stored) if stored else {}

    def keep_cases(self, kata: Kata, fingerprint: bytes, cases: dict[str, list[Any]]) -> None:
        try:
            data = pickle.dumps(cases)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise GraderFault(f"The cases of {kata.name} must be plain data: {error}") from error
        self.put(f"cases of {kata.name}", data, fingerprint)

    def save(self, results: Results) -> None:
        """A line for each student, so that a large class is never held twice in memory."""
        head = msgspec.structs.asdict(results)
        students = head.pop("students")
        with replacing(self._path) as file:
            file.write(msgspec.json.encode(head).removesuffix(b"}") + b',"students":[')
            for index, student in enumerate(students):
                file.write((b",\n" if index else b"\n") + msgspec.json.encode(student))
            file.write(b"\n]}\n")
