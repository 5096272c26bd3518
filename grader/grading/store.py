"""The results folder: its lock, its seed and cases, and a journal from which a run resumes."""

import hashlib
import pickle
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

import grader
from grader.course.model import Course, Kata
from grader.errors import UserError
from grader.files import replacing
from grader.records import ExerciseResult, Results, Tier

JOURNAL = ".journal.sqlite"
OUTPUTS = ("results.json", "grades.csv", "index.html", "feedback")


class Marks(msgspec.Struct):
    tier: Tier
    exercises: dict[str, ExerciseResult]


def digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


def engine_digest() -> bytes:
    sources = sorted(Path(grader.__file__).parent.rglob("*.py"))
    return digest(path.read_bytes().replace(b"\r", b"") for path in sources)


def course_files(course: Course, katas: list[Kata]) -> Iterator[tuple[str, bytes]]:
    """The files on which grades depend: not lessons, pictures, stubs or stored answers."""
    unread = {path for k in katas for path in (k.stub, k.clean_stub, k.support("plot"))}
    others = {kata.folder for kata in course.katas} - {kata.folder for kata in katas}
    paths = [*(course.root / "exercises").rglob("*")]
    paths += [path for kata in katas if kata.solutions for path in kata.solutions.glob("*")]
    unread -= {kata.clean_stub for kata in katas if not kata.solutions}
    for path in sorted(paths):
        name = path.relative_to(course.root).as_posix()
        passing = "/." in name or "__pycache__" in name or path.suffix in (".md", ".ipynb")
        if path.is_file() and not passing and path not in unread and not others & {*path.parents}:
            yield name, path.read_bytes()


class Store:
    """SQLite gives the lock and the atomic commits. The lock dies with the process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "results.json"
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file; results need a folder.")
        if not (folder / JOURNAL).exists() and not self._previous():
            for path in (folder / name for name in OUTPUTS):
                if path.is_file() or any(path.glob("*")):
                    raise UserError(f"{path} was not written by the grader. Choose another --out.")
        folder.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(folder / JOURNAL, timeout=0.5, isolation_level=None)
        try:
            self._db.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, "
                "fingerprint BLOB, value BLOB); COMMIT"
            )
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise UserError(f"Another run is using {folder}. Wait for it to end.") from None
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise UserError(f"{folder / JOURNAL} is damaged. Delete it to regrade.") from None
            raise
        self.previous = self._previous()

    def close(self) -> None:
        self._db.close()

    def _previous(self) -> Results | None:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=Results)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError as error:
            raise UserError(
                f"{self._path} is not a result that this version reads: {error}"
            ) from None

    def get(self, key: str, fingerprint: bytes = b"") -> bytes | None:
        query = "SELECT value FROM kept WHERE key = ? AND fingerprint = ?"
        row = self._db.execute(query, (key, fingerprint)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: bytes, fingerprint: bytes = b"") -> None:
        self._db.execute("REPLACE INTO kept VALUES (?, ?, ?)", (key, fingerprint, value))

    def seed(self, given: int | None) -> int:
        stored = self.get("seed") or (self.previous and str(self.previous.seed).encode())
        seed = given if given is not None else int(stored or secrets.randbelow(2**31))
        self.put("seed", str(seed).encode())
        return seed

    def cases(self, kata: Kata, fingerprint: bytes) -> dict[str, list[Any]]:
        stored = self.get(f"cases of {kata.name}", fingerprint)
        return pickle.loads(stored) if stored else {}

    def keep_cases(self, kata: Kata, fingerprint: bytes, cases: dict[str, list[Any]]) -> None:
        self.put(f"cases of {kata.name}", pickle.dumps(cases), fingerprint)

    def save(self, results: Results) -> None:
        """A line for each student, so that a large class is never held twice in memory."""
        head = msgspec.json.encode(msgspec.structs.replace(results, students=[]))
        with replacing(self._path) as file:
            file.write(head.removesuffix(b"]}"))
            for index, student in enumerate(results.students):
                file.write((b",\n" if index else b"\n") + msgspec.json.encode(student))
            file.write(b"\n]}\n")
