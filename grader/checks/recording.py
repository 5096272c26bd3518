"""The kit's cases, and what the solution said about them: numbers, and no code."""

import hashlib
import zlib

import msgspec
from msgspec import Struct

from grader.course.model import Kata
from grader.errors import GraderFault
from grader.runtime import exact


class Entry(Struct):
    """For one check. Each number is a place in `Recording.values`, where nothing repeats."""

    cases: list[int]
    answers: list[int]
    needs_solution: bool
    """If not, the kit draws its cases afresh, and these serve only to recognise mistakes."""
    digest: str = ""
    """Of the code that its exercise's public checks rest on."""


class Recording(Struct):
    digest: str
    """Of the files that declare the checks."""
    values: list[bytes] = []
    """Each written by `exact.encode`."""
    at_load: list[int] = []
    """The solution's answers while the file of checks was being run."""
    checks: dict[str, Entry] = {}
    format: int = 1
    inputs: str = ""
    """A digest of the solution and the files that it may read."""

    def store(self, values: list[bytes]) -> list[int]:
        places = {value: place for place, value in enumerate(self.values)}
        for value in values:
            places.setdefault(value, len(places))
        self.values = list(places)
        return [places[value] for value in values]

    def at(self, places: list[int]) -> list[bytes]:
        return [self.values[place] for place in places]

    def cases(self, check: str) -> list[object]:
        return [exact.decode(case) for case in self.at(self.checks[check].cases)]

    def as_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 9)


def read_recording(kata: Kata) -> Recording | None:
    if not kata.recording.exists():
        return None
    try:
        return msgspec.msgpack.decode(zlib.decompress(kata.recording.read_bytes()), type=Recording)
    except (zlib.error, msgspec.DecodeError) as error:
        raise GraderFault(
            f"{kata.recording} is damaged. Fetch it again or, if you wrote the course, delete it "
            "and run `grader stubs`."
        ) from error


def digest_of_checks(kata: Kata) -> str:
    """Of the public checks and the shared modules that they name, whatever their line ends."""
    return digest_of_texts(texts_of_checks(kata))


def texts_of_checks(kata: Kata) -> list[str]:
    """The file of public checks, and then the shared modules that it names."""
    path = kata.support("test")
    checks = path.read_text("utf-8-sig") if path.exists() else ""
    shared = (p for p in sorted(kata.folder.parent.glob("*.py")) if p.stem in checks)
    return [checks, *(module.read_text("utf-8-sig") for module in shared)]


def digest_of_texts(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
