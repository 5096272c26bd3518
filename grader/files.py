"""Reading files as people save them, and writing files that are never half there."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


class Decoded(NamedTuple):
    text: str
    encoding: str
    bom: bool


def decode(data: bytes) -> Decoded:
    """Latin-1 reads any bytes, so this always has an answer. Line ends are left as they are."""
    match = from_bytes(data, steps=1, chunk_size=8, threshold=100, cp_isolation=ENCODINGS)[0]
    return Decoded(str(match), match.encoding, match.bom)


def files_in(folder: Path, wanted: Callable[[Path], bool] = bool) -> dict[str, bytes]:
    """Each wanted file by its name within `folder`, less hidden ones and Python's caches."""
    names = {path: path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*"))}
    return {
        name: path.read_bytes()
        for path, name in names.items()
        if not re.search(r"(^|/)(\.|__pycache__)", name) and wanted(path) and path.is_file()
    }


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.parent / f".{path.name}.partial"
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
