"""Reading files as people save them, and writing files that are never half there."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from grader.errors import UserError


class Decoded(NamedTuple):
    text: str
    encoding: str
    bom: bool


def decode(data: bytes) -> Decoded:
    """Raises `UnicodeError` for bytes that are no text. Line ends are left as they are."""
    match = from_bytes(data).best()
    if match is None:
        raise UnicodeError("it is not text")
    return Decoded(str(match), match.encoding, match.bom)


def files_in(folder: Path, wanted: Callable[[Path], bool] = bool) -> dict[str, bytes]:
    """Each wanted file by its name within `folder`, less hidden ones and Python's caches."""
    found = {}
    for path in sorted(folder.glob("*"), key=lambda path: path.name):
        if path.name.startswith((".", "__pycache__")):
            continue
        if path.is_file() and wanted(path):
            found[path.name] = path.read_bytes()
        elif path.is_dir() and not path.is_symlink():
            found |= {f"{path.name}/{name}": data for name, data in files_in(path, wanted).items()}
    return found


def digest(parts: Iterable[bytes]) -> bytes:
    """A hash of several contents, in order. Moving bytes from one to the next changes it."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


@cache
def engine_digest() -> bytes:
    """A hash of the grader's own source, whatever its line ends."""
    sources = files_in(Path(__file__).parent, lambda path: path.suffix == ".py")
    return digest(source.replace(b"\r", b"") for source in sources.values())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.parent / f".{path.name}.partial"
    try:
        with partial.open("wb") as file:
            yield file
        try:
            partial.replace(path)
        except PermissionError as error:  # Windows does not replace a file that is open.
            raise _in_use(path) from error
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def refuse_open(paths: Iterable[Path]) -> None:
    """Stops if a spreadsheet program holds one of these files, before any of them is replaced."""
    for path in paths:
        if not path.is_file():
            continue
        try:
            path.open("r+b").close()
        except PermissionError as error:
            raise _in_use(path) from error
        # Excel's and LibreOffice's marks. Saving from there would bring the old grades back.
        for mark in (f"~${path.name}", f".~lock.{path.name}#"):
            if path.with_name(mark).exists():
                raise UserError(
                    f"{path} is open in a spreadsheet program. Close it, and run this again. "
                    f"If it is closed already, delete {mark} beside it."
                )


def _in_use(path: Path) -> UserError:
    return UserError(
        f"Cannot replace {path}: it is open in another program, such as Excel, or is read-only. "
        "Close it, and run this again."
    )
